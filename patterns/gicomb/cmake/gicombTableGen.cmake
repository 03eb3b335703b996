# Puts a tablegen() of gicomb's in front of LLVM's, which CMake then calls _tablegen(). It changes
# nothing in a folder that has not included UseGicomb.cmake. Every command is still made by LLVM's
# function, and so has the include folders, flags and dependencies that its release would give it.

# The copies are used only where the step that writes them is sure to hear of every edit. With Ninja
# that takes a depfile, which LLVM's tablegen() asks for only on these terms from LLVM 21.
cmake_policy(GET CMP0116 _gicomb_policy)
set(_gicomb_can_use_copies FALSE)
if(CMAKE_GENERATOR MATCHES "Makefiles")
  set(_gicomb_can_use_copies TRUE)
elseif(CMAKE_GENERATOR MATCHES "Ninja")
  if(LLVM_VERSION_MAJOR LESS 21)
    set(_gicomb_can_use_copies TRUE)
  elseif(_gicomb_policy STREQUAL "NEW" AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.23
         AND (NOT CMAKE_HOST_WIN32 OR CMAKE_VERSION VERSION_GREATER_EQUAL 3.30))
    set(_gicomb_can_use_copies TRUE)
  endif()
endif()
unset(_gicomb_policy)

# A second definition would push LLVM's function out of reach.
get_property(_gicomb_is_in_front GLOBAL PROPERTY GICOMB_TABLEGEN SET)
if(_gicomb_is_in_front)
  return()
endif()
set_property(GLOBAL PROPERTY GICOMB_TABLEGEN TRUE)

cmake_policy(PUSH)
cmake_policy(VERSION 3.20...3.31)

function(tablegen project ofn)
  set(tool "${project}")
  if(NOT "${${project}_TABLEGEN_PROJECT}" STREQUAL "")
    set(tool "${${project}_TABLEGEN_PROJECT}")
  endif()
  set(flags "")
  if(tool STREQUAL "LLVM" AND DEFINED _gicomb_real_tblgen
     AND LLVM_TABLEGEN_EXE STREQUAL GICOMB_TBLGEN_EXECUTABLE)
    _gicomb_choose_program("${ofn}" ${ARGN})
  endif()
  _tablegen(${project} ${ofn} ${flags} ${ARGN})
  set(TABLEGEN_OUTPUT ${TABLEGEN_OUTPUT} PARENT_SCOPE)
endfunction()

# Sets `flags`, and the variables that LLVM's tablegen() reads, for a call with these arguments.
function(_gicomb_choose_program output)
  set(actions "${ARGN}")
  list(FILTER actions INCLUDE REGEX "^--?gen-")
  if(NOT actions)
    # The action is one that shows the rules too, such as -dump-json, or else it is in a response
    # file or a generator expression. gicomb-tblgen finds out which when it runs.
    return()
  endif()

  list(REMOVE_ITEM LLVM_TABLEGEN_FLAGS "${_gicomb_hand_over_flag}")
  if(actions MATCHES "gen-global-isel-combiner$")
    # gicomb needs no llvm-tblgen, and so need not wait until that has been built.
    set(LLVM_TABLEGEN_TARGET "")
    _gicomb_watch_inputs("${output}")
  else()
    # A generator expression may hide a -D or an -I, without which the copies would be wrong.
    if(_gicomb_can_use_copies AND NOT ARGN MATCHES "[$]<")
      _gicomb_add_input_without_rules(input ${ARGN})
      set(LLVM_TARGET_DEFINITIONS "${CMAKE_CURRENT_BINARY_DIR}/${input}")
      set(flags "-I${LLVM_TARGET_DEFINITIONS}.copies")
      if(LLVM_TARGET_DEFINITIONS MATCHES "[^-+./:_A-Za-z0-9]")
        # llvm-tblgen escapes nothing in a depfile, so such a path is kept out of it. It runs in
        # this folder, or in the top one with older releases of LLVM.
        file(RELATIVE_PATH from_top "${CMAKE_BINARY_DIR}" "${LLVM_TARGET_DEFINITIONS}")
        set(flags "-I${input}.copies" "-I${from_top}.copies")
      endif()
    endif()
    if(";${ARGN};${LLVM_TABLEGEN_FLAGS}" MATCHES ";(--?(order|llvm|llvm-tblgen)[=;]|@)")
      # llvm-tblgen would refuse an option of gicomb's, so gicomb-tblgen must take it out.
      list(PREPEND LLVM_TABLEGEN_FLAGS "${_gicomb_hand_over_flag}")
    else()
      set(LLVM_TABLEGEN_EXE "${_gicomb_real_tblgen}")
    endif()
  endif()
  foreach(name flags LLVM_TABLEGEN_EXE LLVM_TABLEGEN_TARGET LLVM_TABLEGEN_FLAGS
               LLVM_TARGET_DEFINITIONS LLVM_TARGET_DEPENDS)
    set(${name} "${${name}}" PARENT_SCOPE)
  endforeach()
