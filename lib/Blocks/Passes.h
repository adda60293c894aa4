//===- Passes.h - Cutting a program into blocks ---------------------------===//

#ifndef VOX_LIB_BLOCKS_PASSES_H
#define VOX_LIB_BLOCKS_PASSES_H

#include "vox/Compiler/Blocks.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::vox {

/// Puts the name of each op into its location, from where an error can tell it
/// after the op has been lowered.
void nameLocations(func::FuncOp function);

/// What --vox-cut-blocks does. `declared` is the type that `entry` had before
/// it lost its unsigned types, which the new functions get back.
FailureOr<std::vector<BlockSweep>>
cutIntoBlocks(func::FuncOp entry, FunctionType declared, StringRef axes);

#define GEN_PASS_DECL
#include "Blocks/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "Blocks/Passes.h.inc"

} // namespace mlir::vox

#endif // VOX_LIB_BLOCKS_PASSES_H
