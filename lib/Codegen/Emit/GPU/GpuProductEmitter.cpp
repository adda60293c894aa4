//===- GpuProductEmitter.cpp - A product, tile by tile --------------------===//
//
// This is the usual tiled matrix product. A thread block takes some rows of the
// result and one panel's columns:
//
//   for each `depth` terms:
//     all threads copy those terms of both factors into shared memory
//     each thread adds to its `rows` by `lanes` sums, in registers
//
// The rows are read through the stage's own index arithmetic, so the patches of
// a convolution exist only in shared memory.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Emit/GPU/GpuProductEmitter.h"
#include "Codegen/Analysis/BoxedStage.h"
#include "Codegen/Schedule/Machine.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::vox;

namespace {
class GpuProductEmitter {
public:
  GpuProductEmitter(IndexBuilder &ib, const SweepPlan &plan);

  LogicalResult verify() const;
  void emit(const Buffers &buffers, Launcher &launcher);

private:
  using Substitution = IndexContext::Substitution;
  /// Puts `variables` at their `linear`-th position.
  void bind(ArrayRef<Nest::Variable> variables, const Index &linear,
            Substitution &substitution);
  Value loadIf(const BoxedStage &stage, const Nest::Access &access,
               const Substitution &at, ArrayRef<Index> bounds);
  void copyFactors(const BoxedStage &stage, const Index &firstTerm,
                   ArrayRef<Substitution> myRows, const Substitution &panel);
  SmallVector<Value> multiply(ValueRange sums);
  void emitTile(const BoxedStage &stage, const Index &number);

  IndexBuilder &ib;
  IndexContext &indices;
  const StageGraph::Node &node;
  const Product &product;
  kernel::BlocksAttr blocks;
  Type type;
  SmallVector<Nest::Variable, 0> batchDims, rowDims;
  Index batches = 1, rows = 1, terms = 1, rowTiles, panels;
  /// The threads along a row, the rows of a tile, and their pitch in `lhs`.
  int64_t across, height, pitch;

  Index thread;
  /// In shared memory, as [term, row] and [term, column].
  Buffer lhs, rhs;
};
} // namespace

GpuProductEmitter::GpuProductEmitter(IndexBuilder &ib, const SweepPlan &plan)
    : ib(ib), indices(ib.indices), node(*plan.sweep.getLast().node),
      product(*node.product),
      blocks(plan.schedule.getStages().back().getBlocks()),
      type(getElementTypeOrSelf(product.lhs->source)),
      across(product.width / blocks.getLanes()),
      height(Gpu::kBlockThreads / across * blocks.getRows()),
      // Neighbours copy neighbouring terms, which this puts in other banks.
      pitch(height + Gpu::kAccessBytes / getElementSize(product.lhs->source)) {
  for (unsigned dim : product.batchDims) {
    batchDims.push_back(node.nest->dims[dim]);
    batches = batches * node.extents[dim];
  }
  for (unsigned dim : product.rowDims) {
    rowDims.push_back(node.nest->dims[dim]);
    rows = rows * node.extents[dim];
  }
  for (const Nest::Variable &loop : product.getLoops())
    terms = terms * loop.extent;
}

LogicalResult GpuProductEmitter::verify() const {
  int64_t depth = blocks.getDepth();
  if (llvm::all_of(ArrayRef{across, blocks.getLanes(), blocks.getRows(), depth},
                   llvm::isPowerOf2_64) &&
      depth <= Gpu::kBlockThreads &&
      blocks.getRows() * blocks.getLanes() <= Gpu::kMaxItemElements * 4 &&
      depth * (pitch + product.width) * getElementSize(product.lhs->source) <=
          Gpu::kMaxSharedBytes)
    return success();
  return emitError(ib.getLoc(), "on a GPU, the sizes of blocks must be powers ")
         << "of two, for a tile that fits into " << Gpu::kMaxSharedBytes
         << " bytes, but are " << blocks;
}

void GpuProductEmitter::bind(ArrayRef<Nest::Variable> variables,
                             const Index &linear, Substitution &substitution) {
  Index rest = ib.materialize(linear, {0});
  for (const Nest::Variable &variable : llvm::reverse(variables)) {
    std::optional<Atom> atom = variable.index.getAtom();
    if (!atom)
      continue;
    Index outer = &variable == variables.begin()
                      ? 0
                      : indices.floorDiv(rest, variable.extent);
    substitution[*atom] = rest - outer * variable.extent;
    rest = outer;
  }
}

