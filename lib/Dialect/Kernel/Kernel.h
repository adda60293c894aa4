//===- Kernel.h - Graphs of stages, and their schedules -------------------===//

#ifndef VOX_LIB_DIALECT_KERNEL_KERNEL_H
#define VOX_LIB_DIALECT_KERNEL_KERNEL_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "Dialect/Kernel/KernelOpsDialect.h.inc"
#include "Dialect/Kernel/KernelOpsEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "Dialect/Kernel/KernelOpsAttrs.h.inc"

#define GET_OP_CLASSES
#include "Dialect/Kernel/KernelOps.h.inc"

namespace mlir::vox::kernel {

/// Whether `body` is free of effects other than loads, and of values, loops and
/// regions that a stage can't have.
bool isScalarCode(Block &body);

/// Checks that `sweeps` compute each stage of `op` once, before it is needed.
LogicalResult verifySchedule(GraphOp op, ArrayAttr sweeps);

} // namespace mlir::vox::kernel

#endif // VOX_LIB_DIALECT_KERNEL_KERNEL_H
