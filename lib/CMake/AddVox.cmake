# How Vox's libraries, tools and TableGen files are built.

include(TableGen)
include(AddLLVM)
include(AddMLIR)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# The tools find the CUDA emulator by their run path.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH ${LLVM_LIBRARY_DIR} $ORIGIN/${bin_to_lib})
set(CMAKE_BUILD_RPATH $ORIGIN/../lib)

if(VOX_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

add_custom_target(VoxGenerated)

# vox_tablegen(<file.td, from the root> <suffix> <flags> [<suffix> <flags>]...)
function(vox_tablegen source)
  set(LLVM_TARGET_DEFINITIONS ${PROJECT_SOURCE_DIR}/${source})
  cmake_path(REMOVE_EXTENSION source OUTPUT_VARIABLE stem)
  cmake_path(GET source PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  while(ARGN)
    list(POP_FRONT ARGN suffix flags)
    separate_arguments(flags)
    file(RELATIVE_PATH output
      ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_BINARY_DIR}/${stem}${suffix})
    tablegen(MLIR ${output} ${flags}
      EXTRA_INCLUDES ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib ${MLIR_INCLUDE_DIRS})
  endwhile()
  string(MAKE_C_IDENTIFIER Vox_${stem} target)
  add_custom_target(${target} DEPENDS ${TABLEGEN_OUTPUT})
  add_dependencies(VoxGenerated ${target})
endfunction()

# Gives a target the warnings and the private headers of Vox's own code.
function(vox_configure target)
  add_dependencies(${target} VoxGenerated)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_include_directories(${target} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/lib)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra $<$<BOOL:${VOX_WERROR}>:-Werror>)
endfunction()

# vox_library(<name> [INTERNAL] SOURCES <file>... LINK <library>...)
# Defines Vox::<name>. An INTERNAL library serves the tools and isn't installed.
function(vox_library name)
  cmake_parse_arguments(ARG "INTERNAL" "" "SOURCES;LINK" ${ARGN})
  add_library(Vox${name} STATIC ${ARG_SOURCES})
  add_library(Vox::${name} ALIAS Vox${name})
  set_target_properties(Vox${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(Vox${name} PUBLIC Vox::Headers ${ARG_LINK})
  vox_configure(Vox${name})
  target_precompile_headers(Vox${name} REUSE_FROM VoxPrecompiledHeaders)
  if(NOT ARG_INTERNAL)
    set_property(GLOBAL APPEND PROPERTY VOX_INSTALLED_LIBRARIES Vox${name})
  endif()
endfunction()

# Lets a fuzzer see which branches its input takes in a source file.
function(vox_fuzzed_source source)
  if(VOX_SANITIZE)
    set_source_files_properties(${source} PROPERTIES
      COMPILE_OPTIONS -fsanitize=fuzzer-no-link SKIP_PRECOMPILE_HEADERS ON)
  endif()
endfunction()

add_library(VoxHeaders INTERFACE)
add_library(Vox::Headers ALIAS VoxHeaders)
set_target_properties(VoxHeaders PROPERTIES EXPORT_NAME Headers)
target_compile_features(VoxHeaders INTERFACE cxx_std_17)
target_include_directories(VoxHeaders INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(VoxHeaders SYSTEM INTERFACE
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
  "$<BUILD_INTERFACE:${MLIR_INCLUDE_DIRS};${LLVM_INCLUDE_DIRS}>")
# The shared libraries: static archives would duplicate MLIR's global state.
target_link_libraries(VoxHeaders INTERFACE MLIR LLVM)
# Imported targets belong to the folder that found them, and a project that
# fetches Vox needs these too.
foreach(library MLIR LLVM)
  get_target_property(owner ${library} SOURCE_DIR)
  if(owner STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    set_target_properties(${library} PROPERTIES IMPORTED_GLOBAL ON)
  endif()
endforeach()

# Parsing MLIR's headers is nine tenths of the time that a file takes.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/lib/Empty.cpp CONTENT "")
add_library(VoxPrecompiledHeaders OBJECT ${PROJECT_BINARY_DIR}/lib/Empty.cpp)
target_link_libraries(VoxPrecompiledHeaders PRIVATE Vox::Headers)
target_compile_options(VoxPrecompiledHeaders PRIVATE
  # With the time in it, no two builds of it would be alike to ccache.
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
target_precompile_headers(VoxPrecompiledHeaders PRIVATE
  <llvm/IR/IRBuilder.h>
  <llvm/IR/Module.h>
  <llvm/Target/TargetMachine.h>
  <mlir/Dialect/Affine/IR/AffineOps.h>
  <mlir/Dialect/Bufferization/IR/Bufferization.h>
  <mlir/Dialect/Complex/IR/Complex.h>
  <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>
  <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/Dialect/GPU/IR/GPUDialect.h>
  <mlir/Dialect/LLVMIR/LLVMDialect.h>
  <mlir/Dialect/LLVMIR/NVVMDialect.h>
  <mlir/Dialect/Linalg/IR/Linalg.h>
  <mlir/Dialect/Linalg/Transforms/Transforms.h>
  <mlir/Dialect/Math/IR/Math.h>
  <mlir/Dialect/MemRef/IR/MemRef.h>
  <mlir/Dialect/OpenMP/OpenMPDialect.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/Dialect/Vector/IR/VectorOps.h>
  <mlir/Pass/PassManager.h>
  <mlir/Transforms/DialectConversion.h>)
