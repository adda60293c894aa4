//===- NestEmitter.cpp - The loops of a nest ------------------------------===//
//
// No vector is masked. The last vector of a run overlaps the one before it, and
// a run that is shorter than one vector takes narrower ones.
//
//===----------------------------------------------------------------------===//

#include "Codegen/CPU/NestEmitter.h"
#include "Codegen/Common/BodyEmitter.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

#include <numeric>

using namespace mlir;
using namespace mlir::vox;

/// The most instructions that unrolling may spend on one block of elements.
static constexpr double kMaxUnrolledCost = 64;

namespace {
class NestEmitter {
public:
  NestEmitter(IndexBuilder &b, const Job &job, ArrayRef<unsigned> order)
      : b(b), indices(b.indices), job(job), run(Run::choose(job, order)),
        outerDims(order.drop_back(run.dims.size())) {}

  void emit();
  Index getPieceBytes() const {
    return (run.hasVaryingBounds ? run.inner : getRunLength()) *
           getElementSize(job.nest.getResult());
  }

private:
  void emitOuterLoops(size_t depth, BodyEmitter body, int64_t slack);
  void emitRun(BodyEmitter &body, int64_t slack);
  void emitSegment(const BodyEmitter &body, const Index &begin,
                   const Index &end, Zone zone);
  void emitSteps(const BodyEmitter &body, const Index &begin, const Index &end,
                 ArrayRef<int64_t> steps, int64_t unit, Zone zone);
  void emitGroup(const BodyEmitter &body, const Index &offset, int64_t count,
                 int64_t lanes, Zone zone);
  void emitLoop(const Index &begin, const Index &end, int64_t step,
                function_ref<void(const Index &)> body);

  Index getRunLength() const {
    return run.dims.empty() ? 1 : job.box.size[run.dims.front()] * run.inner;
  }
  bool shouldUnroll(size_t depth) const;
  bool mayOverrun() const;
  SmallVector<int64_t> getSteps() const;

  IndexBuilder &b;
  IndexContext &indices;
  const Job &job;
  Run run;
  ArrayRef<unsigned> outerDims;
};
} // namespace

/// Emits a loop, and hoists the loads and the arithmetic that it repeats. That
/// is safe because the loop runs at least once, and writes nothing that it
/// reads.
void NestEmitter::emitLoop(const Index &begin, const Index &end, int64_t step,
                           function_ref<void(const Index &)> body) {
  Block *block = b.getInsertionBlock();
  Operation *loop = nullptr;
  b.emitLoop(begin, end, step, [&](const Index &index) {
    if (b.getInsertionBlock() != block)
      loop = b.getInsertionBlock()->getParentOp();
    body(index);
  });
  if (!loop)
    return;
  moveLoopInvariantCode(
      &loop->getRegion(0),
      [](Value value, Region *region) {
        return !region->isAncestor(value.getParentRegion());
      },
      [](Operation *op, Region *) {
        return isa<memref::LoadOp, vector::LoadOp>(op) ||
               (op->getNumRegions() == 0 && isMemoryEffectFree(op));
      },
      [&](Operation *op, Region *) { op->moveBefore(loop); });
}

bool NestEmitter::shouldUnroll(size_t depth) const {
  Index runs = 1;
  for (unsigned dim : outerDims.drop_front(depth))
    runs = runs * job.box.size[dim];
  Index vectors = runs * indices.ceilDiv(getRunLength(), run.lanes);
  return job.effort != Effort::Least && vectors.getConstant() &&
         job.nest.guards.empty() &&
         indices.estimate(vectors) * (job.nest.getCost() + 1) <=
             kMaxUnrolledCost;
}

/// Whether lanes past the end of the run can be computed, to no effect.
bool NestEmitter::mayOverrun() const {
  return !run.isPeriodic && !job.nest.computes && job.nest.guards.empty() &&
         llvm::all_of(job.nest.accesses, [&](const Nest::Access &access) {
           return job.buffers.at(access.source).isStage &&
                  run.getStep(job, job.getAddress(access)) == 1;
         });
}

void NestEmitter::emit() {
  BodyEmitter body(b, job, run);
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
  unsigned dim = outerDims[depth];
  const Index &low = job.box.low[dim], &size = job.box.size[dim];
  if (!shouldUnroll(depth))
    return emitLoop(0, size, 1, [&](const Index &index) {
      body.bind(dim, low + index);
      emitOuterLoops(depth + 1, body, 0);
    });

  Index block = getRunLength();
  for (unsigned inner : outerDims.drop_front(depth + 1))
    block = block * job.box.size[inner];
  const Buffer &result = job.getResultBuffer();
  bool isDense = !result.ring && result.strides[dim] == block;
  for (int64_t i = 0, count = *size.getConstant(); i < count; ++i) {
    body.bind(dim, low + i);
    emitOuterLoops(depth + 1, body,
                   isDense ? slack + (count - 1 - i) * *block.getConstant()
                           : 0);
  }
}

void NestEmitter::emitRun(BodyEmitter &body, int64_t slack) {
  if (run.dims.empty())
    return body.emitLanes(0, 1, Zone::Border, false);

  // One store that spills into what comes next beats two that overlap.
  if (std::optional<int64_t> length = getRunLength().getConstant()) {
    auto lanes = static_cast<int64_t>(llvm::PowerOf2Ceil(*length));
    if (lanes <= run.lanes && lanes - *length <= slack && mayOverrun())
      return body.emitLanes(0, lanes, Zone::Clear, false);
  }

  const Index &size = job.box.size[run.dims.front()];
  BodyEmitter::Interior interior = body.findInterior();
  const Index &begin = interior.begin, &end = interior.end;

  emitSegment(body, 0, begin, Zone::Border);
  b.emitIf(
      b.areNonNegative(interior.uniform),
      [&] { emitSegment(body, begin, end, Zone::Clear); },
      [&] { emitSegment(body, begin, end, Zone::Interior); });
  emitSegment(body, end, size, Zone::Border);
}

