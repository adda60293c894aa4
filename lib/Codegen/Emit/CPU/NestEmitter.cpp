//===- NestEmitter.cpp - The loops over a box of a stage ------------------===//

#include "Codegen/Emit/CPU/NestEmitter.h"
#include "Codegen/Emit/CPU/UnrollAndJam.h"

using namespace mlir;
using namespace mlir::vox;

namespace {
class NestEmitter {
public:
  NestEmitter(IndexBuilder &ib, const BoxedStage &stage,
              kernel::VectorsAttr vectors);
  void emit();

private:
  /// A part of the run, and the interior within it, counted in units.
  struct Segment {
    Index begin, length, interiorBegin, interiorEnd;
    Indices uniform;
    /// A bound that has to hold for vectors to be used.
    Index fits = 0;
  };

  void emitOuterLoops(size_t depth, BodyEmitter body, int64_t storedLater);
  void emitRun(BodyEmitter body, int64_t storedLater);
  void emitPieces(const BodyEmitter &body, const Index &begin, const Index &end,
                  size_t firstGuard);
  void emitSegment(BodyEmitter body, const Index &begin, const Index &end);
  void emitLongestFitting(const BodyEmitter &body, const Segment &segment,
                          ArrayRef<int64_t> candidates);
  void emitIterations(const BodyEmitter &body, const Segment &segment,
                      int64_t stride);
  void emitIteration(const BodyEmitter &body, const Segment &segment,
                     int64_t stride, const Index &start,
                     KnownBounds knownBounds);
  bool shouldUnroll(size_t depth) const;
  bool mayOverrun() const;

  IndexBuilder &ib;
  IndexContext &indices;
  const BoxedStage &stage;
  kernel::VectorsAttr vectors;
  VectorRun run;
  SmallVector<unsigned> outerDims;
  /// Whether iterations take several positions along the last of those.
  bool isJammed = false;
  /// Iterations start at multiples of this many elements. If it is all the
  /// inner dimensions of the run, then each lane always has the same channel.
  int64_t unit = 1;
  /// The units in an iteration, longest first. The last is 1.
  SmallVector<int64_t> strides;
};
} // namespace

static Index getPieceLength(const BoxedStage &stage, const VectorRun &run,
                            kernel::VectorsAttr vectors) {
  return vectors.getSplit() ? run.inner : run.getLength(stage);
}

NestEmitter::NestEmitter(IndexBuilder &ib, const BoxedStage &stage,
                         kernel::VectorsAttr vectors)
    : ib(ib), indices(ib.indices), stage(stage), vectors(vectors),
      run(stage, vectors.getRun()) {
  for (unsigned dim : llvm::seq<unsigned>(stage.box.size.size()))
    if (stage.box.size[dim] != 1 && !llvm::is_contained(run.dims, dim))
      outerDims.push_back(dim);
  if (unsigned *across = llvm::find(outerDims, vectors.getAcross());
      vectors.getJam() > 1 && across != outerDims.end() && !run.dims.empty()) {
    std::rotate(across, across + 1, outerDims.end());
    isJammed = true;
  }
  int64_t period = run.inner.getConstant().value_or(0);
  if (period > 0 && llvm::all_of(vectors.getGroups(), [&](int64_t group) {
        return group % period == 0;
      }))
    unit = period;
  for (int64_t group : vectors.getGroups())
    strides.push_back(group / unit);
  if (strides.back() != 1)
    strides.push_back(1);
}

/// Whether the loops from `depth` on have so few vectors that they are best
/// written out.
bool NestEmitter::shouldUnroll(size_t depth) const {
  Index count = indices.ceilDiv(run.getLength(stage), vectors.getLanes());
  for (unsigned dim : ArrayRef(outerDims).drop_front(depth))
    count = count * stage.box.size[dim];
  return stage.nest.guards.empty() && !isJammed &&
         count.getConstant().value_or(INT64_MAX) <= vectors.getUnroll();
}

/// Whether lanes past the end of the run can be computed, to no effect.
bool NestEmitter::mayOverrun() const {
  auto isAdjacent = [&](const Index &address) {
    return run.getSlope(stage, address) == 1;
  };
  return !stage.nest.computes && stage.nest.guards.empty() &&
         stage.nest.getResults().size() == 1 &&
         isAdjacent(stage.getResultAddress(stage.nest.getResults().front())) &&
         llvm::all_of(stage.nest.accesses, [&](const Nest::Access &access) {
           return stage.buffers.at(access.source).isScratch &&
                  !getElementTypeOrSelf(access.source).isIndex() &&
                  vectors.getLanes() * getElementSize(access.source) <=
                      kScratchPadding &&
                  isAdjacent(stage.getAddress(access));
         });
}

