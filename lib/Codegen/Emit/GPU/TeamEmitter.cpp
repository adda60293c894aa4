//===- TeamEmitter.cpp - A box of a nest, shared among threads ------------===//

#include "Codegen/Emit/GPU/TeamEmitter.h"
#include "Codegen/Schedule/Machine.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::vox;

TeamEmitter::TeamEmitter(IndexBuilder &b, const Job &job,
                         kernel::PlaceAttr place, bool isWhole, Interval range,
                         bool isScalar)
    : b(b), indices(b.indices), job(job), isWhole(isWhole), range(range) {
  for (auto [dim, size] : llvm::enumerate(job.box.size))
    if (size != 1 && job.nest.dims[dim].index.getAtom())
      order.push_back(dim);
  if (place.getVectors().empty() || place.getVectors().back().getWhen() != 0)
    return;
  kernel::VectorsAttr vectors = place.getVectors().back();
  if (vectors.getRun().empty() &&
      vectors.getGroups().front() == vectors.getLanes() * Gpu::kWarpThreads)
    warpLanes = job.nest.guards.empty() ? vectors.getLanes() : 1;
  if (isScalar || warpLanes != 0)
    return;
  // Items are numbered through the box, so a run is its last dimensions.
  size_t count = std::min(vectors.getRun().size(), order.size());
  run = Run(job, llvm::to_vector_of<int64_t>(ArrayRef(order).take_back(count)));
  group = vectors.getLanes() > 1 ? vectors.getGroups().front() : 1;
  if (int64_t inner = run.inner.getConstant().value_or(0);
      inner > 0 && group % inner == 0 && !run.isLinear(job))
    period = inner;
  Run all(job, llvm::to_vector_of<int64_t>(order));
  if (run.findScalarOp(job.nest, job.nest.getBody()) ||
      (run.dims.empty() && !(isWhole && all.hasAdjacentResults(job))))
    group = 1;
  if (group == 1)
    run = Run();
}

Index TeamEmitter::getLength(ArrayRef<unsigned> dims) const {
  return product(llvm::map_to_vector<0>(
      dims, [&](unsigned d) { return job.box.size[d]; }));
}

/// In a tile, each run has its own items. They start where its source is
/// aligned, which takes one more.
Index TeamEmitter::countItems() const {
  if (isWhole || run.dims.empty())
    return indices.ceilDiv(getLength(order), group);
  return getLength(ArrayRef(order).drop_back(run.dims.size())) *
         (indices.ceilDiv(getLength(run.dims), group) + run.hasVaryingBounds());
}

Index TeamEmitter::countThreads() const {
  return countItems() * (warpLanes == 0 ? 1 : Gpu::kWarpThreads);
}

Indices TeamEmitter::bind(BodyEmitter &body, const Index &linear,
                          ArrayRef<unsigned> dims) {
  Indices position = job.box.low, bounds;
  Index rest = linear;
  for (unsigned dim : llvm::reverse(dims)) {
    const Index &size = job.box.size[dim];
    Index outer = dim == dims.front() ? 0 : pin(indices.floorDiv(rest, size));
    position[dim] =
        position[dim] +
        b.pin(rest - outer * size,
              {0, std::min(range.high, indices.getInterval(size - 1).high)});
    rest = outer;
  }
  for (auto [dim, index, variable] : llvm::enumerate(position, job.nest.dims)) {
    if (llvm::is_contained(order, dim) && !llvm::is_contained(dims, dim))
      continue;
    body.bind(dim, index);
    if (!variable.index.getAtom())
      bounds.append({index * -1, index + job.box.size[dim] - 1});
    else if (!isWhole)
      bounds.append({index, variable.extent - 1 - index});
  }
  return bounds;
}

/// `begin` and `end` count all elements of the box.
void TeamEmitter::emitElements(const Index &begin, const Index &end) {
  auto emitOne = [&](const Index &linear) {
    BodyEmitter body(b, job, scalar);
    if (warpLanes != 0) {
      body.reductionWidths = warpLanes;
      body.placeInWarp = placeInWarp;
    }
    b.emitIf(b.areNonNegative(bind(body, linear, order)),
             [&] { body.emitLanes(0, 1, Zone::Border, false); });
  };
  if (end == begin + 1)
    return emitOne(begin);
  emitShare(b, {begin, 1}, end, range, emitOne);
}

