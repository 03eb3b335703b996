# Include this in an LLVM back end's CMakeLists.txt, above its first tablegen() call. That folder's
# combiners are then written by gicomb, and all else by the llvm-tblgen that the build already uses.

if(NOT LLVM_TABLEGEN_EXE)
  message(FATAL_ERROR "UseGicomb.cmake needs LLVM_TABLEGEN_EXE, which LLVM's build sets")
elseif(LLVM_TABLEGEN_EXE MATCHES "gicomb-tblgen(\\.exe)?$")
  return()
endif()

find_package(gicomb REQUIRED CONFIG PATHS "${CMAKE_CURRENT_LIST_DIR}"
  NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
cmake_path(GET GICOMB_EXECUTABLE PARENT_PATH _gicomb_programs)
find_program(GICOMB_TBLGEN_EXECUTABLE gicomb-tblgen HINTS "${_gicomb_programs}"
  REQUIRED NO_CMAKE_FIND_ROOT_PATH DOC "The gicomb-tblgen program")
unset(_gicomb_programs)

# LLVM_TABLEGEN_EXE names a target in a native build, and a file otherwise. tablegen() also
# depends on LLVM_TABLEGEN_TARGET, which keeps the real program among the dependencies.
if(TARGET "${LLVM_TABLEGEN_EXE}")
  list(APPEND LLVM_TABLEGEN_FLAGS "--llvm-tblgen=$<TARGET_FILE:${LLVM_TABLEGEN_EXE}>")
else()
  list(APPEND LLVM_TABLEGEN_FLAGS "--llvm-tblgen=${LLVM_TABLEGEN_EXE}")
endif()
set(LLVM_TABLEGEN_EXE "${GICOMB_TBLGEN_EXECUTABLE}")
