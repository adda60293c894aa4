//===- ProductKernel.cpp - A product, tile by tile ------------------------===//
//
// A block takes some rows and one panel's columns. For each `depth` terms it
// copies both factors into shared memory, and then each thread adds to the
// `rows` by `lanes` sums that it has in registers. A convolution's patches
// exist only there.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Emit/GPU/ProductKernel.h"
#include "Codegen/Analysis/Run.h"
#include "Codegen/Schedule/Machine.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::vox;

namespace {
class ProductKernel {
public:
  ProductKernel(IndexBuilder &b, const SweepJob &job);

  LogicalResult verify() const;
  void emit(const Buffers &buffers, Launcher &launcher);

private:
  using Substitution = IndexContext::Substitution;
  /// Puts `variables` at their `linear`-th position.
  void bind(ArrayRef<Nest::Variable> variables, const Index &linear,
            Substitution &substitution);
  Value loadIf(const Job &job, const Nest::Access &access,
               const Substitution &at, ArrayRef<Index> bounds);
  void copyFactors(const Job &job, const Index &firstTerm,
                   ArrayRef<Substitution> myRows, const Substitution &panel);
  SmallVector<Value> multiply(ValueRange sums);
  void emitTile(const Job &job, const Index &number);

  IndexBuilder &b;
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

ProductKernel::ProductKernel(IndexBuilder &b, const SweepJob &job)
    : b(b), indices(b.indices), node(*job.sweep.getLast().node),
      product(*node.product),
      blocks(job.schedule.getStages().back().getBlocks()),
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

LogicalResult ProductKernel::verify() const {
  int64_t depth = blocks.getDepth();
  if (llvm::all_of(ArrayRef{across, blocks.getLanes(), blocks.getRows(), depth},
                   llvm::isPowerOf2_64) &&
      depth <= Gpu::kBlockThreads &&
      blocks.getRows() * blocks.getLanes() <= Gpu::kMaxItemElements * 4 &&
      depth * (pitch + product.width) * getElementSize(product.lhs->source) <=
          Gpu::kMaxSharedBytes)
    return success();
  return emitError(b.getLoc(), "on a GPU, the sizes of blocks must be powers ")
         << "of two, for a tile that fits into " << Gpu::kMaxSharedBytes
         << " bytes, but are " << blocks;
}

void ProductKernel::bind(ArrayRef<Nest::Variable> variables,
                         const Index &linear, Substitution &substitution) {
  Index rest = b.pin(linear, {0});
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
Value ProductKernel::loadIf(const Job &job, const Nest::Access &access,
                            const Substitution &at, ArrayRef<Index> bounds) {
  Indices all(bounds);
  for (const Index &bound : product.bounds)
    all.push_back(indices.substitute(bound, at));
  auto load = [&]() -> SmallVector<Value> {
    return {loadLanes(b, job.buffers.at(access.source),
                      indices.substitute(job.getAddress(access), at), 0)};
  };
  auto skip = [&]() -> SmallVector<Value> {
    return {arith::ConstantOp::create(b, b.getZeroAttr(type))};
  };
  return b.emitChoice(b.areNonNegative(all), load, skip).front();
}

void ProductKernel::copyFactors(const Job &job, const Index &firstTerm,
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
        loadIf(job, *product.lhs, at, terms - 1 - firstTerm - term),
        row * -1 + height - 1);
  }
  Atom column = *node.nest->dims.back().index.getAtom();
  for (int64_t first = 0; first < depth * width; first += Gpu::kBlockThreads) {
    Index place = thread + first, line = indices.floorDiv(place, width);
    Substitution at = panel;
    at[column] = at[column] + b.pin(indices.mod(place, width));
    bind(product.getLoops(), firstTerm + line, at);
    copies.emplace_back(
        &rhs, place,
        loadIf(job, *product.panels, at, terms - 1 - firstTerm - line),
        line * -1 + depth - 1);
  }
  // The loads are under way while slower warps finish the last terms.
  gpu::BarrierOp::create(b);
  for (auto &copy : copies)
    b.emitIf(b.areNonNegative(std::get<3>(copy)), [&] {
      storeLanes(b, *std::get<0>(copy), std::get<1>(copy), std::get<2>(copy),
                 false);
    });
  gpu::BarrierOp::create(b);
}

/// Returns the sums of the terms in shared memory, added to `sums` if any.
SmallVector<Value> ProductKernel::multiply(ValueRange sums) {
  int64_t lanes = blocks.getLanes();
  Index column = indices.mod(thread, across) * lanes;
  Index row = indices.floorDiv(thread, across) * blocks.getRows();
  auto load = [&](const Buffer &buffer, const Index &address, int64_t count) {
    return loadLanes(b, buffer, address, llvm::to_vector(llvm::seq(count)));
  };
  SmallVector<Value> results(sums);
  results.resize(blocks.getRows());
  for (int64_t term : llvm::seq(blocks.getDepth())) {
    Value xs = load(lhs, row + term * pitch, blocks.getRows());
    Value ys = load(rhs, column + term * product.width, lanes);
    for (auto [i, sum] : llvm::enumerate(results)) {
      Value x = b.widen(
          getLanes(xs) == 1 ? xs : vector::ExtractOp::create(b, xs, i), lanes);
      if (sum && blocks.getFused())
        sum = math::FmaOp::create(b, x, ys, sum);
      else if (Value next = arith::MulFOp::create(b, x, ys); sum)
        sum = arith::AddFOp::create(b, sum, next);
      else
        sum = next;
    }
  }
  return results;
}

void ProductKernel::emitTile(const Job &job, const Index &number) {
  int64_t depth = blocks.getDepth(), lanes = blocks.getLanes();
  Indices tile = indices.delinearize(number, {batches, rowTiles, panels});
  Index firstRow =
      b.pin(tile[1], {0, indices.getInterval(rowTiles - 1).high}) * height;
  Index firstColumn =
      b.pin(tile[2], {0, indices.getInterval(panels - 1).high}) * product.width;
  Atom column = *node.nest->dims.back().index.getAtom();
  Substitution panel{{column, firstColumn}};
  bind(batchDims, tile[0], panel);

  // Rows past the last repeat it, and aren't stored.
  SmallVector<Substitution, 0> myRows;
  for (int64_t row = 0; row < height; row += Gpu::kBlockThreads / depth)
    bind(rowDims,
         b.min(firstRow + indices.floorDiv(thread, depth) + row, rows - 1),
         myRows.emplace_back(panel));

  Value result = node.values.front();
  auto sumType = VectorType::get(lanes, getElementTypeOrSelf(result));
  auto addTerms = [&](const Index &turn, ValueRange sums) {
    copyFactors(job, turn * depth, myRows, panel);
    return multiply(sums);
  };
  // A long sum is wider than its terms, which are added by the few hundred.
  constexpr int64_t kNarrowTerms = 256;
  Index turns = b.pin(indices.ceilDiv(terms, depth), {0});
  auto getZeros = [&](Type element) {
    return SmallVector<Value>(
        blocks.getRows(),
        arith::ConstantOp::create(b, b.getZeroAttr(sumType.clone(element))));
  };
  int64_t period = std::max<int64_t>(kNarrowTerms / depth, 1);
  auto addWidened = [&](const Index &part, ValueRange sums) {
    SmallVector<Value> parts =
        b.emitFold(part * period, b.min(part * period + period, turns), 1,
                   getZeros(type), addTerms);
    for (auto [narrow, sum] : llvm::zip_equal(parts, sums))
      narrow = arith::AddFOp::create(b, sum,
                                     arith::ExtFOp::create(b, sumType, narrow));
    return parts;
  };
  SmallVector<Value> sums =
      sumType.getElementType() == type
          ? b.emitFold(0, turns, 1, getZeros(type), addTerms)
          : b.emitFold(0, indices.ceilDiv(turns, period), 1,
                       getZeros(sumType.getElementType()), addWidened);

  const Buffer &buffer = job.buffers.at(result);
  Index myColumn = firstColumn + b.pin(indices.mod(thread, across)) * lanes;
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
      Value value = isWide ? sum : vector::ExtractOp::create(b, sum, lane);
      b.emitIf(b.areNonNegative({rows - 1 - row, room - lane}), [&] {
        storeLanes(b, buffer,
                   indices.substitute(job.getResultAddress(result), at), value,
                   false);
      });
    }
  }
}

