//===- MergeSiblings.cpp - Several results from one loop ------------------===//
//
// The depth of an op counts the reads on the way to it that aren't of the
// reader's own position. Ops of one depth and shape can be computed together.
// For a variance, `sum(x)` and `sum(x * x)` then load each tap once:
//
//   depth 0   s = sum_d(x)   q = sum_d(x * x)
//   depth 1   t = sum_h(s)   r = sum_h(q)
//   depth 2   m = sum_w(t)   v = sum_w(r) - m * m
//
//===----------------------------------------------------------------------===//

#include "Codegen/Analysis/Product.h"
#include "Codegen/Form/Gather.h"
#include "Codegen/Form/GatherGroup.h"
#include "Codegen/Form/ReductionLevels.h"
#include "Codegen/Passes.h"

#include "mlir/Analysis/SliceAnalysis.h"
#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/SCF/Utils/Utils.h"
#include "llvm/ADT/EquivalenceClasses.h"

#include <deque>
#include <map>

namespace mlir::vox {
#define GEN_PASS_DEF_MERGESIBLINGSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// More would spill registers, and outrun the hardware's prefetching.
static constexpr size_t kMaxResults = 8;

namespace {
struct Member {
  /// Whether it can share a loop with `other`, which is on its layer.
  bool matches(const Member &other) const {
    return !isAlone && !isProduct && !other.isProduct &&
           hasLongLoop == other.hasLongLoop && level == other.level &&
           extents == other.extents && isTerms == other.isTerms &&
           op->hasAttr(kPartialAttr) == other.op->hasAttr(kPartialAttr);
  }

  linalg::GenericOp op;
  Indices extents;
  bool hasLongLoop, isProduct, isTerms;
  unsigned level;
  /// The members that it reads, and whether only at its own position.
  SmallVector<std::pair<Member *, bool>> producers = {};
  /// The other tensors that it reads.
  SmallVector<Value> inputs = {};
  unsigned depth = 0;
  /// Whether a deeper op needs it. If one result of a stage goes to memory then
  /// all do, so such an op isn't merged with one that has to be stored.
  bool isEarly = false, isAlone = false;
  /// Once it has been merged, the first member of the same op.
  const Member *leader = nullptr;
};
} // namespace

/// Finds the depth of each op. A deque keeps the members' pointers to each
/// other valid.
static std::deque<Member> describe(const GatherGroup &group,
                                   const EqualSizes &equal) {
  IndexContext indices(&equal);
  DenseMap<Operation *, ReductionLevels> levels =
      computeReductionLevels(group, equal);
  std::deque<Member> members;
  DenseMap<Operation *, Member *> memberOf;
  for (linalg::GenericOp op : group) {
    Nest nest(indices, op);
    Member &member =
        members.emplace_back(Member{op, nest.getExtents(), nest.hasLongLoop(),
                                    Product::match(nest).has_value(),
                                    feedsPartials(op), levels[op].latest});
    memberOf[op] = &member;
    for (const Nest::Access &access : nest.accesses) {
      if (Member *producer = memberOf.lookup(access.source.getDefiningOp()))
        member.producers.emplace_back(producer,
                                      access.position == nest.getPosition() &&
                                          producer->matches(member));
      else
        member.inputs.push_back(access.source);
    }
  }

  for (Member &member : llvm::reverse(members)) {
    member.isAlone = member.isEarly && isStored(member.op);
    for (auto [producer, isInPlace] : member.producers)
      producer->isEarly |= member.isEarly || !isInPlace;
  }
  for (Member &member : members)
    for (auto [producer, isInPlace] : member.producers) {
      bool isSameLayer = isInPlace && !producer->isAlone;
      member.depth =
          std::max(member.depth, producer->depth + (isSameLayer ? 0 : 1));
    }
  return members;
}

/// Moves `later`, with what it needs, right behind `earlier`, unless it needs
/// that.
static bool moveBehind(Operation *later, Operation *earlier) {
  BackwardSliceOptions options([&](Operation *op) {
    return op->getBlock() == earlier->getBlock() &&
           !op->isBeforeInBlock(earlier);
  });
  options.omitBlockArguments = true;
  options.omitUsesFromAbove = false;
  llvm::SetVector<Operation *> needed;
  if (failed(getBackwardSlice(later, &needed, options)) ||
      needed.contains(earlier))
    return false;
  for (Operation *op : needed)
    op->moveBefore(earlier);
  later->moveAfter(earlier);
  return true;
}

/// Joins loops of the same few iterations. Branches on the same condition are
/// put side by side, where the canonicalizer joins them.
static void joinLoops(Block &block, linalg::GenericOp root) {
  IRRewriter rewriter(root.getContext());
  SmallVector<Operation *> leaders;
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
    auto loop = dyn_cast<scf::ForOp>(op);
    if (!isa<scf::IfOp>(op) && !(loop && isShortLoop(loop)))
      continue;
    // A count of taps has no loads to share, and can be hoisted only alone.
    auto stop = [](tensor::ExtractOp) { return WalkResult::interrupt(); };
    if (loop && !loop.walk(stop).wasInterrupted())
      continue;
    auto getControl = [&](Operation *of) {
      return of->getOperands().take_front(loop ? loop.getNumControlOperands()
                                               : 1);
    };
    Operation **leader = llvm::find_if(leaders, [&](Operation *other) {
      return other->getName() == op->getName() &&
             llvm::equal(getControl(other), getControl(op)) &&
             moveBehind(op, other);
    });
    if (leader == leaders.end())
      leaders.push_back(op);
    else if (loop)
      *leader = fuseIndependentSiblingForLoops(cast<scf::ForOp>(*leader), loop,
                                               rewriter);
    else
      *leader = op;
  }
}

