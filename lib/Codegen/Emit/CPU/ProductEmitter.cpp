//===- ProductEmitter.cpp - The loops over a box of a product -------------===//
//
// The lhs is read where it lies. A table gives the address of each of its rows,
// and of each segment: a stretch of terms that are equally far apart. A 3x3x3
// convolution over 32 channels has 9 segments of 96 terms, and its patches are
// never stored.
//
//===----------------------------------------------------------------------===//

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
  ProductEmitter(IndexBuilder &b, SymbolTable &symbols, const Job &job,
                 const Product &product, kernel::BlocksAttr blocks,
                 Value table);

  void emit() {
    forEachPosition(product.batchDims, 0, [&](const Index &) { emitBox(); });
  }

private:
  /// Binds `dims` to each position of the box in turn. `body` gets its number.
  void forEachPosition(ArrayRef<unsigned> dims, const Index &number,
                       function_ref<void(const Index &)> body);
  Index here(const Index &index) { return indices.substitute(index, bound); }
  void writeTable(const Index &entry, const Index &value) {
    memref::StoreOp::create(b, b.emit(value), table, b.emit(entry));
  }
  /// The first of the segments that the bounds leave, and how many those are.
  std::pair<Index, Index> findSegments();
  void emitBox();
  void listSegments(const Index &first, const Index &count, const Index &skip);
  void emitPanels(const Index &segments, const Index &terms,
                  const Index &firstTerm, const Index &isLater);

  IndexBuilder &b;
  IndexContext &indices;
  SymbolTable &symbols;
  const Job &job;
  const Product &product;
  kernel::BlocksAttr blocks;
  Value table;
  IndexContext::Substitution bound;
  /// The address in the lhs is the sum of these.
  Index rowAddress, termAddress;
  /// The loops over the segments, and the terms of one.
  ArrayRef<Nest::Variable> outerLoops;
  Index length = 1, step;
};
} // namespace

ProductEmitter::ProductEmitter(IndexBuilder &b, SymbolTable &symbols,
                               const Job &job, const Product &product,
                               kernel::BlocksAttr blocks, Value table)
    : b(b), indices(b.indices), symbols(symbols), job(job), product(product),
      blocks(blocks), table(table), outerLoops(product.getLoops()) {
  Index address = job.getAddress(*product.lhs);
  rowAddress = atZero(indices, address, outerLoops);
  termAddress = address - rowAddress;
  step = getStep(indices, termAddress, outerLoops.back());
  size_t bounded = product.bounds.empty() ? 0 : 1;
  for (; outerLoops.size() > bounded &&
         getStep(indices, termAddress, outerLoops.back()) == step * length;
       outerLoops = outerLoops.drop_back())
    length = length * outerLoops.back().extent;
  termAddress = atZero(indices, termAddress,
                       product.getLoops().drop_front(outerLoops.size()));
  length = b.pin(b.max(length, 0), {0});
}

void ProductEmitter::forEachPosition(ArrayRef<unsigned> dims,
                                     const Index &number,
                                     function_ref<void(const Index &)> body) {
  if (dims.empty())
    return body(number);
  unsigned dim = dims.front();
  b.emitLoop(0, job.box.size[dim], 1, [&](const Index &index) {
    if (std::optional<Atom> atom = job.nest.dims[dim].index.getAtom())
      bound[*atom] = job.box.low[dim] + index;
    forEachPosition(dims.drop_front(), number * job.box.size[dim] + index,
                    body);
  });
}

/// Lists where `count` segments start, `skip` terms into each.
void ProductEmitter::listSegments(const Index &first, const Index &count,
                                  const Index &skip) {
  Indices extents = llvm::map_to_vector<0>(
      outerLoops, [](const Nest::Variable &loop) { return loop.extent; });
  b.emitIf(b.areNonNegative(count - 1), [&] {
    b.emitLoop(0, count, 1, [&](const Index &i) {
      IndexContext::Substitution turns;
      for (auto [loop, turn] : llvm::zip_equal(
               outerLoops, indices.delinearize(b.pin(first + i, {0}), extents)))
        if (std::optional<Atom> atom = loop.index.getAtom())
          turns[*atom] = turn;
      writeTable(i, indices.substitute(termAddress, turns) + skip * step);
    });
  });
}

