vox_tablegen(include/vox/Dialect/Vox/IR/VoxInterfaces.td
  .h.inc -gen-op-interface-decls .cpp.inc -gen-op-interface-defs)
vox_tablegen(include/vox/Dialect/Vox/IR/VoxOps.td
  .h.inc -gen-op-decls .cpp.inc -gen-op-defs
  Dialect.h.inc -gen-dialect-decls Dialect.cpp.inc -gen-dialect-defs
  Enums.h.inc -gen-enum-decls Enums.cpp.inc -gen-enum-defs
  Types.h.inc -gen-typedef-decls Types.cpp.inc -gen-typedef-defs
  .md -gen-dialect-doc)
vox_library(Dialect
  SOURCES
    Vox/IR/Correlate1D.cpp
    Vox/IR/DecodeRaw.cpp
    Vox/IR/Diagonals.cpp
    Vox/IR/Folding.cpp
    Vox/IR/Marks.cpp
    Vox/IR/Pad.cpp
    Vox/IR/Patches.cpp
    Vox/IR/Pools.cpp
    Vox/IR/Readers.cpp
    Vox/IR/ShapeRule.cpp
    Vox/IR/ShapeRuleInterfaces.cpp
    Vox/IR/StopGradient.cpp
    Vox/IR/Substr.cpp
    Vox/IR/VoxDialect.cpp
    Vox/IR/VoxOps.cpp
    Vox/IR/Window.cpp
  LINK Vox::Utils)

vox_tablegen(include/vox/Dialect/Vox/Transforms/Passes.td
  .h.inc "-gen-pass-decls -name VoxDialect")
vox_library(Transforms
  SOURCES Vox/Transforms/InferShapes.cpp
  LINK Vox::Dialect)

vox_tablegen(lib/Dialect/Runtime/RuntimeOps.td
  .h.inc -gen-op-decls .cpp.inc -gen-op-defs
  Dialect.h.inc -gen-dialect-decls Dialect.cpp.inc -gen-dialect-defs)
vox_library(RuntimeDialect
  SOURCES Runtime/Runtime.cpp)

vox_tablegen(lib/Dialect/Kernel/KernelOps.td
  .h.inc -gen-op-decls .cpp.inc -gen-op-defs
  Dialect.h.inc -gen-dialect-decls Dialect.cpp.inc -gen-dialect-defs
  Enums.h.inc -gen-enum-decls Enums.cpp.inc -gen-enum-defs
  Attrs.h.inc -gen-attrdef-decls Attrs.cpp.inc -gen-attrdef-defs)
vox_library(KernelDialect
  SOURCES
    Kernel/KernelDialect.cpp
    Kernel/KernelOps.cpp
    Kernel/Schedule.cpp)