endfunction()

# Adds the command that writes the current root without its rules, and gives its output relative to
# the current binary folder. Calls that read the root in the same way share one command.
function(_gicomb_add_input_without_rules result)
  cmake_parse_arguments(arg "" "" "DEPENDS;EXTRA_INCLUDES" ${ARGN})
  # These are the arguments that decide which text is read.
  set(reading "")
  set(previous "")
  foreach(word IN LISTS arg_UNPARSED_ARGUMENTS)
    if(word MATCHES "^(--?[ID]|@)" OR previous MATCHES "^--?[ID]$")
      list(APPEND reading "${word}")
    endif()
    set(previous "${word}")
  endforeach()
  # The last action counts, so this one follows any that is in a response file.
  list(APPEND reading -gen-input-without-rules)
  foreach(keyword DEPENDS EXTRA_INCLUDES)
    if(DEFINED arg_${keyword})
      list(APPEND reading ${keyword} ${arg_${keyword}})
    endif()
  endforeach()

  get_directory_property(includes INCLUDE_DIRECTORIES)
  string(SHA1 key "${LLVM_TARGET_DEFINITIONS}|${reading}|${includes}|\
${LLVM_TABLEGEN_FLAGS}|${LLVM_TARGET_DEPENDS}|${CMAKE_CURRENT_BINARY_DIR}")
  string(SUBSTRING "${key}" 0 8 key)
  # Some generators write the root's name into their output, so it is kept.
  cmake_path(GET LLVM_TARGET_DEFINITIONS FILENAME name)
  set(input "without-rules-${key}/${name}")
  set(${result} "${input}" PARENT_SCOPE)
  get_directory_property(added GICOMB_INPUTS)
  if(input IN_LIST added)
    return()
  endif()
  set_property(DIRECTORY APPEND PROPERTY GICOMB_INPUTS "${input}")
  set_property(DIRECTORY APPEND PROPERTY ADDITIONAL_CLEAN_FILES "${input}.copies")
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/without-rules-${key}")

  _gicomb_watch_inputs("${input}")
  set(LLVM_TABLEGEN_TARGET "")
  _tablegen(LLVM "${input}" ${reading})
endfunction()

# LLVM's tablegen() uses no depfile with Make, and its list of .td files misses some. This makes an
# output of gicomb-tblgen's depend on a file that is touched when any that was read has changed.
function(_gicomb_watch_inputs output)
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    set(watch "${CMAKE_CURRENT_BINARY_DIR}/${output}.watch")
    add_custom_command(OUTPUT "${watch}" COMMAND "${CMAKE_COMMAND}" -E touch "${watch}"
      DEPFILE "${watch}.d" COMMENT "" VERBATIM)
    set(LLVM_TABLEGEN_FLAGS ${LLVM_TABLEGEN_FLAGS} "--watch=${watch}" PARENT_SCOPE)
    set(LLVM_TARGET_DEPENDS ${LLVM_TARGET_DEPENDS} "${watch}" PARENT_SCOPE)
  endif()
endfunction()

cmake_policy(POP)
