vox_library(Compiler
  SOURCES
    ../CAPI/Compiler.cpp
    Cache.cpp
    Executable.cpp
    LinalgListChecker.cpp
    MemoryPool.cpp
    Program.cpp
    Source.cpp
    $<TARGET_OBJECTS:VoxSharedRuntime>
  LINK Vox::Target ${CMAKE_DL_LIBS})
target_compile_definitions(VoxCompiler PRIVATE VOX_VERSION="${PROJECT_VERSION}")
add_dependencies(VoxCompiler VoxCudaEmulator)