/// Adds `segments` of so many `terms` to the sums of all the box's columns.
void ProductEmitter::emitPanels(const Index &segments, const Index &terms,
                                const Index &firstTerm, const Index &isLater) {
  int64_t width = product.width;
  const Index &low = job.box.low.back();
  Index high = low + job.box.size.back();
  Index start = here(atZero(
      indices,
      atZero(indices, job.getAddress(*product.panels), product.getLoops()),
      job.nest.dims.back()));
  Index panelSize = width;
  for (const Nest::Variable &loop : product.getLoops())
    panelSize = panelSize * loop.extent;
  auto getFlat = [&](Value tensor) { return job.buffers.at(tensor).flat; };
  b.emitLoop(indices.floorDiv(low, width), indices.ceilDiv(high, width), 1,
             [&](const Index &panel) {
               Index column = panel * width;
               emitPanelCall(b, symbols, blocks, width,
                             {getFlat(product.lhs->source),
                              getFlat(product.panels->source),
                              getFlat(job.nest.getResults().front()), table,
                              countRows(product, job.box.size), segments, terms,
                              step,
                              start + panel * panelSize + firstTerm * width,
                              column, low - column, high - column, isLater});
             });
}

std::pair<Index, Index> ProductEmitter::findSegments() {
  Index inner = b.min(length, 1);
  if (outerLoops.empty())
    return {0, inner};
  const Nest::Variable &outermost = outerLoops.front();
  for (const Nest::Variable &loop : outerLoops.drop_front())
    inner = inner * b.max(loop.extent, 0);
  Index begin = 0, end = outermost.extent;
  for (const Index &bound : product.bounds) {
    int64_t slope = *getStep(indices, bound, outermost).getConstant();
    Index slack = indices.floorDiv(here(atZero(indices, bound, outermost)),
                                   std::abs(slope));
    if (slope > 0)
      begin = b.max(begin, slack * -1);
    else
      end = b.min(end, slack + 1);
  }
  return {b.pin(begin * inner, {0}), b.pin(b.max(end - begin, 0) * inner, {0})};
}

void ProductEmitter::emitBox() {
  // Where column 0 would be. The scratch of a single column has no stride.
  const Index &low = job.box.low.back();
  Index result =
      indices.substitute(job.getResultAddress(job.nest.getResults().front()),
                         {{*job.nest.dims.back().index.getAtom(), low}}) -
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
    Index count = b.pin(b.max(indices.ceilDiv(whole, most), 1), {1});
    return Cut{count, b.pin(indices.ceilDiv(whole, count), {0})};
  };
  Index start, segments;
  std::tie(start, segments) = findSegments();
  Cut pieces = cutEvenly(length * b.min(segments, 1), blocks.getDepth());
  Index most = indices.floorDiv(blocks.getDepth(), b.max(length, 1));
  Cut groups = cutEvenly(segments, b.pin(b.max(most, 1), {1}));
  b.emitLoop(0, groups.count, 1, [&](const Index &group) {
    Index done = group * groups.size, first = start + done;
    Index count = b.pin(b.min(groups.size, segments - done));
    b.emitLoop(0, pieces.count, 1, [&](const Index &piece) {
      Index skip = piece * pieces.size;
      listSegments(first, count, skip);
      emitPanels(count, b.min(pieces.size, length - skip),
                 first * length + skip, group + piece);
    });
  });
}

void vox::emitProduct(IndexBuilder &b, SymbolTable &symbols, const Job &job,
                      const Product &product, kernel::BlocksAttr blocks,
                      Value table) {
  Indices lasts = llvm::map_to_vector<0>(
      job.box.size, [](const Index &size) { return size - 1; });
  b.emitIf(b.areNonNegative(lasts), [&] {
    ProductEmitter(b, symbols, job, product, blocks, table).emit();
  });
}
