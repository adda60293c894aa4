vox_library(Utils
  SOURCES Utils/ShapeUtils.cpp Utils/Size.cpp Utils/TensorBuilder.cpp)

vox_tablegen(include/vox/Dialect/Vox/IR/VoxOps.td
  .h.inc -gen-op-decls .cpp.inc -gen-op-defs
  Dialect.h.inc -gen-dialect-decls Dialect.cpp.inc -gen-dialect-defs
  Enums.h.inc -gen-enum-decls Enums.cpp.inc -gen-enum-defs
  Types.h.inc -gen-typedef-decls Types.cpp.inc -gen-typedef-defs
  .md -gen-dialect-doc)
vox_library(Dialect
  SOURCES
    Dialect/Vox/IR/AvgPool3D.cpp
    Dialect/Vox/IR/DecodeRaw.cpp
    Dialect/Vox/IR/ExtractVolumePatches.cpp
    Dialect/Vox/IR/MatrixDiagPart.cpp
    Dialect/Vox/IR/ShapeRule.cpp
    Dialect/Vox/IR/VoxDialect.cpp
    Dialect/Vox/IR/VoxOps.cpp
    Dialect/Vox/IR/Window.cpp
  LINK Vox::Utils)

vox_tablegen(include/vox/Dialect/Vox/Transforms/Passes.td
  .h.inc "-gen-pass-decls -name VoxDialect")
vox_library(Transforms
  SOURCES Dialect/Vox/Transforms/InferShapes.cpp
  LINK Vox::Dialect)

vox_tablegen(lib/Dialect/Runtime/RuntimeOps.td
  .h.inc -gen-op-decls .cpp.inc -gen-op-defs
  Dialect.h.inc -gen-dialect-decls Dialect.cpp.inc -gen-dialect-defs)
vox_library(RuntimeDialect
  SOURCES Dialect/Runtime/Runtime.cpp)

vox_tablegen(lib/Conversion/Passes.td
  .h.inc "-gen-pass-decls -name VoxConversion")
vox_library(Conversion
  SOURCES
    Conversion/Checks/ChecksToAsserts.cpp
    Conversion/Checks/InsertChecks.cpp
    Conversion/VoxToLinalg/AvgPool3D.cpp
    Conversion/VoxToLinalg/DecodeRaw.cpp
    Conversion/VoxToLinalg/ExtractVolumePatches.cpp
    Conversion/VoxToLinalg/LowerOps.cpp
    Conversion/VoxToLinalg/MatrixDiagPart.cpp
    Conversion/VoxToLinalg/Signless.cpp
    Conversion/VoxToLinalg/Strings.cpp
  LINK Vox::Dialect Vox::RuntimeDialect)