void NestEmitter::emit() {
  BodyEmitter body(ib, stage, run);
  body.unrolls = vectors.getUnroll() > 0;
  if (vectors.getRun().empty() && vectors.getLanes() > 1)
    body.reductionWidths = vectors.getGroups();
  for (auto [dim, low] : llvm::enumerate(stage.box.low))
    if (stage.box.size[dim] == 1)
      body.bind(dim, low);
  emitOuterLoops(0, body, 0);
}

/// `storedLater` counts the elements right after these loops' that will be
/// stored afterward, and so may be overwritten now.
void NestEmitter::emitOuterLoops(size_t depth, BodyEmitter body,
                                 int64_t storedLater) {
  if (depth == outerDims.size())
    return emitRun(body, storedLater);
  if (isJammed && depth + 1 == outerDims.size())
    return emitJammedRuns(ib, stage, run, vectors, body,
                          [&](const BodyEmitter &one) { emitRun(one, 0); });
  unsigned dim = outerDims[depth];
  const Index &low = stage.box.low[dim], &size = stage.box.size[dim];
  if (!shouldUnroll(depth))
    return ib.emitHoistingLoop(0, size, [&](const Index &index) {
      body.bind(dim, low + index);
      emitOuterLoops(depth + 1, body, 0);
    });

  Index block = run.getLength(stage);
  for (unsigned inner : ArrayRef(outerDims).drop_front(depth + 1))
    block = block * stage.box.size[inner];
  const Buffer &result = stage.buffers.at(stage.nest.getResults().front());
  bool isDense = !result.ring && result.strides[dim] == block;
  for (int64_t i = 0, count = *size.getConstant(); i < count; ++i) {
    body.bind(dim, low + i);
    emitOuterLoops(
        depth + 1, body,
        isDense ? storedLater + (count - 1 - i) * *block.getConstant() : 0);
  }
}

void NestEmitter::emitRun(BodyEmitter body, int64_t storedLater) {
  if (run.dims.empty())
    return body.emitLanes(0, 1, KnownBounds::None, false);

  // One store that spills into what comes next beats two that overlap.
  if (std::optional<int64_t> length = run.getLength(stage).getConstant()) {
    auto lanes = static_cast<int64_t>(llvm::PowerOf2Ceil(*length));
    if (lanes <= vectors.getLanes() && lanes - *length <= storedLater &&
        mayOverrun())
      return body.emitLanes(0, lanes, KnownBounds::All, false);
  }
  body.hoistInvariants();
  emitPieces(body, 0, stage.box.size[run.dims.front()], 0);
}

/// Cuts [begin, end) of the run's outer dimension where a guard changes, so
/// that each piece of a concatenation is a plain copy.
void NestEmitter::emitPieces(const BodyEmitter &body, const Index &begin,
                             const Index &end, size_t firstGuard) {
  ib.emitIf(ib.areNonNegative(end - begin - 1), [&] {
    for (size_t i = firstGuard; vectors.getSplit() && i < run.bounds.size();
         ++i) {
      Operation *guard = run.bounds.begin()[i].first;
      if (!run.canSplitAt(stage.nest, guard) || !body.isReachable(guard))
        continue;
      BodyEmitter inside = body;
      BodyEmitter::Interior interior = inside.findInterior(guard);
      Index from = ib.clamp(interior.begin, begin, end);
      Index to = ib.clamp(interior.end, from, end);
      BodyEmitter outside = inside;
      inside.assume(guard, true);
      outside.assume(guard, false);
      if (interior.begin != 0)
        emitPieces(outside, begin, from, i + 1);
      emitPieces(inside, interior.begin == 0 ? begin : from, to, i + 1);
      if (interior.end != stage.box.size[run.dims.front()])
        emitPieces(outside, to, end, i + 1);
      return;
    }
    emitSegment(body, begin, end);
  });
}