/// Computes the elements one by one, and stores them at once.
void TeamEmitter::emitPacked(const Index &first) {
  SmallVector<SmallVector<Value>> lanes(job.nest.getResults().size());
  for (int64_t i : llvm::seq(group)) {
    BodyEmitter body(b, job, scalar);
    bind(body, pin(first + i), order);
    for (auto [elements, element] :
         llvm::zip_equal(lanes, body.computeLanes(0, 1, Zone::Border)))
      elements.push_back(element);
  }
  for (auto [result, elements] :
       llvm::zip_equal(job.nest.getResults(), lanes)) {
    const Buffer &buffer = job.buffers.at(result);
    auto type = VectorType::get(group, elements.front().getType());
    storeLanes(b, buffer, buffer.offset + first,
               vector::FromElementsOp::create(b, type, elements), false);
  }
}

void TeamEmitter::emitItem(const Index &item) {
  Index total = getLength(order), first = item * group;
  if (group == 1)
    return emitElements(item, item + 1);
  auto emitWholeItem = [&] {
    emitElements(first, b.min(first + group, total));
  };
  if (run.dims.empty())
    return b.emitIf(
        b.areNonNegative(total.isMultipleOf(group) ? 0 : total - first - group),
        [&] { emitPacked(first); }, emitWholeItem);

  // Find the item's run, and its place there in periods.
  ArrayRef<unsigned> outerDims = ArrayRef(order).drop_back(run.dims.size());
  Index length = getLength(run.dims), runs = getLength(outerDims);
  Index linear = isWhole ? pin(item * (group / period)) : item;
  Index perRun = pin(indices.floorDiv(isWhole ? length : countItems(),
                                      isWhole ? Index(period) : runs));
  indices.assumeAtLeast(perRun, 1);
  Index row = pin(indices.floorDiv(linear, perRun));
  Index offset = pin(linear - row * perRun) * (isWhole ? period : group);

  BodyEmitter body(b, job, run);
  Indices inside = bind(body, row, outerDims);
  b.emitIf(b.areNonNegative(inside), [&] {
    BodyEmitter::Interior interior = body.findInterior();
    if (!isWhole && run.hasVaryingBounds())
      offset = offset -
               b.pin(indices.mod(interior.origin * (period > 1 ? 1 : run.inner),
                                 group / period),
                     {0, group}) *
                   period;
    Indices fits{offset - interior.begin * run.inner,
                 interior.end * run.inner - offset - group};
    if (isWhole && length.isMultipleOf(group) && !run.hasVaryingBounds())
      fits.clear();
    // A tile that reaches past the nest has an interior too.
    for (unsigned dim : isWhole ? ArrayRef<unsigned>() : ArrayRef(run.dims)) {
      Index before = job.box.low[dim],
            after = job.nest.dims[dim].extent - before;
      if (dim == run.dims.front())
        fits.append(
            {before * run.inner + offset, after * run.inner - offset - group});
      else
        fits.append({before, after - job.box.size[dim]});
    }
    auto emitVectors = [&](Zone zone) {
      return [&, zone] {
        BodyEmitter(body).emitLanes(offset, group, zone, false);
      };
    };
    b.emitIf(
        b.areNonNegative(fits),
        [&] {
          b.emitIf(b.areNonNegative(interior.uniform), emitVectors(Zone::Clear),
                   emitVectors(Zone::Interior));
        },
        [&] {
          if (isWhole)
            return emitWholeItem();
          emitElements(row * length + b.max(offset, 0),
                       row * length + b.min(offset + group, length));
        });
  });
}

void TeamEmitter::emit(const Team &threads) {
  Team team = threads;
  if (warpLanes != 0) {
    placeInWarp = b.pin(indices.mod(threads.member, Gpu::kWarpThreads),
                        {0, Gpu::kWarpThreads - 1});
    team = {indices.floorDiv(threads.member, Gpu::kWarpThreads),
            indices.floorDiv(threads.size, Gpu::kWarpThreads)};
  }
  emitShare(b, team, countItems(), range,
            [&](const Index &item) { emitItem(item); });
}
