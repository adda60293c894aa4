//===- Inlining.h - A region's ops in the place of an op ------------------===//

#ifndef VOX_LIB_UTILS_INLINING_H
#define VOX_LIB_UTILS_INLINING_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::vox {

/// Moves the ops of `region`, one block with no arguments, in front of `op`,
/// and replaces `op` by what they yield.
inline void replaceWithRegion(RewriterBase &rewriter, Operation *op,
                              Region &region) {
  assert(region.hasOneBlock() && "expected a single block");
  Operation *yield = region.front().getTerminator();
  rewriter.inlineBlockBefore(&region.front(), op);
  rewriter.replaceOp(op, yield->getOperands());
  rewriter.eraseOp(yield);
}

} // namespace mlir::vox

#endif // VOX_LIB_UTILS_INLINING_H