/// Past the end of a factor there are zeros, which add nothing to any sum.
Value GpuProductEmitter::loadIf(const BoxedStage &stage,
                                const Nest::Access &access,
                                const Substitution &at,
                                ArrayRef<Index> bounds) {
  Indices all(bounds);
  for (const Index &bound : product.bounds)
    all.push_back(indices.substitute(bound, at));
  auto load = [&]() -> SmallVector<Value> {
    return {loadLanes(ib, stage.buffers.at(access.source),
                      indices.substitute(stage.getAddress(access), at), 0)};
  };
  auto skip = [&]() -> SmallVector<Value> {
    return {arith::ConstantOp::create(ib, ib.getZeroAttr(type))};
  };
  return ib.emitIfElse(ib.areNonNegative(all), load, skip).front();
}

void GpuProductEmitter::copyFactors(const BoxedStage &stage,
                                    const Index &firstTerm,
                                    ArrayRef<Substitution> myRows,
                                    const Substitution &panel) {
  int64_t depth = blocks.getDepth(), width = product.width;
  SmallVector<std::tuple<const Buffer *, Index, Value, Index>, 0> copies;
  Index term = indices.mod(thread, depth);
  Substitution ofTerm;
  bind(product.getLoops(), firstTerm + term, ofTerm);
  for (auto [i, ofRow] : llvm::enumerate(myRows)) {
    Substitution at = ofRow;
    at.insert_range(ofTerm);
    Index row = indices.floorDiv(thread, depth) +
                static_cast<int64_t>(i) * (Gpu::kBlockThreads / depth);
    copies.emplace_back(
        &lhs, term * pitch + row,
        loadIf(stage, *product.lhs, at, terms - 1 - firstTerm - term),
        row * -1 + height - 1);
  }
  Atom column = *node.nest->dims.back().index.getAtom();
  for (int64_t first = 0; first < depth * width; first += Gpu::kBlockThreads) {
    Index place = thread + first, line = indices.floorDiv(place, width);
    Substitution at = panel;
    at[column] = at[column] + ib.materialize(indices.mod(place, width));
    bind(product.getLoops(), firstTerm + line, at);
    copies.emplace_back(
        &rhs, place,
        loadIf(stage, *product.panels, at, terms - 1 - firstTerm - line),
        line * -1 + depth - 1);
  }
  // The loads are under way while slower warps finish the last terms.
  gpu::BarrierOp::create(ib);
  for (auto &copy : copies)
    ib.emitIf(ib.areNonNegative(std::get<3>(copy)), [&] {
      storeLanes(ib, *std::get<0>(copy), std::get<1>(copy), std::get<2>(copy),
                 false);
    });
  gpu::BarrierOp::create(ib);
}

/// Returns the sums of the terms in shared memory, added to `sums` if any.
SmallVector<Value> GpuProductEmitter::multiply(ValueRange sums) {
  int64_t lanes = blocks.getLanes();
  Index column = indices.mod(thread, across) * lanes;
  Index row = indices.floorDiv(thread, across) * blocks.getRows();
  auto load = [&](const Buffer &buffer, const Index &address, int64_t count) {
    return loadLanes(ib, buffer, address, llvm::to_vector(llvm::seq(count)));
  };
  SmallVector<Value> results(sums);
  results.resize(blocks.getRows());
  for (int64_t term : llvm::seq(blocks.getDepth())) {
    Value xs = load(lhs, row + term * pitch, blocks.getRows());
    Value ys = load(rhs, column + term * product.width, lanes);
    for (auto [i, sum] : llvm::enumerate(results)) {
      Value x = ib.broadcast(
          getLanes(xs) == 1 ? xs : vector::ExtractOp::create(ib, xs, i), lanes);
      if (sum && blocks.getFused())
        sum = math::FmaOp::create(ib, x, ys, sum);
      else if (Value next = arith::MulFOp::create(ib, x, ys); sum)
        sum = arith::AddFOp::create(ib, sum, next);
      else
        sum = next;
    }
  }
  return results;
}

