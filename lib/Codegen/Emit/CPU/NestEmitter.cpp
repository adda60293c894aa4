//===- NestEmitter.cpp - The loops over a box of a stage ------------------===//
//
// No store is masked. The last vector of a run overlaps the one before it, and
// a run that is shorter than one vector takes narrower ones. With a window of 5
// and 8 lanes, a padded row of 28 has these turns:
//
//   0..7     8..15    16..23   20..27
//   border   clear    clear    border
//
//===----------------------------------------------------------------------===//

#include "Codegen/Emit/CPU/NestEmitter.h"
#include "Codegen/Emit/CPU/Jam.h"

using namespace mlir;
using namespace mlir::vox;

namespace {
class NestEmitter {
public:
  NestEmitter(IndexBuilder &b, const Job &job, kernel::VectorsAttr vectors);
  void emit();

private:
  /// A part of the run, and the interior within it, counted in units.
  struct Segment {
    Index begin, length, clearBegin, clearEnd;
    Indices uniform;
    /// A bound that has to hold for vectors to be used.
    Index fits = 0;
  };

  void emitOuterLoops(size_t depth, BodyEmitter body, int64_t slack);
  void emitRun(BodyEmitter body, int64_t slack);
  void emitPieces(const BodyEmitter &body, const Index &begin, const Index &end,
                  size_t firstGuard);
  void emitSegment(BodyEmitter body, const Index &begin, const Index &end);
  void emitLadder(const BodyEmitter &body, const Segment &segment,
                  ArrayRef<int64_t> ladder);
  void emitTurns(const BodyEmitter &body, const Segment &segment, int64_t step);
  void emitTurn(const BodyEmitter &body, const Segment &segment, int64_t step,
                const Index &start, Zone zone);
  bool shouldUnroll(size_t depth) const;
  bool mayOverrun() const;

  IndexBuilder &b;
  IndexContext &indices;
  const Job &job;
  kernel::VectorsAttr vectors;
  Run run;
  SmallVector<unsigned> outerDims;
  /// Whether turns take several positions along the last of those.
  bool isJammed = false;
  /// Turns start at multiples of this many elements. If it is all the inner
  /// dimensions of the run, then each lane always has the same channel.
  int64_t unit = 1;
  /// The units in a turn, longest first. The last is 1.
  SmallVector<int64_t> steps;
};
} // namespace

static Index getPieceLength(const Job &job, const Run &run,
                            kernel::VectorsAttr vectors) {
  return vectors.getSplit() ? run.inner : run.getLength(job);
}

NestEmitter::NestEmitter(IndexBuilder &b, const Job &job,
                         kernel::VectorsAttr vectors)
    : b(b), indices(b.indices), job(job), vectors(vectors),
      run(job, vectors.getRun()) {
  for (unsigned dim : llvm::seq<unsigned>(job.box.size.size()))
    if (job.box.size[dim] != 1 && !llvm::is_contained(run.dims, dim))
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
    steps.push_back(group / unit);
  if (steps.back() != 1)
    steps.push_back(1);
}

bool NestEmitter::shouldUnroll(size_t depth) const {
  Index count = indices.ceilDiv(run.getLength(job), vectors.getLanes());
  for (unsigned dim : ArrayRef(outerDims).drop_front(depth))
    count = count * job.box.size[dim];
  return job.nest.guards.empty() && !isJammed &&
         count.getConstant().value_or(INT64_MAX) <= vectors.getUnroll();
}

/// Whether lanes past the end of the run can be computed, to no effect.
bool NestEmitter::mayOverrun() const {
  auto isAdjacent = [&](const Index &address) {
    return run.getStep(job, address) == 1;
  };
  return !job.nest.computes && job.nest.guards.empty() &&
         job.nest.getResults().size() == 1 &&
         isAdjacent(job.getResultAddress(job.nest.getResults().front())) &&
         llvm::all_of(job.nest.accesses, [&](const Nest::Access &access) {
           return job.buffers.at(access.source).isScratch &&
                  !getElementTypeOrSelf(access.source).isIndex() &&
                  vectors.getLanes() * getElementSize(access.source) <=
                      kScratchSlack &&
                  isAdjacent(job.getAddress(access));
         });
}

