//===- MarchEmitter.cpp - A sweep whose blocks march ----------------------===//

#include "Codegen/Emit/GPU/MarchEmitter.h"
#include "Codegen/Schedule/Machine.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::vox;

static InFlightDiagnostic refuse(IndexBuilder &ib) {
  return emitError(ib.getLoc(), "on a GPU, a sweep with steps ");
}

FailureOr<MarchEmitter> MarchEmitter::create(IndexBuilder &ib,
                                             const SweepPlan &plan,
                                             Launcher &launcher) {
  const Sweep &sweep = plan.sweep;
  int dim = sweep.stepped.find_first();
  if (sweep.stepped.count() != 1 || plan.schedule.getStep()[dim] != 1)
    return emitError(ib.getLoc(),
                     "on a GPU, a sweep has no steps, or steps of ")
           << "1 along one dimension, which it needs to end in partial results";
  std::optional<March> march = March::analyze(sweep, dim);
  if (!march)
    return refuse(ib) << "must have stages with short loops, whose boxes have "
                      << "fixed sizes and slide along dimension " << dim;
  MarchEmitter emitter(ib, plan, launcher, *march);
  if (failed(emitter.readSchedule()))
    return failure();
  return emitter;
}

LogicalResult MarchEmitter::readSchedule() {
  constexpr int64_t kMaxChannels = 64;
  kernel::SweepAttr schedule = plan.schedule;
  tile.sizes.assign(schedule.getTile().begin(), schedule.getTile().end());
  tile.sizes[march.dim] = 1;
  if (march.channels) {
    tile.mostChannels = schedule.getLimit() - 1;
    if (tile.mostChannels < 1 || tile.mostChannels > kMaxChannels)
      return refuse(ib) << "must have a limit from 2 to " << kMaxChannels + 1
                        << " if it takes a dynamic dimension whole";
    for (auto [dim, fill] : llvm::enumerate(schedule.getFill()))
      if (fill >= tile.mostChannels && dim != march.dim)
        tile.filled = dim;
    if (tile.filled)
      tile.sizes[*tile.filled] = schedule.getFill()[*tile.filled];
  }

  for (const March::StageInfo &stage : march.stages) {
    March::ItemShape &shape = shapes.emplace_back();
    for (kernel::VectorsAttr vectors :
         schedule.getStages()[stage.root].getVectors().take_back())
      shape = {vectors.getLanes(), std::max<int64_t>(vectors.getJam(), 1),
               static_cast<unsigned>(vectors.getAcross())};
    const March::Grid &grid = grids.emplace_back(
        march.getLargestGrid(march.stages[stage.root], tile, shape));
    if (grid.items > Gpu::kMaxItemsPerThread * Gpu::kBlockThreads ||
        llvm::product_of(grid.unit) > Gpu::kMaxItemElements)
      return refuse(ib) << "must cut each stage into at most "
                        << Gpu::kMaxItemsPerThread * Gpu::kBlockThreads
                        << " items of up to " << Gpu::kMaxItemElements
                        << " elements, but stage " << stage.part->number
                        << " has " << grid.items << " of "
                        << llvm::product_of(grid.unit);
  }
  memory = march.layOut(grids);
  if (memory.bytes > Gpu::kMarchingBytes)
    return refuse(ib) << "must keep its stages in " << Gpu::kMarchingBytes
                      << " bytes, but needs " << memory.bytes;
  return success();
}

/// The steps that a thread block takes. If the tiles are too few to fill the
/// card, each is cut along the march too. Every such piece repeats the warm-up,
/// so Gpu::kMarchingBlocks limits how short they get.
Index MarchEmitter::chooseLength(const Index &tiles) {
  int64_t warmUp = march.getWarmUp();
  const Index &steps = plan.extents[march.dim];
  Index pieces = 1;
  for (auto [blocks, shortest] : Gpu::kMarchingBlocks)
    pieces = ib.max(pieces, ib.min(indices.ceilDiv(blocks, tiles),
                                   indices.floorDiv(steps, shortest * warmUp)));
  return ib.materialize(indices.ceilDiv(steps, pieces),
                        {1, indices.getInterval(steps).high});
}

