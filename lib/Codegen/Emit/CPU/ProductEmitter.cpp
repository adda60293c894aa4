//===- ProductEmitter.cpp - The loops over a box of a product -------------===//

#include "Codegen/Emit/CPU/ProductEmitter.h"

#include "Codegen/Emit/CPU/PanelFunction.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::vox;

static Index countRows(const Product &product, const Indices &size) {
  Index rows = 1;
  for (unsigned dim : product.rowDims)
    rows = rows * size[dim];
  return rows;
}

Index vox::countTableEntries(const Product &product, kernel::BlocksAttr blocks,
                             const Indices &size) {
  return countRows(product, size) * 2 + blocks.getDepth();
}

namespace {
class ProductEmitter {
public:
  ProductEmitter(IndexBuilder &ib, SymbolTable &symbols,
                 const BoxedStage &stage, const Product &product,
                 kernel::BlocksAttr blocks, Value table);

  void emit() {
    forEachPosition(product.batchDims, 0, [&](const Index &) { emitBox(); });
  }

private:
  /// Binds `dims` to each position of the box in turn. `body` gets its number.
  void forEachPosition(ArrayRef<unsigned> dims, const Index &number,
                       function_ref<void(const Index &)> body);
  Index here(const Index &index) { return indices.substitute(index, bound); }
  void writeTable(const Index &entry, const Index &value) {
    memref::StoreOp::create(ib, ib.emit(value), table, ib.emit(entry));
  }
  /// The first of the segments that the bounds leave, and how many those are.
  std::pair<Index, Index> findSegments();
  void emitBox();
  void listSegments(const Index &first, const Index &count, const Index &skip);
  void emitPanels(const Index &segments, const Index &terms,
                  const Index &firstTerm, const Index &isLater);

  IndexBuilder &ib;
  IndexContext &indices;
  SymbolTable &symbols;
  const BoxedStage &stage;
  const Product &product;
  kernel::BlocksAttr blocks;
  Value table;
  IndexContext::Substitution bound;
  /// The address in the lhs is the sum of these.
  Index rowAddress, termAddress;
  /// The loops over the segments, and the terms of one.
  ArrayRef<Nest::Variable> outerLoops;
  Index length = 1, stride;
};
} // namespace

ProductEmitter::ProductEmitter(IndexBuilder &ib, SymbolTable &symbols,
                               const BoxedStage &stage, const Product &product,
                               kernel::BlocksAttr blocks, Value table)
    : ib(ib), indices(ib.indices), symbols(symbols), stage(stage),
      product(product), blocks(blocks), table(table),
      outerLoops(product.getLoops()) {
  Index address = stage.getAddress(*product.lhs);
  rowAddress = atZero(indices, address, outerLoops);
  termAddress = address - rowAddress;
  stride = getSlope(indices, termAddress, outerLoops.back());
  size_t bounded = product.bounds.empty() ? 0 : 1;
  for (; outerLoops.size() > bounded &&
         getSlope(indices, termAddress, outerLoops.back()) == stride * length;
       outerLoops = outerLoops.drop_back())
    length = length * outerLoops.back().extent;
  termAddress = atZero(indices, termAddress,
                       product.getLoops().drop_front(outerLoops.size()));
  length = ib.materialize(ib.max(length, 0), {0});
}

void ProductEmitter::forEachPosition(ArrayRef<unsigned> dims,
                                     const Index &number,
                                     function_ref<void(const Index &)> body) {
  if (dims.empty())
    return body(number);
  unsigned dim = dims.front();
  ib.emitLoop(0, stage.box.size[dim], 1, [&](const Index &index) {
    stage.nest.dims[dim].bind(stage.box.low[dim] + index, bound);
    forEachPosition(dims.drop_front(), number * stage.box.size[dim] + index,
                    body);
  });
}

/// Lists where `count` segments start, `skip` terms into each.
void ProductEmitter::listSegments(const Index &first, const Index &count,
                                  const Index &skip) {
  Indices extents = llvm::map_to_vector<0>(
      outerLoops, [](const Nest::Variable &loop) { return loop.extent; });
  ib.emitIf(ib.areNonNegative(count - 1), [&] {
    ib.emitLoop(0, count, 1, [&](const Index &i) {
      IndexContext::Substitution iterations;
      for (auto [loop, iteration] : llvm::zip_equal(
               outerLoops,
               indices.delinearize(ib.materialize(first + i, {0}), extents)))
        loop.bind(iteration, iterations);
      writeTable(i,
                 indices.substitute(termAddress, iterations) + skip * stride);
    });
  });
}