/// Emits [begin, end) of the run's outermost dimension, with the widest vectors
/// that fit.
void NestEmitter::emitSegment(BodyEmitter body, const Index &begin,
                              const Index &end) {
  BodyEmitter::Interior interior = body.findInterior();
  Index scale = unit == 1 ? run.inner : 1, length = (end - begin) * scale;
  Segment segment{begin * scale, length, 0, length, interior.uniform};
  if (interior.begin != 0)
    segment.interiorBegin = ib.max(interior.begin - begin, 0) * scale;
  if (interior.end != stage.box.size[run.dims.front()])
    segment.interiorEnd = (ib.clamp(interior.end, begin, end) - begin) * scale;

  // No segment is shorter than `scale`.
  ArrayRef<int64_t> needed = strides;
  while (needed.size() > 1 &&
         needed[needed.size() - 2] <= indices.getInterval(scale).low)
    needed = needed.drop_back();
  if (std::optional<int64_t> known = length.getConstant())
    return emitIterations(body, segment, std::min(*known, strides.front()));
  // Masks are cheap only in 32 bits. A longer run falls to the scalar stride.
  if (run.hasVaryingBounds() && !run.inner.getConstant() && needed.size() > 1) {
    body.isShortRun = true;
    segment.fits = run.getLength(stage) * -1 + BodyEmitter::kShortRun;
  }
  emitLongestFitting(body, segment, needed);
}

/// Covers `segment` with the longest stride among `candidates` that fits into
/// it, which is tested at run time. The last candidate must fit.
void NestEmitter::emitLongestFitting(const BodyEmitter &body,
                                     const Segment &segment,
                                     ArrayRef<int64_t> candidates) {
  int64_t stride = candidates.front();
  auto emitWithStride = [&] {
    if (stride == strides.front())
      return emitIterations(body, segment, stride);
    // A short row has so few iterations that small code serves it best.
    BodyEmitter rolled = body;
    rolled.unrolls = body.unrolls && stride > 1 && stage.nest.guards.empty();
    ib.emitHoistingLoop(
        0, indices.ceilDiv(segment.length, stride),
        [&](const Index &iteration) {
          emitIteration(rolled, segment, stride,
                        ib.getIterationStart(iteration, stride, segment.length),
                        KnownBounds::None);
        });
  };
  if (candidates.size() == 1)
    return emitWithStride();
  ib.emitIf(ib.areNonNegative({segment.length - stride, segment.fits}),
            emitWithStride, [&] {
              emitLongestFitting(body, segment, candidates.drop_front());
            });
}

/// Covers `segment` with iterations of `stride` units, which must fit into it.
/// Those from `first` up to `last` lie wholly in the interior, and need no
/// masks as long as the uniform bounds hold. The others are borders.
void NestEmitter::emitIterations(const BodyEmitter &body,
                                 const Segment &segment, int64_t stride) {
  Index count = ib.materialize(indices.ceilDiv(segment.length, stride));
  Index first = ib.min(indices.ceilDiv(segment.interiorBegin, stride), count);
  Index last = ib.max(indices.floorDiv(segment.interiorEnd, stride), first);
  Value isUniform = ib.areNonNegative(segment.uniform);

  int64_t vectorsPerIteration =
      llvm::divideCeilSigned(stride * unit, vectors.getLanes());
  auto emitRange = [&](const Index &begin, const Index &end,
                       KnownBounds knownBounds, int64_t unrolledVectors) {
    auto emitOne = [&](const Index &iteration) {
      emitIteration(
          body, segment, stride,
          knownBounds == KnownBounds::All
              ? iteration * stride
              : ib.getIterationStart(iteration, stride, segment.length),
          knownBounds);
    };
    std::optional<int64_t> tripCount = (end - begin).getConstant();
    if (tripCount && *tripCount * vectorsPerIteration <= unrolledVectors) {
      for (int64_t iteration = 0; iteration < *tripCount; ++iteration)
        emitOne(begin + iteration);
      return;
    }
    ib.emitIf(ib.areNonNegative(end - begin - 1),
              [&] { ib.emitHoistingLoop(begin, end, emitOne); });
  };
  constexpr int64_t kBorderVectors = 2, kInteriorVectors = 4;
  // With no border at all, the iteration that overlaps needs no more tests than
  // the others.
  if (segment.interiorBegin == 0 && segment.interiorEnd == segment.length)
    return ib.emitIf(
        isUniform,
        [&] {
          emitRange(0, last, KnownBounds::All,
                    std::min(kInteriorVectors, vectors.getUnroll()));
          if (!segment.length.isMultipleOf(stride))
            ib.emitIf(ib.areNonNegative(count - last - 1), [&] {
              emitIteration(body, segment, stride, segment.length - stride,
                            KnownBounds::All);
            });
        },
        [&] { emitRange(0, count, KnownBounds::None, 0); });
  // Where a border's place is known, so are its masks.
  if (first.getConstant() && (count - last).getConstant()) {
    int64_t border = std::min(kBorderVectors, vectors.getUnroll());
    return ib.emitIf(
        isUniform,
        [&] {
          emitRange(0, first, KnownBounds::None, border);
          emitRange(first, last, KnownBounds::All,
                    std::min(kInteriorVectors, vectors.getUnroll()));
          emitRange(last, count, KnownBounds::None, border);
        },
        [&] { emitRange(0, count, KnownBounds::None, 0); });
  }
  // Otherwise one loop takes both borders, which keeps the code small.
  Index inner = ib.select(isUniform, last - first, 0);
  emitRange(first, first + inner, KnownBounds::All, 0);
  ib.emitIf(ib.areNonNegative(count - inner - 1), [&] {
    ib.emitHoistingLoop(0, count - inner, [&](const Index &i) {
      Index iteration =
          ib.materialize(i + ib.select(ib.areNonNegative(i - first), inner, 0));
      indices.assumeAtLeast(iteration, 0);
      emitIteration(body, segment, stride,
                    ib.getIterationStart(iteration, stride, segment.length),
                    KnownBounds::None);
    });
  });
}

