//===- Fuse.cpp - Inlining producers into their readers -------------------===//
//
// In gather form, fusion is substitution:
//
//   t[i] = x[i] * x[i]
//   y[i] = t[i] + t[i + 1]     becomes     y[i] = x[i] * x[i] + x[i+1] * x[i+1]
//
// That saves storing `t`, but computes each of its elements twice. What isn't
// inlined becomes a stage, which a schedule can still keep in a cache. So
// inlining has to beat a store and a load, and seldom a trip to memory. It pays
// if
//
//   (reads of an element - 1) * cost of computing it <= cost of keeping it
//
//===----------------------------------------------------------------------===//

#include "Codegen/Analysis/Product.h"
#include "Codegen/Form/Gather.h"
#include "Codegen/Form/GatherGroup.h"
#include "Codegen/Form/ReadPattern.h"
#include "Codegen/Form/ReductionLevels.h"
#include "Codegen/Passes.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

namespace mlir::vox {
#define GEN_PASS_DEF_FUSEPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// In instructions: a store to a cache.
static constexpr double kCostOfStaging = 2;
/// The most elements that an output should read from as many places at once.
static constexpr int kMaxStreams = 16;

namespace {
/// Each round admits more producers than the last.
enum class Round : uint8_t {
  /// Those that only find an element.
  Copies,
  /// Those that would be computed no more often than they are.
  Free,
  /// Those that are cheaper to compute again than to keep.
  Paid,
};

class Fuser {
public:
  Fuser(GatherGroup group, bool hasWideVectors)
      : group(std::move(group)), equal(this->group.front()),
        hasWideVectors(hasWideVectors) {}

  void run();

private:
  void fuse(linalg::GenericOp &op, Round round);
  bool shouldInline(linalg::GenericOp op, Round round);
  bool isWorthStaging(Nest &producer, const ReadPattern &read) const;
  bool isWorthRepeating(Nest &producer, ArrayRef<ReadPattern> reads) const;

  bool isFreeToRepeat(Nest &producer, ArrayRef<ReadPattern> reads) const;

