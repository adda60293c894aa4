//===- SinkReads.cpp - Let kernels read their own scalars -----------------===//

#include "Codegen/Analysis/Nest.h"
#include "Codegen/Passes.h"

#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::vox {
#define GEN_PASS_DEF_SINKREADSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// Sizes and conditions stay outside, where they shape the launches.
static bool isData(Operation *op) {
  if (op->getNumResults() != 1 || op->getNumRegions() > 0 ||
      op->hasTrait<OpTrait::ConstantLike>() || !isMemoryEffectFree(op))
    return false;
  Type type = op->getResult(0).getType();
  return isa<tensor::ExtractOp>(op)
             ? !type.isIndex()
             : isa<FloatType, ComplexType>(type) ||
                   (type.isInteger() && !type.isInteger(1));
}

namespace {
struct SinkReads final : vox::impl::SinkReadsPassBase<SinkReads> {
  void runOnOperation() override {
    auto getKernel = [](Operation *op) {
      auto parent = op->getParentOfType<linalg::GenericOp>();
      return isGather(parent) ? parent : nullptr;
    };
    getOperation().walk<WalkOrder::PostOrder, ReverseIterator>(
        [&](Operation *op) {
          if (!isData(op) || op->getParentOfType<linalg::LinalgOp>() ||
              !llvm::all_of(op->getUsers(), getKernel))
            return;
          while (!op->use_empty()) {
            linalg::GenericOp kernel = getKernel(*op->user_begin());
            Operation *copy =
                OpBuilder::atBlockBegin(kernel.getBody()).clone(*op);
            replaceAllUsesInRegionWith(op->getResult(0), copy->getResult(0),
                                       kernel.getRegion());
          }
          op->erase();
        });
  }
};
} // namespace