/// Emits `stride` units from `start` on, as one or more vectors.
void NestEmitter::emitIteration(const BodyEmitter &body, const Segment &segment,
                                int64_t stride, const Index &start,
                                KnownBounds knownBounds) {
  int64_t count = stride * unit;
  int64_t lanes = std::min(vectors.getLanes(), floorToPowerOf2(count));
  // A cache line that is only partly streamed is very slow to write.
  Index bytes = ::getPieceLength(stage, run, vectors) *
                getElementSize(stage.nest.getResults().front());
  bool mayStream = lanes == vectors.getLanes() && count % lanes == 0 &&
                   (bytes.isMultipleOf(kCacheLine) ||
                    bytes.getConstant().value_or(kLongPiece) >= kLongPiece);
  for (int64_t done = 0; done < count; done += lanes) {
    BodyEmitter part = body;
    part.earlierLanes = done;
    part.emitLanes((segment.begin + start) * unit +
                       std::min(done, count - lanes),
                   lanes, knownBounds, mayStream);
  }
}

/// A dimension of size 1 has no variable, whatever its box says.
static BoxedStage dropUnitDims(BoxedStage stage) {
  for (auto [dim, size] : llvm::zip_equal(stage.nest.dims, stage.box.size))
    if (!dim.index.getAtom())
      size = 1;
  return stage;
}

static void emitVersions(IndexBuilder &ib, const BoxedStage &stage,
                         ArrayRef<kernel::VectorsAttr> versions) {
  auto scalar =
      kernel::VectorsAttr::get(ib.getContext(), /*when=*/0, /*run=*/{},
                               /*lanes=*/1, /*groups=*/1,
                               /*split=*/false, /*unroll=*/0,
                               /*jam=*/0, /*across=*/0);
  kernel::VectorsAttr vectors = versions.empty() ? scalar : versions.front();
  int64_t size = vectors.getWhen();
  if (size == 0)
    return NestEmitter(ib, stage, vectors).emit();
  Index excess = stage.nest.dims.back().extent - size;
  ib.emitIf(
      ib.areNonNegative({excess, excess * -1}),
      [&] { NestEmitter(ib, stage.specialize(size), vectors).emit(); },
      [&] { emitVersions(ib, stage, versions.drop_front()); });
}

void vox::emitNest(IndexBuilder &ib, const BoxedStage &stage,
                   ArrayRef<kernel::VectorsAttr> versions) {
  ib.emitIf(ib.arePositive(stage.box.size),
            [&] { emitVersions(ib, dropUnitDims(stage), versions); });
}

Index vox::getPieceLength(const BoxedStage &stage,
                          ArrayRef<kernel::VectorsAttr> versions) {
  if (versions.empty())
    return 1;
  BoxedStage reduced = dropUnitDims(stage);
  return ::getPieceLength(reduced, VectorRun(reduced, versions.back().getRun()),
                          versions.back());
}