/// What the threads compute of a stage, for the positions of one `step`.
Box MarchEmitter::getBox(size_t stage, const Box &step) {
  const March::Grid &grid = grids[stage];
  bool isRoot = march.stages[stage].root == stage;
  Box box;
  for (auto [i, axis] : llvm::enumerate(march.stages[stage].part->axes)) {
    int64_t before = isRoot ? grid.before[i] : 0;
    int64_t unit = isRoot ? grid.unit[i] : 1;
    box.low.push_back(axis.cover(axis.fresh, step).low - before);
    box.size.push_back(
        indices.ceilDiv(axis.count(axis.fresh, step.size) + before, unit) *
        unit);
  }
  return box;
}

/// Notes the axes along which guards keep `access` inside its source, and the
/// padding that a load will give out there. If the guard yields the element as
/// it is, that is the constant of its other branch. Otherwise it is 0, which
/// makes a formula such as `x * x` give 0 too. ItemGraph::guard() drops each
/// guard that the padding makes redundant.
static void findPadding(Nest &nest, const Nest::Access &access,
                        MarchFrame::View &view) {
  const Indices &extents = view.part->node->extents;
  view.padded.resize(extents.size());
  for (const auto &[op, guard] : nest.guards)
    for (auto [axis, index] : llvm::enumerate(access.position))
      if (op->isAncestor(access.op) &&
          (llvm::is_contained(guard.bounds, index) ||
           llvm::is_contained(guard.bounds, extents[axis] - 1 - index)))
        view.padded.set(axis);
  if (view.padded.none() || view.padding)
    return;
  Value element = access.op->getResult(0);
  view.padding = Builder(access.op).getZeroAttr(element.getType());
  auto guard = dyn_cast<scf::IfOp>(access.op->getParentOp());
  for (OpOperand &use : element.getUses())
    if (guard && use.getOwner() == guard.thenYield())
      matchPattern(guard.elseYield().getOperand(use.getOperandNumber()),
                   m_Constant(&view.padding));
}

MarchFrame MarchEmitter::getFrame(const Buffers &buffers, const Box &whole) {
  Box step = whole;
  step.low[march.dim] = indices.createVariable({});
  step.size[march.dim] = 1;
  MarchFrame frame{*step.low[march.dim].getAtom()};
  for (const Sweep::Part &part : plan.sweep.parts)
    for (Value value : part.node->values)
      frame.views[value] = {
          &part, march.find(part.number), {}, {}, buffers.lookup(value)};

  for (auto [i, stage] : llvm::enumerate(march.stages)) {
    Box box = getBox(i, step), owned;
    for (const Sweep::Axis &axis : stage.part->axes) {
      owned.low.push_back(axis.cover(axis.owned, whole).low);
      owned.size.push_back(axis.count(axis.owned, whole.size));
    }
    Indices strides(grids[i].strides.begin(), grids[i].strides.end());
    if (strides.size() > 1 && stage.widths.back() == 0)
      strides.end()[-2] = box.size.back();
    for (Value value : stage.part->node->values) {
      MarchFrame::View &view = frame.views[value];
      view.box = box;
      view.owned = owned;
      if (!stage.isShared)
        continue;
      view.shared =
          viewSharedMemory(ib, memory.offsets.at(value), grids[i].elements,
                           getElementTypeOrSelf(value));
      view.shared.strides = strides;
      view.shared.offset = view.shared.getAddress(indices, box.low) * -1;
    }
    Nest &nest = *stage.part->node->nest;
    for (const Nest::Access &access : nest.accesses)
      findPadding(nest, access, frame.views[access.source]);
  }
  return frame;
}

