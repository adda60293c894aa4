vox_tablegen(lib/Differentiation/Interfaces.td
  .h.inc -gen-op-interface-decls .cpp.inc -gen-op-interface-defs)
vox_tablegen(lib/Differentiation/Passes.td
  .h.inc "-gen-pass-decls -name VoxDifferentiation")
vox_library(Differentiation
  SOURCES
    AddVjp.cpp
    AffineRead.cpp
    ControlRules.cpp
    ElementwiseRules.cpp
    LinalgLoops.cpp
    LinalgRule.cpp
    Reductions.cpp
    Reverse.cpp
    TensorRules.cpp
    Transpose.cpp
    Vjps.cpp
    VoxRules.cpp
  LINK Vox::Conversion)
