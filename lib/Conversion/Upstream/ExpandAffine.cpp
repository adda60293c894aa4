//===- ExpandAffine.cpp - A program's affine ops as arith and scf ---------===//

#include "Conversion/Passes.h"
#include "Utils/TensorBuilder.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::vox {
#define GEN_PASS_DEF_EXPANDAFFINEPASS
#include "Conversion/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// Upstream's pattern spells a floordiv as selects around a signed division, in
/// which the code generator would no longer recognize it. This builds
/// arith.floordivsi.
static LogicalResult expand(affine::AffineApplyOp op,
                            PatternRewriter &rewriter) {
  TensorBuilder b(rewriter, op.getLoc());
  Shape operands = b.get(getAsOpFoldResult(op.getOperands()));
  rewriter.replaceOp(op, b.getValues(b.apply(op.getMap(), operands)));
  return success();
}

namespace {
struct ExpandAffine final : vox::impl::ExpandAffinePassBase<ExpandAffine> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(expand, /*benefit=*/2);
    populateAffineToStdConversionPatterns(patterns);
    affine::populateAffineExpandIndexOpsPatterns(patterns);
    ConversionTarget target(getContext());
    target.addLegalDialect<arith::ArithDialect, scf::SCFDialect>();
    target.addIllegalDialect<affine::AffineDialect>();
    ConversionConfig config;
    config.foldingMode = DialectConversionFoldingMode::Never;
    if (failed(applyPartialConversion(getOperation(), target,
                                      std::move(patterns), config)))
      signalPassFailure();
  }
};
} // namespace