void ProductKernel::emit(const Buffers &buffers, Launcher &launcher) {
  rowTiles = b.pin(indices.ceilDiv(rows, height), {1});
  panels = b.pin(indices.ceilDiv(node.extents.back(), product.width), {1});
  Index tiles = b.pin(batches * rowTiles * panels, {1});
  int64_t bytes = blocks.getDepth() * getElementSize(product.lhs->source);
  Job job{*node.nest, {Indices(node.extents.size()), node.extents}, buffers};
  launcher.launch(
      tiles, (pitch + product.width) * bytes,
      [&](const Team &threads, const Team &grid) {
        thread = threads.member;
        lhs = viewSharedMemory(b, 0, blocks.getDepth() * pitch, type);
        rhs = viewSharedMemory(b, pitch * bytes,
                               blocks.getDepth() * product.width, type);
        emitShare(b, grid, tiles, {0},
                  [&](const Index &number) { emitTile(job, number); });
      });
}

LogicalResult vox::verifyProductKernel(IndexBuilder &b, const SweepJob &job) {
  if (job.schedule.getStages().size() != 1)
    return emitError(b.getLoc(),
                     "on a GPU, a stage with blocks has a sweep to itself");
  return ProductKernel(b, job).verify();
}

void vox::emitProductKernel(IndexBuilder &b, const SweepJob &job,
                            const Buffers &buffers, Launcher &launcher) {
  ProductKernel(b, job).emit(buffers, launcher);
}
