vox_library(Target
  SOURCES
    ArgShapes.cpp
    Emulation.cpp
    Exports.cpp
    Header.cpp
    LinkRuntime.cpp
    Lowering.cpp
    MachineCode.cpp
    Signature.cpp
  LINK Vox::Pipelines)
add_dependencies(VoxTarget VoxRuntime)
target_include_directories(VoxTarget SYSTEM PUBLIC ${VOX_DLPACK_INCLUDE_DIR})
target_compile_definitions(VoxTarget PRIVATE VOX_CLANG="${VOX_CLANG}")
vox_fuzzed_source(ArgShapes.cpp)