/// Adds `segments` of so many `terms` to the sums of all the box's columns.
void ProductEmitter::emitPanels(const Index &segments, const Index &terms,
                                const Index &firstTerm, const Index &isLater) {
  int64_t width = product.width;
  const Index &low = stage.box.low.back();
  Index high = low + stage.box.size.back();
  Index start = here(atZero(
      indices,
      atZero(indices, stage.getAddress(*product.panels), product.getLoops()),
      stage.nest.dims.back()));
  Index panelSize = width;
  for (const Nest::Variable &loop : product.getLoops())
    panelSize = panelSize * loop.extent;
  auto getFlat = [&](Value tensor) { return stage.buffers.at(tensor).flat; };
  ib.emitLoop(indices.floorDiv(low, width), indices.ceilDiv(high, width), 1,
              [&](const Index &panel) {
                Index column = panel * width;
                emitPanelCall(ib, symbols, blocks, width,
                              {getFlat(product.lhs->source),
                               getFlat(product.panels->source),
                               getFlat(stage.nest.getResults().front()), table,
                               countRows(product, stage.box.size), segments,
                               terms, stride,
                               start + panel * panelSize + firstTerm * width,
                               column, low - column, high - column, isLater});
              });
}

std::pair<Index, Index> ProductEmitter::findSegments() {
  Index inner = ib.min(length, 1);
  if (outerLoops.empty())
    return {0, inner};
  const Nest::Variable &outermost = outerLoops.front();
  for (const Nest::Variable &loop : outerLoops.drop_front())
    inner = inner * ib.max(loop.extent, 0);
  Index begin = 0, end = outermost.extent;
  for (const Index &bound : product.bounds) {
    int64_t slope = *getSlope(indices, bound, outermost).getConstant();
    Index room = indices.floorDiv(here(atZero(indices, bound, outermost)),
                                  std::abs(slope));
    if (slope > 0)
      begin = ib.max(begin, room * -1);
    else
      end = ib.min(end, room + 1);
  }
  return {ib.materialize(begin * inner, {0}),
          ib.materialize(ib.max(end - begin, 0) * inner, {0})};
}

void ProductEmitter::emitBox() {
  // Where column 0 would be. The scratch of a single column has no stride.
  const Index &low = stage.box.low.back();
  Index result = indices.substitute(
                     stage.getResultAddress(stage.nest.getResults().front()),
                     {{*stage.nest.dims.back().index.getAtom(), low}}) -
                 low;
  forEachPosition(product.rowDims, 0, [&](const Index &row) {
    writeTable(row * 2 + blocks.getDepth(), here(rowAddress));
    writeTable(row * 2 + blocks.getDepth() + 1, here(result));
  });

  // A block has whole segments, or else a piece of one. There is a block even
  // if there are no terms, since it stores the zeros.
  struct Cut {
    Index count, size;
  };
  auto cutEvenly = [&](const Index &whole, const Index &most) {
    Index count = ib.materialize(ib.max(indices.ceilDiv(whole, most), 1), {1});
    return Cut{count, ib.materialize(indices.ceilDiv(whole, count), {0})};
  };
  Index start, segments;
  std::tie(start, segments) = findSegments();
  Cut pieces = cutEvenly(length * ib.min(segments, 1), blocks.getDepth());
  Index most = indices.floorDiv(blocks.getDepth(), ib.max(length, 1));
  Cut groups = cutEvenly(segments, ib.materialize(ib.max(most, 1), {1}));
  ib.emitLoop(0, groups.count, 1, [&](const Index &group) {
    Index done = group * groups.size, first = start + done;
    Index count = ib.materialize(ib.min(groups.size, segments - done));
    ib.emitLoop(0, pieces.count, 1, [&](const Index &piece) {
      Index skip = piece * pieces.size;
      listSegments(first, count, skip);
      emitPanels(count, ib.min(pieces.size, length - skip),
                 first * length + skip, group + piece);
    });
  });
}

void vox::emitProduct(IndexBuilder &ib, SymbolTable &symbols,
                      const BoxedStage &stage, const Product &product,
                      kernel::BlocksAttr blocks, Value table) {
  ib.emitIf(ib.arePositive(stage.box.size), [&] {
    ProductEmitter(ib, symbols, stage, product, blocks, table).emit();
  });
}
