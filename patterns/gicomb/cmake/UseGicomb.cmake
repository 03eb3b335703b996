# Include this in an LLVM back end's CMakeLists.txt, above its first tablegen() call. That folder's
# combiners are then written by gicomb, and all else by the llvm-tblgen that the build already uses.
# Those other generators read the target without its rules, so an edit to a rule does not run them.

if(NOT LLVM_TABLEGEN_EXE)
  message(FATAL_ERROR "UseGicomb.cmake needs LLVM_TABLEGEN_EXE, which LLVM's build sets")
elseif(LLVM_TABLEGEN_EXE MATCHES "gicomb-tblgen(\\.exe)?$")
  return()
endif()

find_package(gicomb REQUIRED CONFIG PATHS "${CMAKE_CURRENT_LIST_DIR}"
  NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
cmake_path(GET GICOMB_EXECUTABLE PARENT_PATH _gicomb_folder)
find_program(GICOMB_TBLGEN_EXECUTABLE gicomb-tblgen HINTS "${_gicomb_folder}"
  REQUIRED NO_CMAKE_FIND_ROOT_PATH DOC "The gicomb-tblgen program")
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH _gicomb_folder)
list(APPEND LLVM_TABLEGEN_FLAGS "-I${_gicomb_folder}/include")
unset(_gicomb_folder)

# These settings alone make LLVM's own tablegen() right, as gicomb-tblgen hands other actions on.
# They are what is left if a later include(TableGen) takes the place of gicomb's tablegen().
# LLVM_TABLEGEN_EXE names a target in a native build, and a file otherwise.
set(_gicomb_real_tblgen "${LLVM_TABLEGEN_EXE}")
if(TARGET "${LLVM_TABLEGEN_EXE}")
  set(_gicomb_hand_over_flag "--llvm-tblgen=$<TARGET_FILE:${LLVM_TABLEGEN_EXE}>")
else()
  set(_gicomb_hand_over_flag "--llvm-tblgen=${LLVM_TABLEGEN_EXE}")
endif()
list(APPEND LLVM_TABLEGEN_FLAGS "${_gicomb_hand_over_flag}")
# A dependency on the custom target that builds a host tool only orders the build. It takes one on
# the file to remake an output when the tool has changed.
list(APPEND LLVM_TABLEGEN_TARGET "${LLVM_TABLEGEN_EXE}")
set(LLVM_TABLEGEN_EXE "${GICOMB_TBLGEN_EXECUTABLE}")

if(COMMAND tablegen)
  include("${CMAKE_CURRENT_LIST_DIR}/gicombTableGen.cmake")
endif()
