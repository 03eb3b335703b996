# cmake -G Ninja -S examples/plugin -B build/plugin \
#       -Dgicomb_DIR="$(gicomb --cmake-dir)" -DLLVM_DIR="$(llvm-config-22 --cmakedir)"
# cmake --build build/plugin

cmake_minimum_required(VERSION 3.20)
project(ExampleCombiner C CXX)

find_package(LLVM REQUIRED CONFIG)
find_package(gicomb REQUIRED)

# It links no library: llc supplies LLVM when it loads the module.
add_library(ExampleCombiner MODULE ExampleCombiner.cpp)
set_target_properties(ExampleCombiner PROPERTIES PREFIX "")
target_compile_features(ExampleCombiner PRIVATE cxx_std_17)
target_compile_options(ExampleCombiner PRIVATE -fno-exceptions -fno-rtti)
target_include_directories(ExampleCombiner SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
if(APPLE)
  target_link_options(ExampleCombiner PRIVATE -undefined dynamic_lookup)
endif()

gicomb_add_combiner(ExampleCombiner
  SOURCE ExampleCombiner.td
  COMBINER ExampleCombiner
  OUTPUT ExampleCombiner.inc
  INCLUDE_DIRS ..)