void NestEmitter::emit() {
  BodyEmitter body(b, job, run);
  body.unrolls = vectors.getUnroll() > 0;
  if (vectors.getRun().empty() && vectors.getLanes() > 1)
    body.reductionWidths = vectors.getGroups();
  for (auto [dim, low] : llvm::enumerate(job.box.low))
    if (job.box.size[dim] == 1)
      body.bind(dim, low);
  emitOuterLoops(0, body, 0);
}

/// `slack` counts the elements right after these loops' that are stored later.
void NestEmitter::emitOuterLoops(size_t depth, BodyEmitter body,
                                 int64_t slack) {
  if (depth == outerDims.size())
    return emitRun(body, slack);
  if (isJammed && depth + 1 == outerDims.size())
    return emitJammedLines(b, job, run, vectors, body,
                           [&](const BodyEmitter &line) { emitRun(line, 0); });
  unsigned dim = outerDims[depth];
  const Index &low = job.box.low[dim], &size = job.box.size[dim];
  if (!shouldUnroll(depth))
    return b.emitHoistingLoop(0, size, [&](const Index &index) {
      body.bind(dim, low + index);
      emitOuterLoops(depth + 1, body, 0);
    });

  Index block = run.getLength(job);
  for (unsigned inner : ArrayRef(outerDims).drop_front(depth + 1))
    block = block * job.box.size[inner];
  const Buffer &result = job.buffers.at(job.nest.getResults().front());
  bool isDense = !result.ring && result.strides[dim] == block;
  for (int64_t i = 0, count = *size.getConstant(); i < count; ++i) {
    body.bind(dim, low + i);
    emitOuterLoops(depth + 1, body,
                   isDense ? slack + (count - 1 - i) * *block.getConstant()
                           : 0);
  }
}

void NestEmitter::emitRun(BodyEmitter body, int64_t slack) {
  if (run.dims.empty())
    return body.emitLanes(0, 1, Zone::Border, false);

  // One store that spills into what comes next beats two that overlap.
  if (std::optional<int64_t> length = run.getLength(job).getConstant()) {
    auto lanes = static_cast<int64_t>(llvm::PowerOf2Ceil(*length));
    if (lanes <= vectors.getLanes() && lanes - *length <= slack && mayOverrun())
      return body.emitLanes(0, lanes, Zone::Clear, false);
  }
  body.hoistInvariants();
  emitPieces(body, 0, job.box.size[run.dims.front()], 0);
}

/// Cuts [begin, end) of the run's outer dimension where a guard changes, so
/// that each piece of a concatenation is a plain copy.
void NestEmitter::emitPieces(const BodyEmitter &body, const Index &begin,
                             const Index &end, size_t firstGuard) {
  b.emitIf(b.areNonNegative(end - begin - 1), [&] {
    for (size_t i = firstGuard; vectors.getSplit() && i < run.bounds.size();
         ++i) {
      Operation *guard = run.bounds.begin()[i].first;
      if (!run.canSplitAt(job.nest, guard) || !body.isReachable(guard))
        continue;
      BodyEmitter inside = body;
      BodyEmitter::Interior interior = inside.findInterior(guard);
      Index from = b.clamp(interior.begin, begin, end);
      Index to = b.clamp(interior.end, from, end);
      BodyEmitter outside = inside;
      inside.assume(guard, true);
      outside.assume(guard, false);
      if (interior.begin != 0)
        emitPieces(outside, begin, from, i + 1);
      emitPieces(inside, interior.begin == 0 ? begin : from, to, i + 1);
      if (interior.end != job.box.size[run.dims.front()])
        emitPieces(outside, to, end, i + 1);
      return;
    }
    emitSegment(body, begin, end);
  });
}

