//===- Unswitch.cpp - Hoist invariant branches out of kernels -------------===//
//
// A branch in a body, even one that every element takes the same way, keeps the
// back ends from seeing how the addresses move. Taking it once, around a whole
// chain of ops, leaves one version of the chain with no such branch.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Common/Nest.h"
#include "Codegen/Passes.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::vox {
#define GEN_PASS_DEF_UNSWITCHPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// Ops in gather form, from the last to the first. Only the chain itself reads
/// any but the last.
using Chain = SmallVector<linalg::GenericOp>;

static SmallVector<Chain> findChains(Block &block) {
  SmallVector<Chain> chains;
  DenseMap<Operation *, size_t> chainOf;
  for (Operation &op : llvm::reverse(block)) {
    if (!isGather(&op))
      continue;
    auto readers = llvm::map_to_vector(op.getUsers(), [&](Operation *user) {
      return chainOf.lookup_or(block.findAncestorOpInBlock(*user),
                               chains.size());
    });
    size_t chain = !readers.empty() && llvm::all_equal(readers)
                       ? readers.front()
                       : chains.size();
    chains.resize(std::max(chains.size(), chain + 1));
    chains[chain].push_back(cast<linalg::GenericOp>(op));
    chainOf[&op] = chain;
  }
  return chains;
}

static void unswitch(const Chain &chain) {
  llvm::SetVector<Value> conditions;
  for (linalg::GenericOp op : chain)
    op.walk([&](scf::IfOp branch) {
      if (!op->isAncestor(
              branch.getCondition().getParentBlock()->getParentOp()))
        conditions.insert(branch.getCondition());
    });
  if (conditions.empty())
    return;

  // Two tuned versions of many reductions are slow to compile.
  constexpr int64_t kMaxLoops = 8;
  bool isTooLong = llvm::count_if(chain, [](linalg::GenericOp op) {
                     return !op.getBody()->getOps<scf::ForOp>().empty();
                   }) > kMaxLoops;
  linalg::GenericOp last = chain.front();
  ImplicitLocOpBuilder b(last.getLoc(), last);
  // Both versions write one buffer, which can then be the caller's.
  giveOwnBuffer(b, last);
  Value always = arith::ConstantIntOp::create(b, 1, 1), all = always;
  IRMapping likely, unlikely;
  for (Value condition : conditions) {
    all = b.createOrFold<arith::AndIOp>(all, condition);
    likely.map(condition, always);
  }
  auto copyWith = [&](IRMapping &mapping, bool isRare) {
    return [&, isRare](OpBuilder &builder, Location loc) {
      for (Operation *op : llvm::reverse(chain))
        if (Operation *copy = builder.clone(*op, mapping); isRare)
          copy->setAttr(kRareAttr, builder.getUnitAttr());
      scf::YieldOp::create(builder, loc, mapping.lookup(last.getResult(0)));
    };
  };
  last.replaceAllUsesWith(scf::IfOp::create(b, all, copyWith(likely, false),
                                            copyWith(unlikely, isTooLong)));
  for (linalg::GenericOp op : chain)
    op.erase();
}

namespace {
struct Unswitch final : vox::impl::UnswitchPassBase<Unswitch> {
  void runOnOperation() override {
    for (Block &block : getOperation())
      llvm::for_each(findChains(block), unswitch);
  }
};
} // namespace