std::vector<ItemEmitter> MarchEmitter::getItems(const MarchFrame &frame,
                                                size_t stage, const Box &whole,
                                                const ProcInfo &threads) {
  std::vector<ItemEmitter> items;
  if (march.stages[stage].root != stage)
    return items;
  const Sweep::Part &part = *march.stages[stage].part;
  const March::Grid &grid = grids[stage];
  const Box &box = frame.views.at(part.node->values.front()).box;
  Indices unit(grid.unit.begin(), grid.unit.end()), counts;
  for (auto [size, side] : llvm::zip_equal(box.size, unit))
    counts.push_back(
        ib.materialize(indices.floorDiv(size, side), {0, grid.items}));
  Index count = ib.materialize(product(counts), {0, grid.items});
  Index first = whole.low[march.dim], end = first + whole.size[march.dim];
  // What stays in place is there for any stage that is warming up.
  std::optional<unsigned> sliding = march.stages[stage].sliding;
  first = first - (sliding ? part.axes[*sliding].getWarmUp()
                           : plan.sweep.getWarmUp(march.dim));

  for (int64_t start = 0; start < grid.items; start += Gpu::kBlockThreads) {
    // A thread without an item has the last one's addresses, which exist.
    Index number = threads.id + start;
    Index rest = ib.min(number, ib.max(count - 1, 0));
    Box item{box.low, unit};
    Indices known;
    for (size_t i : llvm::reverse(llvm::seq(counts.size()))) {
      if (counts[i] == 1)
        continue;
      bool isOutermost = product(ArrayRef(counts).take_front(i)) == 1;
      Index outer =
          isOutermost ? 0 : ib.materialize(indices.floorDiv(rest, counts[i]));
      Index index = ib.materialize(rest - outer * counts[i],
                                   {0, grid.sizes[i] / grid.unit[i] - 1});
      item.low[i] = item.low[i] + index * unit[i];
      known.push_back(box.size[i] - (index + 1) * unit[i]);
      rest = outer;
    }
    items.emplace_back(
        ib, frame, ItemGraph(indices, frame, march.stages[stage], item, known),
        first, end, count - 1 - number);
  }
  return items;
}

SmallVector<bool> MarchEmitter::placeBarriers() const {
  size_t count = march.stages.size();
  SmallVector<bool> waits(count + 1);
  // The barriers that come before each stage in a step.
  SmallVector<unsigned> phases(count);
  auto readsPhase = [&](size_t root, unsigned phase) {
    return llvm::any_of(march.stages, [&](const March::StageInfo &reader) {
      return reader.root == root &&
             llvm::any_of(reader.part->node->reads, [&](const auto &read) {
               const March::StageInfo *source = march.find(read.source);
               return source && source->isShared &&
                      phases[source->root] == phase;
             });
    });
  };
  unsigned last = 0;
  for (size_t stage : llvm::seq(count)) {
    waits[stage] = readsPhase(stage, last);
    phases[stage] = last += waits[stage];
  }
  // The next step overwrites the first stages before it comes to any barrier.
  for (size_t stage : llvm::seq(count))
    waits.back() |= phases[stage] == last && readsPhase(stage, 0);
  return waits;
}

SmallVector<Value>
MarchEmitter::emitSteps(Items &items, const Box &whole,
                        std::optional<MarchReduction> &reduction) {
  SmallVector<Value> start;
  for (ItemEmitter &item : items.back())
    if (reduction)
      reduction->add(item.graph, start);
  size_t numPartials = start.size();

  const Index &first = whole.low[march.dim];
  int64_t warmUp = 0;
  for (std::vector<ItemEmitter> &ofStage : items)
    for (ItemEmitter &item : ofStage)
      warmUp = std::max(warmUp, *(first - item.getBegin()).getConstant());
  for (std::vector<ItemEmitter> &ofStage : items) {
    int64_t words = 0;
    for (ItemEmitter &item : ofStage)
      words += item.countPrefetchedWords();
    for (ItemEmitter &item : ofStage)
      item.emitStart(first - warmUp, words <= Gpu::kPrefetchedRegisters, start);
  }

  SmallVector<bool> waits = placeBarriers();
  auto emitStep = [&](const Index &now, ValueRange state) {
    SmallVector<Value> partials(state.take_front(numPartials)), next;
    state = state.drop_front(numPartials);
    for (auto [ofStage, waitsFirst] : llvm::zip(items, waits)) {
      if (waitsFirst)
        gpu::BarrierOp::create(ib);
      bool feedsPartials = reduction && &ofStage == &items.back();
      for (size_t i : llvm::seq(ofStage.size())) {
        ItemEmitter &item = ofStage[i];
        if (feedsPartials)
          item.emitStep(now, state, next, partials,
                        [&] { return reduction->update(i, item, partials); });
        else
          item.emitStep(now, state, next);
      }
    }
    if (waits.back())
      gpu::BarrierOp::create(ib);
    partials.append(next);
    return partials;
  };
  SmallVector<Value> partials = ib.emitCarryingLoop(
      first - warmUp, first + whole.size[march.dim], 1, start, emitStep);
  partials.truncate(numPartials);
  return partials;
}