/// The steps to try, longest first: in elements, or in periods.
SmallVector<int64_t> NestEmitter::getSteps() const {
  int64_t step = run.lanes;
  if (run.isPeriodic) {
    // The fewest periods that nearly fill a few vectors.
    int64_t period = *run.inner.getConstant();
    step = run.lanes / std::gcd(run.lanes, period);
    for (int64_t vectors = 2; step * period > 4 * run.lanes; ++vectors)
      if (int64_t periods = vectors * run.lanes / period;
          5 * periods * period >= 4 * vectors * run.lanes) {
        step = periods;
        break;
      }
  }
  SmallVector<int64_t> steps;
  for (; step > 1; step /= job.effort == Effort::Full ? 4 : step)
    steps.push_back(step);
  steps.push_back(1);
  return steps;
}

/// `begin` and `end` count steps of the run's outermost dimension.
void NestEmitter::emitSegment(const BodyEmitter &body, const Index &begin,
                              const Index &end, Zone zone) {
  b.emitIf(b.areNonNegative(end - begin - 1), [&] {
    if (zone == Zone::Border &&
        (!run.borderGuard || job.effort != Effort::Full))
      return emitLoop(begin * run.inner, end * run.inner, 1,
                      [&](const Index &i) {
                        BodyEmitter(body).emitLanes(i, 1, zone, false);
                      });
    SmallVector<int64_t> steps = getSteps();
    if (run.isPeriodic)
      return emitSteps(body, begin, end, steps, *run.inner.getConstant(), zone);
    // No segment is shorter than `inner`.
    int64_t least = indices.getInterval(run.inner).low;
    while (steps.size() > 1 && steps[steps.size() - 2] <= least)
      steps.pop_back();
    emitSteps(body, begin * run.inner, end * run.inner, steps, 1, zone);
  });
}

/// Covers [begin, end), in units of `unit` elements, with the longest of
/// `steps` that fits. The last of them must.
void NestEmitter::emitSteps(const BodyEmitter &body, const Index &begin,
                            const Index &end, ArrayRef<int64_t> steps,
                            int64_t unit, Zone zone) {
  Index length = end - begin;
  int64_t step = steps.front();
  if (std::optional<int64_t> known = length.getConstant()) {
    double vectors =
        indices.estimate(indices.ceilDiv(length * unit, run.lanes));
    if (*known <= step ||
        (vectors <= 4 && vectors * job.nest.getCost() <= kMaxUnrolledCost))
      return emitGroup(body, begin * unit, *known * unit, run.lanes, zone);
  }
  auto emitWithStep = [&] {
    emitLoop(0, length, step, [&](const Index &index) {
      Index start =
          length.isMultipleOf(step) ? index : b.min(index, length - step);
      emitGroup(body, (begin + start) * unit, step * unit, run.lanes, zone);
    });
  };
  if (steps.size() == 1)
    return emitWithStep();
  b.emitIf(b.areNonNegative(length - step), emitWithStep, [&] {
    emitSteps(body, begin, end, steps.drop_front(), unit, zone);
  });
}

/// Covers `count` elements from `offset` with vectors of up to `lanes`.
void NestEmitter::emitGroup(const BodyEmitter &body, const Index &offset,
                            int64_t count, int64_t lanes, Zone zone) {
  lanes = std::min(lanes, static_cast<int64_t>(
                              llvm::bit_floor(static_cast<uint64_t>(count))));
  // A cache line that is only partly streamed is very slow to write.
  Index bytes = getPieceBytes();
  bool mayStream = lanes == run.lanes && count % lanes == 0 &&
                   (bytes.isMultipleOf(kCacheLine) || !bytes.getConstant() ||
                    *bytes.getConstant() >= 4096);
  for (int64_t done = 0; done < count; done += lanes)
    BodyEmitter(body).emitLanes(offset + std::min(done, count - lanes), lanes,
                                zone, mayStream);
}

/// Calls `use` with an emitter that has loops only where `job` needs them.
static void withEmitter(IndexBuilder &b, const Job &job,
                        ArrayRef<unsigned> order,
                        function_ref<void(NestEmitter &)> use) {
  // A dimension of size 1 has no variable, whatever its box says.
  Box box = job.box;
  for (auto [dim, size] : llvm::zip_equal(job.nest.dims, box.size))
    if (!dim.index.getAtom())
      size = 1;
  auto loops = llvm::filter_to_vector(
      order, [&](unsigned dim) { return box.size[dim] != 1; });
  Job reduced{job.nest, box, job.buffers, job.machine, job.effort};
  NestEmitter emitter(b, reduced, loops);
  use(emitter);
}

void vox::emitNest(IndexBuilder &b, const Job &job, ArrayRef<unsigned> order) {
  Indices lasts = llvm::map_to_vector<0>(
      job.box.size, [](const Index &size) { return size - 1; });
  b.emitIf(b.areNonNegative(lasts), [&] {
    withEmitter(b, job, order, [](NestEmitter &emitter) { emitter.emit(); });
  });
}

Index vox::getPieceBytes(IndexBuilder &b, const Job &job,
                         ArrayRef<unsigned> order) {
  Index bytes;
  withEmitter(b, job, order,
              [&](NestEmitter &emitter) { bytes = emitter.getPieceBytes(); });
  return bytes;
}
