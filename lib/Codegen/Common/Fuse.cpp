//===- Fuse.cpp - Inlining producers into their readers -------------------===//

#include "Codegen/Common/Nest.h"
#include "Codegen/Passes.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"

namespace mlir::vox {
#define GEN_PASS_DEF_FUSEPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// What storing an element and loading it again is worth, in instructions.
static constexpr double kCostOfStoring = 96;
/// Bounds the time that one kernel takes to compile.
static constexpr size_t kMaxBodyOps = 400;
/// The most elements that an output should read from as many places at once.
static constexpr double kMaxStreams = 16;
/// A window is "along the row" if fewer elements than this lie between taps.
static constexpr double kShortRow = 32;

namespace {
/// How an access goes over its source.
struct ReadPattern {
  /// How often it reads each element that it reads.
  double reuse = 1;
  /// The taps of the loops around it.
  double taps = 1;
  /// Whether some index is a sum of variables, and whether such windows overlap
  /// or lie along the contiguous part of the source.
  bool isWindowed = false, overlaps = false, isAlongRow = false;
};
} // namespace

static ReadPattern getReadPattern(Nest &reader, const Nest::Access &access,
                                  const Nest &producer) {
  IndexContext &indices = reader.indices;
  SmallVector<Nest::Variable, 0> variables = reader.dims;
  llvm::append_range(variables, access.loops);
  ReadPattern pattern;
  for (const Nest::Variable &loop : access.loops)
    pattern.taps *= indices.estimate(loop.extent);

  Nest::Dependencies used;
  double elementsAfter = 1;
  for (size_t dim : llvm::reverse(llvm::seq(access.position.size()))) {
    const Index &index = access.position[dim];
    used.insert_range(reader.getDependencies(index));
    double points = 1, span = 1;
    bool hasTaps = false;
    unsigned count = 0;
    for (auto [i, variable] : llvm::enumerate(variables)) {
      std::optional<Atom> atom = variable.index.getAtom();
      int64_t step = atom ? std::abs(index.getCoefficient(*atom)) : 0;
      if (step == 0)
        continue;
      double extent = indices.estimate(variable.extent);
      points *= extent;
      span += static_cast<double>(step) * (extent - 1);
      hasTaps |= ++count > 1 || i >= reader.dims.size();
    }
    pattern.reuse *= std::max(points / span, 1.0);
    pattern.isWindowed |= hasTaps;
    pattern.overlaps |= points > span;
    pattern.isAlongRow |= hasTaps && elementsAfter < kShortRow;
    // A dynamic last dimension is likely to be a few channels.
    bool isLast = dim + 1 == access.position.size();
    elementsAfter *= indices.estimate(producer.dims[dim].extent,
                                      isLast ? 8 : IndexContext::kTypicalSize);
  }
  for (const Nest::Variable &variable : variables)
    if (std::optional<Atom> atom = variable.index.getAtom())
      pattern.reuse *=
          used.contains(*atom) ? 1 : indices.estimate(variable.extent);
  return pattern;
}

/// Whether a back end does better to keep rows of `producer` in a small buffer.
static bool isWorthStaging(Nest &producer, const ReadPattern &read,
                           bool hasWideVectors) {
  if (!read.isWindowed)
    return false;
  // A loop over integers most likely joins the bytes of a word, in one load.
  double taps = 1;
  for (auto &[op, loop] : producer.loops)
    if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<FloatType>))
      taps *= producer.indices.estimate(loop.extent);
  // Partial sums are the point of a separable window.
  if (taps > 1 && (read.overlaps || taps * read.taps > kMaxStreams))
    return true;
  // Along a row, each tap costs shuffles and each border breaks up vectors.
  if (!read.isAlongRow || !hasWideVectors)
    return false;
  return read.overlaps ? producer.computes || !producer.guards.empty()
                       : producer.computes && read.taps > 1;
}

static size_t countOps(Operation *op) {
  size_t count = 0;
  op->walk([&](Operation *) { ++count; });
  return count;
}

static bool shouldInline(linalg::GenericOp op,
                         ArrayRef<tensor::ExtractOp> reads,
                         bool hasWideVectors) {
  IndexContext indices;
  Nest producer(indices, op);
  if (producer.accesses.empty() && producer.getCost() == 0)
    return true;
  if (producer.isTangled)
    return false;
  // If it has to be stored anyway, reading it is as cheap as reading its input.
  if (!op->getResult(0).hasNUses(reads.size()))
    return false;

  double reuse = 0;
  size_t ops = 0;
  for (tensor::ExtractOp read : reads) {
    Nest reader(indices, read->getParentOfType<linalg::GenericOp>());
    ReadPattern pattern =
        getReadPattern(reader, *reader.getAccess(read), producer);
    if (reads.size() == 1 && isWorthStaging(producer, pattern, hasWideVectors))
      return false;
    reuse += pattern.reuse;
    ops += countOps(op);
    if (countOps(reader.op) + ops > kMaxBodyOps)
      return false;
  }
  // For one thread, finding an element again costs less than a barrier.
  if (!hasWideVectors && !producer.computes && producer.loops.empty())
    return true;
  return (reuse - 1) * producer.getCost() <= kCostOfStoring;
}

static void inlineInto(RewriterBase &rewriter, linalg::GenericOp producer,
                       tensor::ExtractOp read) {
  auto reader = read->getParentOfType<linalg::GenericOp>();
  reader->setLoc(rewriter.getFusedLoc({reader.getLoc(), producer.getLoc()}));
  rewriter.setInsertionPoint(read);
  auto copy = cast<linalg::GenericOp>(rewriter.clone(*producer));
  copy.walk([&](linalg::IndexOp index) {
    rewriter.replaceOp(index, read.getIndices()[index.getDim()]);
  });
  Operation *yield = copy.getBody()->getTerminator();
  rewriter.inlineBlockBefore(copy.getBody(), read, read.getResult());
  rewriter.replaceOp(read, yield->getOperands());
  rewriter.eraseOp(yield);
  rewriter.eraseOp(copy);
}

namespace {
struct Fuse final : vox::impl::FusePassBase<Fuse> {
  using Base::Base;
  void runOnOperation() override {
    SmallVector<linalg::GenericOp> ops;
    getOperation().walk([&](linalg::GenericOp op) {
      if (isGather(op))
        ops.push_back(op);
    });

    IRRewriter rewriter(&getContext());
    for (linalg::GenericOp op : ops) {
      // Its own producers have been inlined, some of them twice.
      DominanceInfo dominance;
      eliminateCommonSubExpressions(rewriter, dominance, op);

      SmallVector<tensor::ExtractOp> reads;
      for (Operation *user : op->getUsers()) {
        auto reader = user->getParentOfType<linalg::GenericOp>();
        if (isa<tensor::ExtractOp>(user) && isGather(reader) &&
            reader->getBlock() == op->getBlock())
          reads.push_back(cast<tensor::ExtractOp>(user));
      }
      if (shouldInline(op, reads, hasWideVectors))
        for (tensor::ExtractOp read : reads)
          inlineInto(rewriter, op, read);
      if (op->use_empty())
        op.erase();
      else
        giveOwnBuffer(rewriter, op);
    }
  }
};
} // namespace