void NestEmitter::emitSegment(BodyEmitter body, const Index &begin,
                              const Index &end) {
  BodyEmitter::Interior interior = body.findInterior();
  Index scale = unit == 1 ? run.inner : 1, length = (end - begin) * scale;
  Segment segment{begin * scale, length, 0, length, interior.uniform};
  if (interior.begin != 0)
    segment.clearBegin = b.max(interior.begin - begin, 0) * scale;
  if (interior.end != job.box.size[run.dims.front()])
    segment.clearEnd = (b.clamp(interior.end, begin, end) - begin) * scale;

  // No segment is shorter than `scale`.
  ArrayRef<int64_t> needed = steps;
  while (needed.size() > 1 &&
         needed[needed.size() - 2] <= indices.getInterval(scale).low)
    needed = needed.drop_back();
  if (std::optional<int64_t> known = length.getConstant())
    return emitTurns(body, segment, std::min(*known, steps.front()));
  // The last rung is scalar, and takes a run too long for cheap masks.
  if (run.hasVaryingBounds() && !run.inner.getConstant() && needed.size() > 1) {
    body.isShortRun = true;
    segment.fits = run.getLength(job) * -1 + BodyEmitter::kShortRun;
  }
  emitLadder(body, segment, needed);
}

/// Covers `segment` with the longest of `ladder` that fits. The last must.
void NestEmitter::emitLadder(const BodyEmitter &body, const Segment &segment,
                             ArrayRef<int64_t> ladder) {
  int64_t step = ladder.front();
  auto emitWithStep = [&] {
    if (step == steps.front())
      return emitTurns(body, segment, step);
    // A short row has so few turns that small code serves it best.
    BodyEmitter rolled = body;
    rolled.unrolls = body.unrolls && step > 1 && job.nest.guards.empty();
    b.emitHoistingLoop(
        0, indices.ceilDiv(segment.length, step), [&](const Index &turn) {
          emitTurn(rolled, segment, step,
                   b.getTurnStart(turn, step, segment.length), Zone::Border);
        });
  };
  if (ladder.size() == 1)
    return emitWithStep();
  b.emitIf(b.areNonNegative({segment.length - step, segment.fits}),
           emitWithStep,
           [&] { emitLadder(body, segment, ladder.drop_front()); });
}

void NestEmitter::emitTurns(const BodyEmitter &body, const Segment &segment,
                            int64_t step) {
  Index count = b.pin(indices.ceilDiv(segment.length, step));
  Index first = b.min(indices.ceilDiv(segment.clearBegin, step), count);
  Index last = b.max(indices.floorDiv(segment.clearEnd, step), first);
  Value isUniform = b.areNonNegative(segment.uniform);

  int64_t vectorsInTurn =
      llvm::divideCeilSigned(step * unit, vectors.getLanes());
  auto emitRange = [&](const Index &begin, const Index &end, Zone zone,
                       int64_t unrolledVectors) {
    auto emitOne = [&](const Index &turn) {
      emitTurn(body, segment, step,
               zone == Zone::Clear ? turn * step
                                   : b.getTurnStart(turn, step, segment.length),
               zone);
    };
    std::optional<int64_t> turns = (end - begin).getConstant();
    if (turns && *turns * vectorsInTurn <= unrolledVectors) {
      for (int64_t turn = 0; turn < *turns; ++turn)
        emitOne(begin + turn);
      return;
    }
    b.emitIf(b.areNonNegative(end - begin - 1),
             [&] { b.emitHoistingLoop(begin, end, emitOne); });
  };
  constexpr int64_t kBorderVectors = 2, kClearVectors = 4;
  // With no border at all, the turn that overlaps is as clear as the others.
  if (segment.clearBegin == 0 && segment.clearEnd == segment.length)
    return b.emitIf(
        isUniform,
        [&] {
          emitRange(0, last, Zone::Clear,
                    std::min(kClearVectors, vectors.getUnroll()));
          if (!segment.length.isMultipleOf(step))
            b.emitIf(b.areNonNegative(count - last - 1), [&] {
              emitTurn(body, segment, step, segment.length - step, Zone::Clear);
            });
        },
        [&] { emitRange(0, count, Zone::Border, 0); });
  // Where a border's place is known, so are its masks.
  if (first.getConstant() && (count - last).getConstant()) {
    int64_t border = std::min(kBorderVectors, vectors.getUnroll());
    return b.emitIf(
        isUniform,
        [&] {
          emitRange(0, first, Zone::Border, border);
          emitRange(first, last, Zone::Clear,
                    std::min(kClearVectors, vectors.getUnroll()));
          emitRange(last, count, Zone::Border, border);
        },
        [&] { emitRange(0, count, Zone::Border, 0); });
  }
  // Otherwise one loop takes both borders, which keeps the code small.
  Index clear = b.select(isUniform, last - first, 0);
  emitRange(first, first + clear, Zone::Clear, 0);
  b.emitIf(b.areNonNegative(count - clear - 1), [&] {
    b.emitHoistingLoop(0, count - clear, [&](const Index &i) {
      Index turn = b.pin(i + b.select(b.areNonNegative(i - first), clear, 0));
      indices.assumeAtLeast(turn, 0);
      emitTurn(body, segment, step, b.getTurnStart(turn, step, segment.length),
               Zone::Border);
    });
  });
}

