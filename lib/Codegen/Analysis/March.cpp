//===- March.cpp - A block of GPU threads that walks along a window -------===//

#include "Codegen/Analysis/March.h"
#include "Codegen/Analysis/Elements.h"

using namespace mlir;
using namespace mlir::vox;

/// Far past what fits a block. Sizes stop here, so that none overflows.
static constexpr int64_t kTooMany = 1 << 24;

static int64_t multiply(int64_t a, int64_t b) {
  return std::min(std::min(a, kTooMany) * std::min(b, kTooMany), kTooMany);
}

bool March::isPlain(const Nest &nest) {
  constexpr double kMaxCost = 1024;
  WalkResult walk = nest.getBody().walk([&](Operation *op) {
    bool isPlain = isa<scf::ForOp, scf::IfOp>(op) || nest.getAccess(op) ||
                   nest.isPolynomial(op) ||
                   op->hasTrait<OpTrait::IsTerminator>() ||
                   (op->getNumRegions() == 0 && isPure(op));
    return isPlain && llvm::all_of(op->getResultTypes(),
                                   std::mem_fn(&Type::isIntOrIndexOrFloat))
               ? WalkResult::advance()
               : WalkResult::interrupt();
  });
  return !walk.wasInterrupted() && !nest.hasLongLoop() &&
         nest.getCost() <= kMaxCost;
}

const March::StageInfo *March::find(unsigned number) const {
  const StageInfo *found = llvm::find_if(stages, [&](const StageInfo &stage) {
    return stage.part->number == number;
  });
  return found == stages.end() ? nullptr : found;
}

int64_t March::getWarmUp() const {
  int64_t steps = 2;
  for (const Sweep::Part &part : sweep->parts)
    for (const Sweep::Axis &axis : part.axes)
      steps = std::max(steps, axis.getWarmUp());
  return steps;
}

bool March::measure(StageInfo &stage) {
  constexpr int64_t kMaxPlanes = 8, kMaxLag = 32;
  for (auto [i, axis] : llvm::enumerate(stage.part->axes)) {
    Index width = axis.fresh.high - axis.fresh.low + 1;
    bool isChannels =
        width == channels && !axis.moves() && i + 1 == stage.part->axes.size();
    int64_t size = width.getConstant().value_or(0);
    if (size < 1 && !isChannels)
      return false;
    stage.widths.push_back(size);
    if (axis.slopes[dim] == 0)
      continue;
    if (axis.sliding != dim || size > kMaxPlanes || axis.getOverlap() > kMaxLag)
      return false;
    stage.sliding = i;
  }
  return true;
}

/// A thread has to know which of its registers holds an older plane, so the
/// plane that it reads must not depend on which item it has.
bool March::hasFixedLags(const StageInfo &reader) const {
  for (const StageGraph::Read &read : reader.part->node->reads) {
    const StageInfo *source = find(read.source);
    if (!source || !source->sliding ||
        source->part->axes[*source->sliding].getOverlap() == 0)
      continue;
    for (auto [i, slope] : llvm::enumerate(read.axes[*source->sliding]->slopes))
      if (slope != 0 && reader.sliding != i)
        return false;
  }
  return true;
}

/// If `stage` has one reader, and that has windows only along the march, no
/// thread needs another's elements. Returns the root of that reader.
std::optional<unsigned> March::findRoot(const StageInfo &stage) const {
  const StageGraph::Node &node = *stage.part->node;
  if (stage.part->isInMemory() || node.readers.size() != 1)
    return std::nullopt;
  const StageInfo *reader = find(node.readers.front());
  if (!reader || reader->sliding != stage.sliding ||
      reader->widths.size() != stage.widths.size())
    return std::nullopt;
  for (const StageGraph::Read &read : reader->part->node->reads) {
    if (read.source != stage.part->number)
      continue;
    for (auto [i, footprint] : llvm::enumerate(read.axes)) {
      if (stage.sliding == i || node.extents[i] == 1)
        continue;
      Sizes identity(stage.widths.size());
      identity[i] = 1;
      if (!footprint || footprint->slopes != identity ||
          footprint->offsets.low != footprint->offsets.high ||
          stage.widths[i] != reader->widths[i] ||
          stage.part->axes[i].slopes != reader->part->axes[i].slopes)
        return std::nullopt;
    }
  }
  return reader->root;
}

std::optional<March> March::analyze(const Sweep &sweep, unsigned dim) {
  March march{&sweep, dim};
  const Index &last = sweep.getLast().node->extents.back();
  if (!sweep.moving[sweep.getRank() - 1] && !last.getConstant())
    march.channels = last;
  for (const Sweep::Part &part : sweep.getMembers())
    if (!isPlain(*part.node->nest) ||
        !march.measure(march.stages.emplace_back(StageInfo{&part})))
      return std::nullopt;
  for (unsigned i : llvm::reverse(llvm::seq<unsigned>(march.stages.size()))) {
    StageInfo &stage = march.stages[i];
    if (!march.hasFixedLags(stage))
      return std::nullopt;
    stage.root = march.findRoot(stage).value_or(i);
    stage.isShared = stage.root == i && stage.part->isRead;
  }
  return march;
}