void MarchEmitter::emitTile(const Box &whole, const Buffers &buffers,
                            const ProcInfo &threads,
                            const MarchReduction::Sharing &sharing) {
  MarchFrame frame = getFrame(buffers, whole);
  Items items;
  for (size_t stage : llvm::seq(march.stages.size()))
    items.push_back(getItems(frame, stage, whole, threads));
  std::optional<MarchReduction> reduction;
  if (plan.sweep.partials)
    reduction.emplace(ib, *plan.sweep.partials);
  SmallVector<Value> partials = emitSteps(items, whole, reduction);
  if (reduction)
    reduction->store(partials, whole, sharing, threads, buffers, memory.bytes);
}

void MarchEmitter::emit(const Buffers &buffers, Interval range, bool isRare) {
  const Sweep &sweep = plan.sweep;
  Indices size = plan.extents, counts(size.size(), 1);
  for (unsigned dim : sweep.moving.set_bits()) {
    if (dim == march.dim)
      continue;
    size[dim] = tile.sizes[dim];
    if (tile.filled == dim) {
      int64_t halo = march.getHalo(dim);
      Index line = indices.floorDiv(size[dim] + halo, *march.channels);
      size[dim] = ib.materialize(ib.max(line - halo, 1), {1, tile.sizes[dim]});
    }
    counts[dim] =
        ib.materialize(indices.ceilDiv(plan.extents[dim], size[dim]), {1});
  }
  const Index &steps = plan.extents[march.dim];
  size[march.dim] = chooseLength(ib.materialize(product(counts), range));
  counts[march.dim] = ib.materialize(indices.ceilDiv(steps, size[march.dim]),
                                     {1, indices.getInterval(steps).high});

  // The tiles whose terms go to the same results are dealt out to a few blocks.
  Indices apart = counts, together(counts.size(), 1);
  for (size_t dim : llvm::seq(counts.size()))
    if (sweep.partials && MarchReduction::isReduced(*sweep.partials, dim))
      std::swap(apart[dim], together[dim]);
  Index tiles = ib.materialize(product(together), range), sharers = 1;
  if (sweep.partials)
    sharers = ib.max(ib.min(tiles, sweep.partials->extents.back()), 1);
  Index blocks = ib.materialize(product(apart) * sharers, range);

  auto emitBlock = [&](const ProcInfo &threads, const Index &number) {
    Index group = ib.materialize(indices.floorDiv(number, sharers));
    ProcInfo procs{ib.materialize(number - group * sharers,
                                  {0, indices.getInterval(sharers - 1).high}),
                   sharers};
    emitGridStrideLoop(ib, procs, tiles, range, [&](const Index &which) {
      Box whole{indices.delinearize(group, apart), size};
      for (auto [low, more, count, side] : llvm::zip_equal(
               whole.low, indices.delinearize(which, together), counts, size))
        low = count == 1
                  ? 0
                  : ib.materialize(low + more,
                                   {0, indices.getInterval(count - 1).high}) *
                        side;
      Index &first = whole.low[march.dim], &length = whole.size[march.dim];
      first = ib.materialize(first, {0, indices.getInterval(steps - 1).high});
      length = ib.min(first + length, steps) - first;
      emitTile(whole, buffers, threads, {procs, which - sharers});
    });
  };
  launcher.launch(
      blocks,
      memory.bytes + (sweep.partials ? MarchReduction::getSharedBytes() : 0),
      [&](const ProcInfo &threads, const ProcInfo &grid) {
        emitGridStrideLoop(ib, grid, blocks, range, [&](const Index &number) {
          emitBlock(threads, number);
        });
      },
      isRare ? 1 : std::max<int64_t>(plan.schedule.getResident(), 1));
}
