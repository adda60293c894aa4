//===- GridStrideEmitter.cpp - A box of a stage, shared among threads -----===//

#include "Codegen/Emit/GPU/GridStrideEmitter.h"
#include "Codegen/Schedule/Machine.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::vox;

GridStrideEmitter::GridStrideEmitter(IndexBuilder &ib, const BoxedStage &stage,
                                     kernel::PlaceAttr place, bool isWhole,
                                     Interval range, bool isScalar)
    : ib(ib), indices(ib.indices), stage(stage), isWhole(isWhole),
      range(range) {
  for (auto [dim, size] : llvm::enumerate(stage.box.size))
    if (size != 1 && stage.nest.dims[dim].index.getAtom())
      order.push_back(dim);
  if (place.getVectors().empty() || place.getVectors().back().getWhen() != 0)
    return;
  kernel::VectorsAttr vectors = place.getVectors().back();
  if (vectors.getRun().empty() &&
      vectors.getGroups().front() == vectors.getLanes() * Gpu::kWarpThreads)
    warpLanes = stage.nest.guards.empty() ? vectors.getLanes() : 1;
  if (isScalar || warpLanes != 0)
    return;
  // Items are numbered through the box, so a run is its last dimensions.
  size_t count = std::min(vectors.getRun().size(), order.size());
  run = VectorRun(
      stage, llvm::to_vector_of<int64_t>(ArrayRef(order).take_back(count)));
  group = vectors.getLanes() > 1 ? vectors.getGroups().front() : 1;
  if (int64_t inner = run.inner.getConstant().value_or(0);
      inner > 0 && group % inner == 0 && !run.isLinear(stage))
    period = inner;
  VectorRun all(stage, llvm::to_vector_of<int64_t>(order));
  if (run.findScalarOp(stage.nest, stage.nest.getBody()) ||
      (run.dims.empty() && !(isWhole && all.hasAdjacentResults(stage))))
    group = 1;
  if (group == 1)
    run = VectorRun();
}

Index GridStrideEmitter::getLength(ArrayRef<unsigned> dims) const {
  return product(llvm::map_to_vector<0>(
      dims, [&](unsigned d) { return stage.box.size[d]; }));
}

/// In a tile, each run has its own items. With padding they are shifted, so as
/// to start where the source is aligned, and then a run needs one more.
Index GridStrideEmitter::countItems() const {
  if (isWhole || run.dims.empty())
    return indices.ceilDiv(getLength(order), group);
  return getLength(ArrayRef(order).drop_back(run.dims.size())) *
         (indices.ceilDiv(getLength(run.dims), group) + run.hasVaryingBounds());
}

Index GridStrideEmitter::countThreads() const {
  return countItems() * (warpLanes == 0 ? 1 : Gpu::kWarpThreads);
}

Indices GridStrideEmitter::bind(BodyEmitter &body, const Index &linear,
                                ArrayRef<unsigned> dims) {
  Indices position = stage.box.low, bounds;
  Index rest = linear;
  for (unsigned dim : llvm::reverse(dims)) {
    const Index &size = stage.box.size[dim];
    Index outer =
        dim == dims.front() ? 0 : materialize(indices.floorDiv(rest, size));
    position[dim] =
        position[dim] +
        ib.materialize(
            rest - outer * size,
            {0, std::min(range.high, indices.getInterval(size - 1).high)});
    rest = outer;
  }
  for (auto [dim, index, variable] :
       llvm::enumerate(position, stage.nest.dims)) {
    if (llvm::is_contained(order, dim) && !llvm::is_contained(dims, dim))
      continue;
    body.bind(dim, index);
    if (!variable.index.getAtom())
      bounds.append({index * -1, index + stage.box.size[dim] - 1});
    else if (!isWhole)
      bounds.append({index, variable.extent - 1 - index});
  }
  return bounds;
}

/// `begin` and `end` count all elements of the box.
void GridStrideEmitter::emitElements(const Index &begin, const Index &end) {
  auto emitOne = [&](const Index &linear) {
    BodyEmitter body(ib, stage, scalar);
    if (warpLanes != 0) {
      body.reductionWidths = warpLanes;
      body.placeInWarp = placeInWarp;
    }
    ib.emitIf(ib.areNonNegative(bind(body, linear, order)),
              [&] { body.emitLanes(0, 1, KnownBounds::None, false); });
  };
  if (end == begin + 1)
    return emitOne(begin);
  emitGridStrideLoop(ib, {begin, 1}, end, range, emitOne);
}