/// With two channels, four lanes are two positions of the axis before them.
static March::Sizes getUnit(const March::StageInfo &stage,
                            March::ItemShape shape) {
  March::Sizes unit(stage.widths.size(), 1);
  for (size_t i : llvm::reverse(llvm::seq(unit.size()))) {
    if (stage.sliding == i || stage.widths[i] == 0)
      break;
    bool isNarrow =
        !stage.part->axes[i].moves() && shape.lanes % stage.widths[i] == 0;
    unit[i] = isNarrow ? stage.widths[i] : shape.lanes;
    shape.lanes /= unit[i];
  }
  if (shape.jam > 1)
    unit[shape.across] *= shape.jam;
  if (stage.sliding)
    unit[*stage.sliding] = stage.widths[*stage.sliding];
  return unit;
}

int64_t March::getHalo(unsigned across) const {
  int64_t halo = 0;
  for (const StageInfo &stage : stages)
    for (auto [axis, width] : llvm::zip_equal(stage.part->axes, stage.widths))
      if (int64_t slope = std::abs(axis.slopes[across]))
        halo = std::max(halo, (width - 1) / slope);
  return halo;
}

March::Grid March::getGrid(const StageInfo &stage, const Tile &tile,
                           ItemShape shape, int64_t channels) const {
  size_t rank = stage.widths.size();
  Grid grid{getUnit(stage, shape), Sizes(rank), Sizes(rank), Sizes(rank),
            Sizes(rank)};
  Sizes lanes = getUnit(stage, {shape.lanes});
  for (size_t i : llvm::reverse(llvm::seq(rank))) {
    const Sweep::Axis &axis = stage.part->axes[i];
    int64_t size = stage.widths[i] == 0 ? channels : stage.widths[i];
    int64_t low = axis.fresh.low.getConstant().value_or(0);
    for (auto [d, slope] : llvm::enumerate(axis.slopes)) {
      int64_t side = tile.sizes[d];
      if (tile.filled == d && channels > 1) {
        int64_t halo = getHalo(d);
        side = std::max<int64_t>((side + halo) / channels - halo, 1);
      }
      int64_t distance = slope == 0 ? 0 : multiply(std::abs(slope), side - 1);
      size += distance;
      low -= slope < 0 ? distance : 0;
    }
    if (stage.sliding != i)
      grid.before[i] = llvm::mod(low, lanes[i]);
    int64_t count = llvm::divideCeilSigned(grid.before[i] + size, grid.unit[i]);
    grid.sizes[i] = count * grid.unit[i];
    grid.after[i] = grid.sizes[i] - grid.before[i] - size;
    grid.strides[i] = grid.elements;
    grid.elements = multiply(grid.elements, grid.sizes[i]);
    grid.items = multiply(grid.items, count);
  }
  return grid;
}

March::Grid March::getLargestGrid(const StageInfo &stage, const Tile &tile,
                                  ItemShape shape) const {
  Grid largest = getGrid(stage, tile, shape, 1);
  auto grow = [](int64_t &size, int64_t other) {
    size = std::max(size, other);
  };
  for (int64_t count = 2; count <= tile.mostChannels; ++count) {
    Grid grid = getGrid(stage, tile, shape, count);
    grow(largest.items, grid.items);
    grow(largest.elements, grid.elements);
    for (size_t i : llvm::seq(grid.sizes.size())) {
      grow(largest.after[i], grid.after[i]);
      grow(largest.sizes[i], grid.sizes[i]);
      grow(largest.strides[i], grid.strides[i]);
    }
  }
  // Width and channels are one run, and the axes before it step over the
  // longest.
  for (size_t i = std::max<size_t>(largest.sizes.size(), 2) - 2; i-- > 0;)
    grow(i > 0 ? largest.strides[i - 1] : largest.elements,
         multiply(largest.strides[i], largest.sizes[i]));
  return largest;
}

March::Memory March::layOut(ArrayRef<Grid> grids) const {
  constexpr uint64_t kAlignment = 16;
  // The elements that only fill up an item read past the box of their source.
  // What they find is never used, but it has to be memory.
  SmallVector<int64_t> before(stages.size()), after(stages.size());
  for (auto [reader, grid] : llvm::zip_equal(stages, grids))
    for (const StageGraph::Read &read : reader.part->node->reads) {
      const StageInfo *source = find(read.source);
      if (!source || !source->isShared)
        continue;
      size_t number = source - stages.begin();
      int64_t under = 0, over = 0;
      for (auto [footprint, stride] :
           llvm::zip_equal(read.axes, grids[number].strides))
        for (size_t i : llvm::seq(footprint ? footprint->slopes.size() : 0)) {
          int64_t slope = multiply(std::abs(footprint->slopes[i]), stride);
          bool isForward = footprint->slopes[i] > 0;
          under += slope * (isForward ? grid.before : grid.after)[i];
          over += slope * (isForward ? grid.after : grid.before)[i];
        }
      before[number] = std::max(before[number], under);
      after[number] = std::max(after[number], over);
    }

  Memory memory;
  int64_t end = 0;
  for (auto [stage, grid, under, over] :
       llvm::zip_equal(stages, grids, before, after))
    for (Value result : stage.part->node->values) {
      if (!stage.isShared)
        continue;
      auto getBytes = [&](int64_t elements) {
        return static_cast<int64_t>(
            llvm::alignTo(elements * getElementSize(result), kAlignment));
      };
      int64_t offset = memory.offsets[result] = std::max(end, getBytes(under));
      end = offset + getBytes(grid.elements);
      memory.bytes = std::max(memory.bytes, end + getBytes(over));
    }
  return memory;
}
