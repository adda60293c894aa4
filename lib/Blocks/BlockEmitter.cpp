//===- BlockEmitter.cpp - The ops that compute one block ------------------===//

#include "Blocks/BlockEmitter.h"
#include "Codegen/Form/Gather.h"
#include "Codegen/Form/LinalgBody.h"
#include "Codegen/Form/Views.h"

using namespace mlir;
using namespace mlir::vox;

static Indices getBegin(const Piece &piece) {
  return llvm::map_to_vector<0>(piece.bounds.spans, std::mem_fn(&Span::low));
}

Shape BlockEmitter::getShape(const Piece &piece) {
  Shape shape;
  for (auto [span, motion] :
       llvm::zip_equal(piece.bounds.spans, piece.motions)) {
    Index size = span.high - span.low + 1;
    shape.push_back(b.get(
        toValue(motion ? ib.choose(piece.bounds.margin, size, 0) : size)));
  }
  return shape;
}

Value BlockEmitter::getTensor(const Piece &piece, Value whole) const {
  ArrayRef<Value> tensors = held.at(&piece).tensors;
  return tensors[piece.stored ? 0 : cast<OpResult>(whole).getResultNumber()];
}

/// Where a position of the whole tensor lies in what holds `source`.
Shape BlockEmitter::locate(const Piece &source, ArrayRef<Index> position) {
  ArrayRef<Index> origin = held.at(&source).origin;
  auto emitAll = [&](ArrayRef<Index> indices) {
    return llvm::map_to_vector<5>(
        indices, [&](const Index &index) { return b.get(toValue(index)); });
  };
  const BlockGraph::CutShape &from = *graph.findCutShape(source.value);
  const BlockGraph::CutShape &to = source.stored ? *source.stored : from;
  if (from.extents == to.extents) {
    Indices shifted(position);
    for (auto [index, first] : llvm::zip_equal(shifted, origin))
      index = index - first;
    return emitAll(shifted);
  }
  // A result is reshaped only between its cut dimensions.
  Shape found;
  size_t done = 0;
  auto reshapeUpTo = [&](size_t dim, size_t axis) {
    found.append(reshapePosition(
        b, emitAll(position.slice(done, dim - done)),
        emitAll(ArrayRef(from.extents).slice(done, dim - done)),
        emitAll(
            ArrayRef(to.extents).slice(found.size(), axis - found.size()))));
    done = dim + 1;
  };
  for (auto [dim, axis] :
       llvm::zip(from.isCut.set_bits(), to.isCut.set_bits())) {
    reshapeUpTo(dim, axis);
    found.push_back(b.get(toValue(position[dim] - origin[axis])));
  }
  reshapeUpTo(position.size(), to.extents.size());
  return found;
}

void BlockEmitter::emitGather(const Piece &piece, Nest &nest) {
  auto op = cast<linalg::GenericOp>(nest.op);
  Shape shape = getShape(piece);
  Indices begin = getBegin(piece);
  auto outs = llvm::map_to_vector(op->getResults(), [&](Value result) {
    return b.empty(shape, getElementTypeOrSelf(result));
  });
  auto compute = [&](ValueRange local) {
    IndexContext::Substitution shift;
    SmallVector<Value> position;
    for (auto [index, first, dim] : llvm::zip_equal(local, begin, nest.dims)) {
      Index whole = graph.indices.getSymbol(index) + first;
      position.push_back(toValue(whole));
      dim.bind(whole, shift);
    }
    IRMapping mapping;
    for (Value input : getInputs(op))
      mapping.map(input, wholes.lookupOrDefault(input));
    SmallVector<Value> elements = inlineGather(ib, op, position, mapping);
    bool hasPlainLoops = true;
    for (auto &[original, variable] : nest.loops) {
      auto loop = cast<scf::ForOp>(mapping.lookup(original));
      hasPlainLoops &=
          isZeroInteger(loop.getLowerBound()) && isOneInteger(loop.getStep());
      variable.bind(graph.indices.getSymbol(loop.getInductionVar()), shift);
    }

    for (const Nest::Access &access : nest.accesses) {
      const Piece *source = piece.sources.lookup(access.op);
      if (!source)
        continue;
      auto read = cast<tensor::ExtractOp>(mapping.lookup(access.op));
      OpBuilder::InsertionGuard restore(ib);
      ib.setInsertionPoint(read);
      // As a polynomial, the start of a piece cancels against its source's.
      Indices at;
      for (auto [index, value] :
           llvm::zip_equal(access.position, read.getIndices()))
        at.push_back(hasPlainLoops && findFootprint(nest, access, index) &&
                             graph.isShapeOnly(index)
                         ? graph.indices.substitute(index, shift)
                         : graph.indices.getSymbol(value));
      read.getIndicesMutable().assign(b.getValues(locate(*source, at)));
      read.getTensorMutable().set(getTensor(*source, access.source));
    }
    return elements;
  };
  held[&piece] = {createGather(ib, b.loc, outs, compute).getResults(), begin};
}

