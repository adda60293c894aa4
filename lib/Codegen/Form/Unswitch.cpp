//===- Unswitch.cpp - Hoist invariant branches out of kernels -------------===//
//
// A branch in a body, even one that every element takes the same way, keeps the
// back ends from seeing how the addresses move. Taking it once, around a whole
// graph of ops, leaves one version of the graph with no such branch.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Form/Gather.h"
#include "Codegen/Form/GatherGroup.h"
#include "Codegen/Passes.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

namespace mlir::vox {
#define GEN_PASS_DEF_UNSWITCHPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

static void unswitch(const GatherGroup &group) {
  llvm::SetVector<Value> conditions;
  for (linalg::GenericOp op : group)
    op.walk([&](scf::IfOp branch) {
      if (!isDefinedIn(branch.getCondition(), op))
        conditions.insert(branch.getCondition());
    });
  if (conditions.empty())
    return;

  SmallVector<Value> results;
  llvm::SmallPtrSet<Operation *, 16> members(llvm::from_range, group);
  for (linalg::GenericOp op : group) {
    if (llvm::all_of(op->getUses(), [&](OpOperand &use) {
          return members.contains(getReader(use));
        }))
      continue;
    // Both versions write one buffer, which can then be the caller's.
    giveOwnBuffers(op);
    llvm::append_range(results, op.getResults());
  }

  // Two tuned versions of many reductions are slow to compile.
  constexpr int64_t kMaxLoops = 8;
  bool isTooLong = llvm::count_if(group, [](linalg::GenericOp op) {
                     return !op.getBody()->getOps<scf::ForOp>().empty();
                   }) > kMaxLoops;
  Operation *last = group.back();
  ImplicitLocOpBuilder builder(last->getLoc(), last);
  Value always = arith::ConstantIntOp::create(builder, 1, 1), all = always;
  IRMapping likely, unlikely;
  for (Value condition : conditions) {
    all = builder.createOrFold<arith::AndIOp>(all, condition);
    likely.map(condition, always);
  }
  auto copyWith = [&](IRMapping &mapping, bool isRare) {
    return [&, isRare](OpBuilder &nested, Location loc) {
      for (Operation *op : group)
        if (Operation *copy = nested.clone(*op, mapping); isRare)
          copy->setAttr(kRareAttr, nested.getUnitAttr());
      scf::YieldOp::create(nested, loc,
                           llvm::map_to_vector(results, [&](Value result) {
                             return mapping.lookup(result);
                           }));
    };
  };
  auto choice = scf::IfOp::create(builder, all, copyWith(likely, false),
                                  copyWith(unlikely, isTooLong));
  for (auto [result, chosen] : llvm::zip_equal(results, choice.getResults()))
    result.replaceAllUsesWith(chosen);
  for (linalg::GenericOp op : llvm::reverse(group))
    op.erase();
}

namespace {
struct Unswitch final : vox::impl::UnswitchPassBase<Unswitch> {
  void runOnOperation() override {
    llvm::for_each(sinkIntoGroups(getOperation()), unswitch);
  }
};
} // namespace
