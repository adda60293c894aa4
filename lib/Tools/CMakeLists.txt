vox_library(Tools INTERNAL
  SOURCES
    CompileTool.cpp
    Device.cpp
    Inputs.cpp
    Npy.cpp
    OptTool.cpp
    OutputFiles.cpp
    Print.cpp
    RunTool.cpp
    Tensor.cpp
  LINK Vox::Compiler)
target_compile_definitions(VoxTools PUBLIC VOX_VERSION="${PROJECT_VERSION}")
vox_fuzzed_source(Npy.cpp)
