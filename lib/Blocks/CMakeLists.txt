vox_tablegen(lib/Blocks/Passes.td
  .h.inc "-gen-pass-decls -name VoxBlocks")
vox_library(Blocks
  SOURCES
    BlockEmitter.cpp
    BlockGraph.cpp
    Bounds.cpp
    CutBlocks.cpp
    ExposeReductions.cpp
    Motion.cpp
    Pieces.cpp
    SpellAsReads.cpp
    SweepFunctions.cpp
  LINK Vox::Codegen)