void GpuProductEmitter::emitTile(const BoxedStage &stage, const Index &number) {
  int64_t depth = blocks.getDepth(), lanes = blocks.getLanes();
  Indices tile = indices.delinearize(number, {batches, rowTiles, panels});
  Index firstRow =
      ib.materialize(tile[1], {0, indices.getInterval(rowTiles - 1).high}) *
      height;
  Index firstColumn =
      ib.materialize(tile[2], {0, indices.getInterval(panels - 1).high}) *
      product.width;
  Atom column = *node.nest->dims.back().index.getAtom();
  Substitution panel{{column, firstColumn}};
  bind(batchDims, tile[0], panel);

  // Rows past the last repeat it, and aren't stored.
  SmallVector<Substitution, 0> myRows;
  for (int64_t row = 0; row < height; row += Gpu::kBlockThreads / depth)
    bind(rowDims,
         ib.min(firstRow + indices.floorDiv(thread, depth) + row, rows - 1),
         myRows.emplace_back(panel));

  Value result = node.values.front();
  auto sumType = VectorType::get(lanes, getElementTypeOrSelf(result));
  auto addTerms = [&](const Index &iteration, ValueRange sums) {
    copyFactors(stage, iteration * depth, myRows, panel);
    return multiply(sums);
  };
  // A long sum is wider than its terms, which are added by the few hundred.
  constexpr int64_t kNarrowTerms = 256;
  Index tripCount = ib.materialize(indices.ceilDiv(terms, depth), {0});
  auto getZeros = [&](Type element) {
    return SmallVector<Value>(
        blocks.getRows(),
        arith::ConstantOp::create(ib, ib.getZeroAttr(sumType.clone(element))));
  };
  int64_t period = std::max<int64_t>(kNarrowTerms / depth, 1);
  auto addWidened = [&](const Index &part, ValueRange sums) {
    SmallVector<Value> parts = ib.emitCarryingLoop(
        part * period, ib.min(part * period + period, tripCount), 1,
        getZeros(type), addTerms);
    for (auto [narrow, sum] : llvm::zip_equal(parts, sums))
      narrow = arith::AddFOp::create(
          ib, sum, arith::ExtFOp::create(ib, sumType, narrow));
    return parts;
  };
  SmallVector<Value> sums =
      sumType.getElementType() == type
          ? ib.emitCarryingLoop(0, tripCount, 1, getZeros(type), addTerms)
          : ib.emitCarryingLoop(0, indices.ceilDiv(tripCount, period), 1,
                                getZeros(sumType.getElementType()), addWidened);

  const Buffer &buffer = stage.buffers.at(result);
  Index myColumn =
      firstColumn + ib.materialize(indices.mod(thread, across)) * lanes;
  Index room = node.extents.back() - 1 - myColumn;
  bool isWide =
      node.extents.back().isMultipleOf(lanes) && buffer.strides.back() == 1;
  for (auto [i, sum] : llvm::enumerate(sums)) {
    Index row = firstRow + indices.floorDiv(thread, across) * blocks.getRows() +
                static_cast<int64_t>(i);
    Substitution at = panel;
    bind(rowDims, row, at);
    for (int64_t lane = 0; lane < lanes; lane += isWide ? lanes : 1) {
      at[column] = myColumn + lane;
      Value value = isWide ? sum : vector::ExtractOp::create(ib, sum, lane);
      ib.emitIf(ib.areNonNegative({rows - 1 - row, room - lane}), [&] {
        storeLanes(ib, buffer,
                   indices.substitute(stage.getResultAddress(result), at),
                   value, false);
      });
    }
  }
}

void GpuProductEmitter::emit(const Buffers &buffers, Launcher &launcher) {
  rowTiles = ib.materialize(indices.ceilDiv(rows, height), {1});
  panels =
      ib.materialize(indices.ceilDiv(node.extents.back(), product.width), {1});
  Index tiles = ib.materialize(batches * rowTiles * panels, {1});
  int64_t bytes = blocks.getDepth() * getElementSize(product.lhs->source);
  BoxedStage stage{
      *node.nest, {Indices(node.extents.size()), node.extents}, buffers};
  launcher.launch(
      tiles, (pitch + product.width) * bytes,
      [&](const ProcInfo &threads, const ProcInfo &grid) {
        thread = threads.id;
        lhs = viewSharedMemory(ib, 0, blocks.getDepth() * pitch, type);
        rhs = viewSharedMemory(ib, pitch * bytes,
                               blocks.getDepth() * product.width, type);
        emitGridStrideLoop(ib, grid, tiles, {0}, [&](const Index &number) {
          emitTile(stage, number);
        });
      });
}

LogicalResult vox::verifyGpuProduct(IndexBuilder &ib, const SweepPlan &plan) {
  if (plan.schedule.getStages().size() != 1)
    return emitError(ib.getLoc(),
                     "on a GPU, a stage with blocks has a sweep to itself");
  return GpuProductEmitter(ib, plan).verify();
}

void vox::emitGpuProduct(IndexBuilder &ib, const SweepPlan &plan,
                         const Buffers &buffers, Launcher &launcher) {
  GpuProductEmitter(ib, plan).emit(buffers, launcher);
}
