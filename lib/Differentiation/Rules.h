//===- Rules.h - The gradients of each kind of op -------------------------===//

#ifndef VOX_LIB_DIFFERENTIATION_RULES_H
#define VOX_LIB_DIFFERENTIATION_RULES_H

#include "Differentiation/Reverse.h"
#include "vox/Dialect/Vox/IR/Vox.h"

#include "Differentiation/Interfaces.h.inc"

namespace mlir::vox {

/// Gives the vox ops DifferentiableOpInterface.
void registerVoxRules(DialectRegistry &registry);

/// The rules of upstream's ops. Each fails for an op that it doesn't know.
LogicalResult pullBackElementwise(Reverse &reverse, Operation *op);
LogicalResult pullBackTensorOp(Reverse &reverse, Operation *op);
LogicalResult pullBackControl(Reverse &reverse, Operation *op);
void pullBackLinalg(Reverse &reverse, linalg::LinalgOp op);

/// Whether `next` is `partial` plus something, and nothing else uses `partial`.
/// The derivative of `next` by `partial` is then 1. So in a loop that carries
/// it, every iteration has the cotangent of the final result, and the
/// iterations can be pulled back in any order, with no partial sums stored.
bool isAccumulation(Value partial, OpOperand &next);

} // namespace mlir::vox

#endif // VOX_LIB_DIFFERENTIATION_RULES_H