/// Computes the elements one by one, and stores them at once.
void GridStrideEmitter::emitPacked(const Index &first) {
  SmallVector<SmallVector<Value>> lanes(stage.nest.getResults().size());
  for (int64_t i : llvm::seq(group)) {
    BodyEmitter body(ib, stage, scalar);
    bind(body, materialize(first + i), order);
    for (auto [elements, element] :
         llvm::zip_equal(lanes, body.computeLanes(0, 1, KnownBounds::None)))
      elements.push_back(element);
  }
  for (auto [result, elements] :
       llvm::zip_equal(stage.nest.getResults(), lanes)) {
    const Buffer &buffer = stage.buffers.at(result);
    auto type = VectorType::get(group, elements.front().getType());
    storeLanes(ib, buffer, buffer.offset + first,
               vector::FromElementsOp::create(ib, type, elements), false);
  }
}

void GridStrideEmitter::emitItem(const Index &item) {
  Index total = getLength(order), first = item * group;
  if (group == 1)
    return emitElements(item, item + 1);
  auto emitWholeItem = [&] {
    emitElements(first, ib.min(first + group, total));
  };
  if (run.dims.empty())
    return ib.emitIf(
        ib.areNonNegative(total.isMultipleOf(group) ? 0
                                                    : total - first - group),
        [&] { emitPacked(first); }, emitWholeItem);

  // Find the item's run, and its place there in periods.
  ArrayRef<unsigned> outerDims = ArrayRef(order).drop_back(run.dims.size());
  Index length = getLength(run.dims), runs = getLength(outerDims);
  Index linear = isWhole ? materialize(item * (group / period)) : item;
  Index perRun = materialize(indices.floorDiv(isWhole ? length : countItems(),
                                              isWhole ? Index(period) : runs));
  indices.assumeAtLeast(perRun, 1);
  Index row = materialize(indices.floorDiv(linear, perRun));
  Index offset =
      materialize(linear - row * perRun) * (isWhole ? period : group);

  BodyEmitter body(ib, stage, run);
  Indices inside = bind(body, row, outerDims);
  ib.emitIf(ib.areNonNegative(inside), [&] {
    BodyEmitter::Interior interior = body.findInterior();
    if (!isWhole && run.hasVaryingBounds())
      offset = offset -
               ib.materialize(
                   indices.mod(interior.origin * (period > 1 ? 1 : run.inner),
                               group / period),
                   {0, group}) *
                   period;
    Indices fits{offset - interior.begin * run.inner,
                 interior.end * run.inner - offset - group};
    if (isWhole && length.isMultipleOf(group) && !run.hasVaryingBounds())
      fits.clear();
    // A tile that reaches past the nest has an interior too.
    for (unsigned dim : isWhole ? ArrayRef<unsigned>() : ArrayRef(run.dims)) {
      Index before = stage.box.low[dim],
            after = stage.nest.dims[dim].extent - before;
      if (dim == run.dims.front())
        fits.append(
            {before * run.inner + offset, after * run.inner - offset - group});
      else
        fits.append({before, after - stage.box.size[dim]});
    }
    auto emitVectors = [&](KnownBounds knownBounds) {
      return [&, knownBounds] {
        BodyEmitter(body).emitLanes(offset, group, knownBounds, false);
      };
    };
    ib.emitIf(
        ib.areNonNegative(fits),
        [&] {
          ib.emitIf(ib.areNonNegative(interior.uniform),
                    emitVectors(KnownBounds::All),
                    emitVectors(KnownBounds::Varying));
        },
        [&] {
          if (isWhole)
            return emitWholeItem();
          emitElements(row * length + ib.max(offset, 0),
                       row * length + ib.min(offset + group, length));
        });
  });
}

void GridStrideEmitter::emit(const ProcInfo &threads) {
  ProcInfo procs = threads;
  if (warpLanes != 0) {
    placeInWarp = ib.materialize(indices.mod(threads.id, Gpu::kWarpThreads),
                                 {0, Gpu::kWarpThreads - 1});
    procs = {indices.floorDiv(threads.id, Gpu::kWarpThreads),
             indices.floorDiv(threads.count, Gpu::kWarpThreads)};
  }
  emitGridStrideLoop(ib, procs, countItems(), range,
                     [&](const Index &item) { emitItem(item); });
}