Value BlockEmitter::crop(const Piece &piece, const Piece &wanted) {
  Value tensor = getTensor(piece, wanted.value);
  Value empty = b.empty(getShape(wanted), getElementTypeOrSelf(tensor));
  auto read = [&](ValueRange local) -> SmallVector<Value> {
    Indices position = getBegin(wanted);
    for (auto [index, offset] : llvm::zip_equal(position, local))
      index = index + graph.indices.getSymbol(offset);
    return {b.extract(tensor, locate(piece, position))};
  };
  return createGather(ib, b.loc, empty, read).getResult(0);
}

Value BlockEmitter::reduce(Operation *op, Value terms) {
  Operation *combiner = BlockGraph::findReduction(op);
  Shape shape(cast<ShapedType>(op->getResult(0).getType()).getRank());
  SmallVector<AffineExpr> read;
  unsigned nextLoop = shape.size();
  for (auto [size, kept] :
       llvm::zip_equal(b.getShape(terms), BlockGraph::getKeptDims(op))) {
    if (kept)
      shape[*kept] = size;
    read.push_back(ib.getAffineDimExpr(kept ? *kept : nextLoop++));
  }
  Value neutral = b.create<arith::ConstantOp>(getNeutralElement(combiner));
  return b.combine(terms, {read}, b.fill(shape, neutral), [&](ValueRange x) {
    return applyCombiner(b.builder, combiner, x[1], x[0]);
  });
}

void BlockEmitter::mapWholeInputs(Operation *op) {
  for (Value input : getInputs(op))
    if (graph.findCutShape(input))
      wholes.map(input, b.cast(getTensor(pieces.getWhole(input), input),
                               input.getType()));
}

SmallVector<Operation *>
BlockEmitter::emitPieces(ArrayRef<Operation *> effects) {
  SmallVector<Operation *> copies;
  for (Operation *op : graph.getOps()) {
    b.loc = op->getLoc();
    ib.setLoc(b.loc);
    bool isEffect = llvm::is_contained(effects, op);
    ArrayRef<Piece *> needed = pieces.getComputed(op);
    if (Nest *nest = graph.findNest(op)) {
      for (const Piece *piece : needed)
        emitGather(*piece, *nest);
    } else if (BlockGraph::findReduction(op)) {
      for (const Piece *piece : needed) {
        Value terms = crop(*piece->sources.at(op), pieces.getTerms(*piece));
        held[piece] = {{reduce(op, terms)}, getBegin(*piece)};
      }
    } else if (isEffect && graph.hasShapeOnlyInputs(op)) {
      copies.push_back(op);
    } else if (isEffect || !needed.empty()) {
      mapWholeInputs(op);
      Operation *copy = ib.clone(*op, wholes);
      if (isEffect)
        copies.push_back(copy);
    }
  }
  return copies;
}

Value BlockEmitter::emitRoot(const BlockGraph::Root &root, const Piece &piece) {
  b.loc = root.value.getLoc();
  ib.setLoc(b.loc);
  Piece own = pieces.getOwn(root.walked);
  // An empty block keeps its other sizes, and so is a neutral part of a total.
  own.bounds.margin = 0;
  Value block = crop(piece, own);
  if (root.value != root.walked)
    return reduce(root.value.getDefiningOp(), block);
  const BlockGraph::CutShape &walked = *graph.findCutShape(root.walked);
  if (walked.extents == root.stored.extents)
    return block;
  Shape shape, sizes = getShape(own);
  auto dim = walked.isCut.set_bits_begin();
  for (auto [axis, extent] : llvm::enumerate(root.stored.extents))
    shape.push_back(root.stored.isCut[axis] ? sizes[*dim++]
                                            : b.get(toValue(extent)));
  return b.reshape(block, shape);
}