static void joinLoops(linalg::GenericOp op) {
  SmallVector<Block *> blocks{op.getBody()};
  while (!blocks.empty()) {
    eliminateRepeats(op);
    for (Block *block : std::exchange(blocks, {})) {
      joinLoops(*block, op);
      for (scf::ForOp loop : block->getOps<scf::ForOp>())
        blocks.push_back(loop.getBody());
    }
  }
}

/// The results of `siblings` that other ops need.
static SmallVector<OpResult> getResults(ArrayRef<linalg::GenericOp> siblings) {
  SmallVector<OpResult> results;
  for (linalg::GenericOp op : siblings)
    for (OpResult result : op.getResults())
      if (llvm::any_of(result.getUses(), [&](OpOperand &use) {
            return !llvm::is_contained(siblings, getReader(use));
          }))
        results.push_back(result);
  return results;
}

static linalg::GenericOp merge(ArrayRef<linalg::GenericOp> siblings) {
  SmallVector<OpResult> results = getResults(siblings);
  SmallVector<Value> outs;
  for (OpResult result : results)
    outs.push_back(result.getOwner()->getOperand(result.getResultNumber()));
  OpBuilder builder(siblings.back());
  Location loc = builder.getFusedLoc(
      llvm::map_to_vector(llvm::reverse(siblings),
                          [](linalg::GenericOp op) { return op.getLoc(); }));

  DenseMap<Value, Value> elements;
  linalg::GenericOp merged =
      createGather(builder, loc, outs, [&](ValueRange position) {
        for (linalg::GenericOp op : siblings) {
          IRMapping mapping;
          for (auto [result, element] :
               llvm::zip_equal(op.getResults(),
                               inlineGather(builder, op, position, mapping)))
            elements[result] = element;
        }
        return llvm::map_to_vector(
            results, [&](Value result) { return elements.at(result); });
      });
  for (StringRef mark : {kPartialAttr, kRareAttr})
    if (siblings.front()->hasAttr(mark))
      merged->setAttr(mark, builder.getUnitAttr());
  // An element may itself be a read, so none is erased until all are replaced.
  SmallVector<tensor::ExtractOp> reads;
  merged.walk([&](tensor::ExtractOp read) {
    if (elements.contains(read.getTensor()))
      reads.push_back(read);
  });
  for (tensor::ExtractOp read : llvm::reverse(reads))
    read.replaceAllUsesWith(elements.at(read.getTensor()));
  for (tensor::ExtractOp read : reads)
    read.erase();

  for (auto [from, to] : llvm::zip_equal(results, merged.getResults()))
    from.replaceAllUsesWith(to);
  for (linalg::GenericOp op : llvm::reverse(siblings))
    op.erase();
  return merged;
}

/// Merges `family` into as few ops as the limits allow, each in its order.
static void mergeInParts(ArrayRef<Member *> family) {
  while (!family.empty()) {
    GatherGroup ops;
    size_t count = 1, size = 0;
    for (const Member *member : family) {
      ops.push_back(member->op);
      size += countOps(member->op);
      if (size > 2 * kMaxBodyOps)
        break;
      if (getResults(ops).size() <= kMaxResults)
        count = ops.size();
    }
    joinLoops(count > 1 ? merge(ArrayRef(ops).take_front(count)) : ops.front());
    for (Member *member : family.take_front(count))
      member->leader = family.front();
    family = family.drop_front(count);
  }
}

/// Sorts the members of one layer by what they have in common.
static SmallVector<SmallVector<Member *>>
findFamilies(ArrayRef<Member *> layer) {
  llvm::EquivalenceClasses<Member *> related;
  DenseMap<const void *, SmallVector<Member *>> readers;
  for (Member *member : layer) {
    SmallVector<const void *> sources{member};
    for (Value input : member->inputs)
      sources.push_back(input.getAsOpaquePointer());
    for (const Member *producer : llvm::make_first_range(member->producers))
      sources.push_back(producer->leader ? producer->leader : producer);
    related.insert(member);
    for (const void *source : sources) {
      SmallVector<Member *> &others = readers[source];
      Member **match = llvm::find_if(
          others, [&](const Member *other) { return member->matches(*other); });
      if (match == others.end())
        others.push_back(member);
      else
        related.unionSets(*match, member);
    }
  }
  llvm::MapVector<Member *, SmallVector<Member *>> families;
  for (Member *member : layer)
    families[related.getLeaderValue(member)].push_back(member);
  return llvm::to_vector(llvm::make_second_range(families));
}

static void mergeSiblings(const GatherGroup &group) {
  Operation *end = group.back()->getNextNode();
  std::deque<Member> members = describe(group, EqualSizes(group.front()));
  // This is an order in which each family can run as one.
  std::map<std::tuple<unsigned, bool, bool>, SmallVector<Member *>> layers;
  for (Member &member : members)
    layers[{member.depth, !member.isEarly, member.isAlone}].push_back(&member);
  for (ArrayRef<Member *> layer : llvm::make_second_range(layers))
    for (ArrayRef<Member *> family : findFamilies(layer)) {
      for (Member *member : family)
        member->op->moveBefore(end);
      mergeInParts(family);
    }
}

namespace {
struct MergeSiblings final : vox::impl::MergeSiblingsPassBase<MergeSiblings> {
  void runOnOperation() override {
    llvm::for_each(sinkIntoGroups(getOperation()), mergeSiblings);
  }
};
} // namespace