  GatherGroup group;
  EqualSizes equal;
  bool hasWideVectors;
  DenseMap<Operation *, ReductionLevels> levels;
  /// They have a schedule of their own, which needs their factors in memory.
  DenseSet<Operation *> products;
};
} // namespace

/// Whether `loop` shifts the bytes of a word together, which takes one load.
static bool joinsBytes(scf::ForOp loop) {
  return !loop.getOps<arith::ShLIOp>().empty();
}

static double countTaps(const Nest &nest) {
  double taps = 1;
  for (const Nest::Access &access : nest.accesses) {
    double tripCount = 1;
    for (const auto &[op, loop] : nest.loops)
      if (op->isAncestor(access.op) && !joinsBytes(cast<scf::ForOp>(op)))
        tripCount *= nest.indices.estimate(loop.extent);
    taps = std::max(taps, tripCount);
  }
  return taps;
}

/// Whether, away from its borders, `nest` is constant along its last dimension.
/// The divisors of a padded mean are.
static bool isFlatInside(Nest &nest) {
  const Nest::Variable *innermost = nest.findInnermostDim();
  if (!innermost || nest.hasLongLoop())
    return false;

  WalkResult walk = nest.getBody().walk([&](Operation *op) {
    bool usesPosition = llvm::any_of(op->getOperands(), [&](Value operand) {
      return operand.getType().isIndex() &&
             innermost->isAmong(nest.getDependencies(operand));
    });
    return usesPosition && !nest.isPolynomial(op) && !isa<arith::CmpIOp>(op)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return !walk.wasInterrupted();
}

/// Whether `op` is a formula of several windows, as SSIM is of five.
static bool joinsWindows(Operation *op) {
  constexpr size_t kMaxFormulaOps = 64;
  llvm::SetVector<Operation *> formula(llvm::from_range, ArrayRef(op));
  unsigned windows = 0;
  for (size_t i = 0; i < std::min(formula.size(), kMaxFormulaOps); ++i) {
    Block &body = formula[i]->getRegion(0).front();
    if (llvm::any_of(body.getOps<scf::ForOp>(), [](scf::ForOp loop) {
          return isShortLoop(loop) && !joinsBytes(loop);
        })) {
      ++windows;
      continue;
    }
    for (tensor::ExtractOp read : body.getOps<tensor::ExtractOp>())
      if (auto source = read.getTensor().getDefiningOp<linalg::GenericOp>())
        formula.insert(source);
  }
  return windows > 1;
}

/// Whether a back end does better to keep rows of `producer` in a small buffer.
bool Fuser::isWorthStaging(Nest &producer, const ReadPattern &read) const {
  // Inlining one window into another multiplies their taps, and so would undo
  // SplitWindows.
  double taps = countTaps(producer);
  if (read.isWindowed && taps > 1 &&
      (read.overlaps || taps * read.taps > kMaxStreams))
    return true;
  if (!hasWideVectors)
    return false;
  // In a long loop, vectors go along the loop. They can follow only one such
  // loop, and have no interior there, so every guard would take masks.
  if (read.hidesDivisions || (read.isInLoop && producer.hasLongLoop()) ||
      (read.isInLongLoop && !read.overlaps &&
       (taps > 1 || (producer.computes && !producer.guards.empty()) ||
        joinsWindows(producer.op))))
    return true;
  // Along a row, each tap takes shuffles, which an inlined body would repeat
  // for all its own loads. The short runs of patches would also waste its
  // lanes.
  if (!read.isAlongRow || (read.isInLongLoop && !read.overlaps))
    return false;
  if (read.overlaps && !read.isInLoop && !producer.guards.empty())
    return true;
  return producer.computes && (read.overlaps || read.taps > 1);
}

bool Fuser::isWorthRepeating(Nest &producer,
                             ArrayRef<ReadPattern> reads) const {
  auto readers =
      llvm::map_to_vector(producer.op->getUses(), [&](OpOperand &use) {
        return levels.lookup(getReader(use)).latest;
      });
  double reuse = 0, costOfKeeping = kCostOfStaging;
  for (const ReadPattern &read : reads) {
    reuse += read.reuse;
    // The taps of other rows come from further away.
    costOfKeeping += read.reuse * (read.overlaps && !read.isAlongRow ? 2 : 1);
  }
  double cost = producer.getCost();
  if (!hasWideVectors || !llvm::all_equal(readers))
    return (reuse - 1) * cost <= kCostOfStoring;
  // Siblings will share the loads of a source that they have in common.
  for (const Nest::Access &access : producer.accesses)
    cost -= access.source.hasOneUse() ? 0 : 0.5;
  return (reuse - 1) * cost <= costOfKeeping;
}

/// The tensors that `nest` chooses among, as a concatenation does.
static size_t countJoinedSources(const Nest &nest) {
  llvm::SmallDenseSet<Value> sources;
  for (const Nest::Access &access : nest.accesses)
    if (access.isGuarded)
      sources.insert(access.source);
  return sources.size();
}

/// Whether what `read` is for can take a product's sums while they are in the
/// cache: it reads each once, and doesn't choose among several sources.
static bool canEndProduct(const ReadPattern &read, const Nest &reader,
                          const Nest::Access &access) {
  return !read.isInLoop && read.reuse < 1.01 &&
         (!access.isGuarded || llvm::all_of(
                                   reader.accesses,
                                   [&](const Nest::Access &other) {
                                     return other.op->getBlock() ==
                                            access.op->getBlock();
                                   }));
}

/// A march that ends in a reduction needs its partial results and their terms
/// as stages of their own, and the terms must have no long loop.
static bool mustStay(const Nest &producer) {
  auto op = cast<linalg::GenericOp>(producer.op);
  auto isReadForTerms = [](OpOperand &use) {
    return getReader(use) && feedsPartials(getReader(use));
  };
  return op->hasAttr(kPartialAttr) || feedsPartials(op) ||
         (producer.hasLongLoop() &&
          llvm::any_of(op->getUses(), isReadForTerms));
}

/// A producer that is constant in the interior of a run, such as a pool's
/// divisor, is computed there once, outside the loop. On a CPU, a table of a
/// static size is still better if a whole vector reads one element of it.
bool Fuser::isFreeToRepeat(Nest &producer, ArrayRef<ReadPattern> reads) const {
  // A table of a dynamic size would take more code than its elements do.
  bool suitsTable =
      hasWideVectors && product(producer.getExtents()).getConstant();
  return isFlatInside(producer) &&
         (!hasWideVectors ||
          llvm::none_of(reads, std::mem_fn(&ReadPattern::isInLoop))) &&
         (!suitsTable ||
          llvm::any_of(reads, std::mem_fn(&ReadPattern::variesInVector)));
}

bool Fuser::shouldInline(linalg::GenericOp op, Round round) {
  if (products.contains(op) || llvm::any_of(op->getUses(), [&](OpOperand &use) {
        return products.contains(getReader(use));
      }))
    return false;
  IndexContext indices(&equal);
  Nest producer(indices, op);
  if (mustStay(producer))
    return false;
  bool readsProduct =
      llvm::any_of(producer.accesses, [&](const Nest::Access &access) {
        return products.contains(access.source.getDefiningOp());
      });
  if (producer.accesses.empty() && producer.getCost() == 0)
    return true;
  bool isCopy = !producer.computes && producer.loops.empty() &&
                producer.accesses.size() <= 1;
  // If it has to be stored anyway, reading it is as cheap as reading its input.
  if (producer.hasOpaqueIndices || isStored(op) ||
      (round == Round::Copies && !isCopy))
    return false;

  SmallVector<ReadPattern> reads;
  size_t ops = 0;
  for (OpOperand &use : op->getUses()) {
    ops += countOps(op);
    if (countOps(getReader(use)) + ops > kMaxBodyOps)
      return false;
    Nest reader(indices, getReader(use));
    // In a DenseNet, each concatenation would come to hold all earlier ones.
    if (!op->hasOneUse() && countJoinedSources(producer) > 1 &&
        countJoinedSources(reader) > kMaxJoinedInputs / 2)
      return false;
    reads.emplace_back(reader, *reader.getAccess(use.getOwner()), producer);
    if (isWorthStaging(producer, reads.back()) ||
        (readsProduct && !isCopy &&
         (reads.size() > 1 ||
          !canEndProduct(reads.back(), reader,
                         *reader.getAccess(use.getOwner())))))
      return false;
  }
  if (isCopy)
    return true;
  // An estimate of 1 may be a little off.
  if (round == Round::Free)
    return reads.size() == 1 && reads.front().reuse < 1.01;
  return isFreeToRepeat(producer, reads) || isWorthRepeating(producer, reads);
}

/// Gives `op` a size of 1 along the dimensions that make no difference to it,
/// so that a broadcast value is computed once.
static void dropUnusedDims(linalg::GenericOp op) {
  auto type = cast<RankedTensorType>(op.getType(0));
  if (!type.hasStaticShape() || type.getNumElements() == 0 || isStored(op) ||
      feedsPartials(op) || op->hasAttr(kPartialAttr))
    return;
  SmallVector<int64_t> shape(type.getRank(), 1);
  op.walk([&](linalg::IndexOp index) {
    if (!index->use_empty())
      shape[index.getDim()] = type.getDimSize(index.getDim());
  });
  if (type.getShape() == ArrayRef(shape))
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value zero = arith::ConstantIndexOp::create(builder, 0);
  for (Operation *read : op->getUsers())
    for (auto [dim, size] : llvm::enumerate(shape))
      if (size == 1)
        cast<tensor::ExtractOp>(read).getIndicesMutable()[dim].set(zero);
  op.getOutputsMutable().assign(
      tensor::EmptyOp::create(builder, shape, type.getElementType()));
  op.getResult(0).setType(type.clone(shape));
}

/// Inlines `op` into all its readers or none. Erases and clears it if that
/// leaves it no use.
void Fuser::fuse(linalg::GenericOp &op, Round round) {
  if (!op || op.getNumResults() != 1)
    return;
  if (!op->use_empty() && shouldInline(op, round)) {
    llvm::SmallSetVector<linalg::GenericOp, 4> readers;
    for (OpOperand &use : llvm::make_early_inc_range(op->getUses())) {
      linalg::GenericOp reader = getReader(use);
      if (!reader)
        continue;
      auto read = cast<tensor::ExtractOp>(use.getOwner());
      OpBuilder builder(read);
      IRMapping mapping;
      read->replaceAllUsesWith(
          inlineGather(builder, op, read.getIndices(), mapping));
      read.erase();
      reader->setLoc(builder.getFusedLoc({reader.getLoc(), op.getLoc()}));
      readers.insert(reader);
    }
    llvm::for_each(readers, eliminateRepeats);
  }
  if (op->use_empty())
    std::exchange(op, nullptr).erase();
}

void Fuser::run() {
  products.insert_range(llvm::make_filter_range(group, isProduct));
  for (linalg::GenericOp &op : group) {
    fuse(op, Round::Copies);
    if (op && op.getNumResults() == 1)
      dropUnusedDims(op);
  }
  // Once its readers have become one, a producer is read only once.
  for (linalg::GenericOp &op : llvm::reverse(group))
    fuse(op, Round::Free);
  llvm::erase(group, nullptr);
  levels = computeReductionLevels(group, equal);
  // Readers go first here too. `dx * dy` is cheap to repeat only as long as it
  // doesn't hold its differences, and its siblings should fare the same.
  for (linalg::GenericOp &op : llvm::reverse(group))
    fuse(op, Round::Paid);
  for (linalg::GenericOp op : group)
    if (op)
      giveOwnBuffers(op);
}

namespace {
struct Fuse final : vox::impl::FusePassBase<Fuse> {
  using Base::Base;
  void runOnOperation() override {
    for (GatherGroup &group : sinkIntoGroups(getOperation()))
      Fuser(std::move(group), hasWideVectors).run();
  }
};
} // namespace
