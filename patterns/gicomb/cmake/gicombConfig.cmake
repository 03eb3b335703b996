# The CMake package of gicomb. Configure with -Dgicomb_DIR="$(gicomb --cmake-dir)", then:
#
#   find_package(gicomb REQUIRED)
#   gicomb_add_combiner(<target> SOURCE <file.td>
#                       {OUTPUT <file.inc> [COMBINER <name>] | COMBINERS <name>=<file.inc>...}
#                       [INCLUDE_DIRS <dir>...] [DEFINES <name>...] [DEPENDS <file or target>...]
#                       [ORDER llvm|listed] [SUBTARGET_CLASS <class>] [EXTENDED_LLT])
#
# GICOMB_EXECUTABLE is the program that it runs.

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(gicomb_FOUND FALSE)
  set(gicomb_NOT_FOUND_MESSAGE "gicomb needs CMake 3.20 or later, for depfiles")
  return()
endif()

# The program that was installed with this file is preferred to one on the PATH. This file is in
# <prefix>/lib/python3.N/site-packages/gicomb/cmake, or on Windows in <prefix>/Lib/site-packages/...
find_program(GICOMB_EXECUTABLE gicomb NO_DEFAULT_PATH
  PATHS "${CMAKE_CURRENT_LIST_DIR}/../../../../../bin"
        "${CMAKE_CURRENT_LIST_DIR}/../../../../Scripts"
  NO_CMAKE_FIND_ROOT_PATH DOC "The gicomb program")
find_program(GICOMB_EXECUTABLE gicomb DOC "The gicomb program")
if(NOT GICOMB_EXECUTABLE)
  set(gicomb_FOUND FALSE)
  set(gicomb_NOT_FOUND_MESSAGE "the gicomb program is not on the PATH: set GICOMB_EXECUTABLE")
  return()
endif()

# A function keeps the policies of the place where it is defined. CMP0116 has CMake rewrite the
# paths in a depfile to suit Ninja.
cmake_policy(PUSH)
cmake_policy(VERSION 3.20...3.31)

function(gicomb_add_combiner target)
  cmake_parse_arguments(PARSE_ARGV 1 arg EXTENDED_LLT
    "SOURCE;OUTPUT;COMBINER;ORDER;SUBTARGET_CLASS" "COMBINERS;INCLUDE_DIRS;DEFINES;DEPENDS")
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "gicomb_add_combiner: '${target}' is not a target")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "gicomb_add_combiner: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT DEFINED arg_SOURCE)
    message(FATAL_ERROR "gicomb_add_combiner: SOURCE is missing")
  elseif(DEFINED arg_COMBINERS AND (DEFINED arg_OUTPUT OR DEFINED arg_COMBINER))
    message(FATAL_ERROR "gicomb_add_combiner: COMBINERS cannot go with OUTPUT or COMBINER")
  elseif(NOT DEFINED arg_COMBINERS AND NOT DEFINED arg_OUTPUT)
    message(FATAL_ERROR "gicomb_add_combiner: give OUTPUT or COMBINERS")
  endif()

  cmake_path(ABSOLUTE_PATH arg_SOURCE NORMALIZE)
  set(flags "")
  set(outputs "")
  set(folders "")
  if(DEFINED arg_OUTPUT)
    set(arg_COMBINERS "${arg_COMBINER}=${arg_OUTPUT}")
  endif()
  foreach(pair IN LISTS arg_COMBINERS)
    if(NOT pair MATCHES "^([^=]*)=(.+)$")
      message(FATAL_ERROR "gicomb_add_combiner: COMBINERS takes <name>=<file>, not '${pair}'")
    endif()
    set(name "${CMAKE_MATCH_1}")
    set(output "${CMAKE_MATCH_2}")
    cmake_path(ABSOLUTE_PATH output BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
    cmake_path(GET output PARENT_PATH folder)
    file(MAKE_DIRECTORY "${folder}")
    list(APPEND outputs "${output}")
    list(APPEND folders "${folder}")
    if(name STREQUAL "")
      list(APPEND flags -o "${output}")
    else()
      list(APPEND flags --combiner "${name}=${output}")
    endif()
  endforeach()

  list(PREPEND arg_INCLUDE_DIRS "${CMAKE_CURRENT_SOURCE_DIR}")
  foreach(folder IN LISTS arg_INCLUDE_DIRS)
    if(folder MATCHES "^\\$<")
      # It is evaluated later, to any number of folders.
      list(APPEND flags "$<$<BOOL:${folder}>:-I$<JOIN:${folder},$<SEMICOLON>-I>>")
    else()
      cmake_path(ABSOLUTE_PATH folder NORMALIZE)
      list(APPEND flags -I "${folder}")
    endif()
  endforeach()
  foreach(name IN LISTS arg_DEFINES)
    list(APPEND flags -D "${name}")
  endforeach()
  if(DEFINED arg_ORDER)
    list(APPEND flags "--order=${arg_ORDER}")
  endif()
  if(DEFINED arg_SUBTARGET_CLASS)
    list(APPEND flags "--subtarget-class=${arg_SUBTARGET_CLASS}")
  endif()
  if(arg_EXTENDED_LLT)
    list(APPEND flags --extended-llt)
  endif()
  # Only Ninja remembers that a command left its output alone. The others would run it every time.
  if(CMAKE_GENERATOR MATCHES "Ninja")
    list(APPEND flags --write-if-changed)
  elseif(CMAKE_GENERATOR MATCHES "Makefiles" AND outputs MATCHES "%")
    message(FATAL_ERROR "gicomb_add_combiner: CMake's Makefiles ignore the depfile of an output "
      "whose path has a '%': ${outputs}. Rename it, or use Ninja.")
  endif()
  list(GET outputs 0 first)
  cmake_path(GET first FILENAME label)
  add_custom_command(OUTPUT ${outputs}
    COMMAND "${GICOMB_EXECUTABLE}" compile "${arg_SOURCE}" "${flags}" --depfile "${first}.d"
    DEPENDS "${arg_SOURCE}" "${GICOMB_EXECUTABLE}" ${arg_DEPENDS}
    DEPFILE "${first}.d"
    COMMENT "Generating combiner ${label}"
    COMMAND_EXPAND_LISTS VERBATIM)

  # A target of its own carries the command, so that <target> may be in another directory.
  string(MAKE_C_IDENTIFIER "${label}" label)
  string(SHA1 unique "${first}")
  string(SUBSTRING "${unique}" 0 6 unique)
  add_custom_target("gicomb_${label}_${unique}" DEPENDS ${outputs})
  add_dependencies("${target}" "gicomb_${label}_${unique}")
  get_target_property(type "${target}" TYPE)
  if(type STREQUAL "INTERFACE_LIBRARY")
    target_include_directories("${target}" INTERFACE "$<BUILD_INTERFACE:${folders}>")
  elseif(NOT type STREQUAL "UTILITY")
    target_include_directories("${target}" PRIVATE ${folders})
  endif()
endfunction()

cmake_policy(POP)
