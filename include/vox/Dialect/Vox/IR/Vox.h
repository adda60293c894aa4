//===- Vox.h - The vox dialect, its type and its ops ----------------------===//

#ifndef VOX_DIALECT_VOX_IR_VOX_H
#define VOX_DIALECT_VOX_IR_VOX_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/RuntimeVerifiableOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace mlir::vox {
class ShapeRule;
} // namespace mlir::vox

#include "vox/Dialect/Vox/IR/VoxInterfaces.h.inc"
#include "vox/Dialect/Vox/IR/VoxOpsDialect.h.inc"
#include "vox/Dialect/Vox/IR/VoxOpsEnums.h.inc"

#define GET_TYPEDEF_CLASSES
#include "vox/Dialect/Vox/IR/VoxOpsTypes.h.inc"

#define GET_OP_CLASSES
#include "vox/Dialect/Vox/IR/VoxOps.h.inc"

#endif // VOX_DIALECT_VOX_IR_VOX_H