void NestEmitter::emitTurn(const BodyEmitter &body, const Segment &segment,
                           int64_t step, const Index &start, Zone zone) {
  int64_t count = step * unit;
  int64_t lanes = std::min(
      vectors.getLanes(),
      static_cast<int64_t>(llvm::bit_floor(static_cast<uint64_t>(count))));
  // A cache line that is only partly streamed is very slow to write.
  Index bytes = ::getPieceLength(job, run, vectors) *
                getElementSize(job.nest.getResults().front());
  bool mayStream = lanes == vectors.getLanes() && count % lanes == 0 &&
                   (bytes.isMultipleOf(kCacheLine) ||
                    bytes.getConstant().value_or(kLongPiece) >= kLongPiece);
  for (int64_t done = 0; done < count; done += lanes) {
    BodyEmitter part = body;
    part.earlierLanes = done;
    part.emitLanes((segment.begin + start) * unit +
                       std::min(done, count - lanes),
                   lanes, zone, mayStream);
  }
}

/// A dimension of size 1 has no variable, whatever its box says.
static Job dropUnitDims(Job job) {
  for (auto [dim, size] : llvm::zip_equal(job.nest.dims, job.box.size))
    if (!dim.index.getAtom())
      size = 1;
  return job;
}

static void emitVersions(IndexBuilder &b, const Job &job,
                         ArrayRef<kernel::VectorsAttr> versions) {
  auto scalar = kernel::VectorsAttr::get(b.getContext(), /*when=*/0, /*run=*/{},
                                         /*lanes=*/1, /*groups=*/1,
                                         /*split=*/false, /*unroll=*/0,
                                         /*jam=*/0, /*across=*/0);
  kernel::VectorsAttr vectors = versions.empty() ? scalar : versions.front();
  int64_t size = vectors.getWhen();
  if (size == 0)
    return NestEmitter(b, job, vectors).emit();
  Index excess = job.nest.dims.back().extent - size;
  b.emitIf(
      b.areNonNegative({excess, excess * -1}),
      [&] { NestEmitter(b, job.specialize(size), vectors).emit(); },
      [&] { emitVersions(b, job, versions.drop_front()); });
}

void vox::emitNest(IndexBuilder &b, const Job &job,
                   ArrayRef<kernel::VectorsAttr> versions) {
  Indices lasts = llvm::map_to_vector<0>(
      job.box.size, [](const Index &size) { return size - 1; });
  b.emitIf(b.areNonNegative(lasts),
           [&] { emitVersions(b, dropUnitDims(job), versions); });
}

Index vox::getPieceLength(const Job &job,
                          ArrayRef<kernel::VectorsAttr> versions) {
  if (versions.empty())
    return 1;
  Job reduced = dropUnitDims(job);
  return ::getPieceLength(reduced, Run(reduced, versions.back().getRun()),
                          versions.back());
}
