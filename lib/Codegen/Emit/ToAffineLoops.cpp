//===- ToAffineLoops.cpp - Plain loops ------------------------------------===//

#include "Codegen/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

namespace mlir::vox {
#define GEN_PASS_DEF_TOAFFINELOOPSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

namespace {
struct ToAffineLoops final : vox::impl::ToAffineLoopsPassBase<ToAffineLoops> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    // A strided copy would call MLIR's runner library.
    getOperation().walk([&](memref::CopyOp op) {
      rewriter.setInsertionPoint(op);
      rewriter.replaceOpWithNewOp<linalg::CopyOp>(op, op.getSource(),
                                                  op.getTarget());
    });
    WalkResult walk =
        getOperation().walk([&](linalg::LinalgOp op) -> WalkResult {
          // Only the function's own level makes a size a valid affine symbol.
          bool isAffine =
              op->getParentOp() == getOperation() || !op.hasDynamicShape();
          rewriter.setInsertionPoint(op);
          if (failed(isAffine ? linalg::linalgOpToAffineLoops(rewriter, op)
                              : linalg::linalgOpToLoops(rewriter, op)))
            return op.emitOpError("can't be lowered to loops");
          rewriter.eraseOp(op);
          return WalkResult::advance();
        });
    if (walk.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
