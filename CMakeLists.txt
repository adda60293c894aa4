cmake_minimum_required(VERSION 3.21)
project(Vox VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "An MLIR dialect and compiler for volume, diagonal and byte ops")

option(VOX_BUILD_COMPILER "Build Vox::Compiler, even without the tools" OFF)
option(VOX_BUILD_TOOLS "Build the tools and the plugin" ${PROJECT_IS_TOP_LEVEL})
option(VOX_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(VOX_SANITIZE "Build with ASan and UBSan, and build the fuzzers" OFF)
option(VOX_WERROR "Treat warnings as errors" OFF)

find_package(MLIR 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
list(APPEND CMAKE_MODULE_PATH
  ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR} ${PROJECT_SOURCE_DIR}/lib/CMake)
include(GNUInstallDirs)
include(AddVox)

add_subdirectory(lib)
if(VOX_BUILD_TOOLS)
  add_subdirectory(tools)
endif()
if(VOX_BUILD_TOOLS AND VOX_BUILD_TESTS)
  add_subdirectory(test)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(InstallVox)
endif()
