//===- Pieces.h - What one block needs of each tensor ---------------------===//
//
// This is bounds inference for a block. From the roots back to what is stored,
// each op asks its sources for the boxes that it reads. For a block [b, e) of
// `y[i] = x[i - 1] + x[i + 1] - x[0]`, the reads ask for
//
//   [b - 1, e - 1)   [b + 1, e + 1)   [0, 1)
//
// The first two move together, and become one piece, [b - 1, e + 1). The third
// stays a piece of its own, since one box around all three would reach back to
// 0 from every block. A computed tensor is computed once for each of its
// pieces.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_BLOCKS_PIECES_H
#define VOX_LIB_BLOCKS_PIECES_H

#include "Blocks/Bounds.h"
#include "Blocks/Motion.h"

#include <deque>

namespace mlir::vox {

/// A box of the results of one op, or of a stored tensor.
struct Piece {
  /// The stored tensor, or any result of the op.
  Value value;
  const BlockGraph::Stored *stored = nullptr;
  /// No spans for what can only be computed whole.
  Bounds bounds = {};
  /// For each axis, how it follows the block. Nothing if all of it is needed.
  SmallVector<std::optional<Motion>, 0> motions = {};
  /// The piece that each tensor.extract reads. A reduction has its terms here.
  DenseMap<Operation *, const Piece *> sources =
      DenseMap<Operation *, const Piece *>();
};

class Pieces {
public:
  /// `block` has a span for each dimension of the space of `sweep`.
  Pieces(BoundsBuilder &ib, const BlockGraph::Sweep &sweep, const Bounds &block)
      : ib(ib), graph(ib.graph), sweep(sweep), block(block) {}

  /// Fails with an error at the op that would need all of a cut axis.
  LogicalResult infer();

  /// The part of `value` that the block is, if the space is its cut dimensions.
  Piece getOwn(Value value) const;
  /// For each root of the sweep, the piece that holds what it walks.
  ArrayRef<const Piece *> getRoots() const { return roots; }
  ArrayRef<Piece *> getStored() const { return stored; }
  ArrayRef<Piece *> getComputed(Operation *op) const;
  /// The piece that is all of `value`, which an op has asked for.
  const Piece &getWhole(Value value) const { return *wholes.at(value); }
  /// What a piece of a reduction needs of its terms.
  Piece getTerms(const Piece &piece) const;

private:
  Piece getAll(Value value) const;
  const Piece *request(Piece wanted, const Piece *neighbour = nullptr);
  LogicalResult requestWhole(Operation *user, Value value);
  LogicalResult followAccesses(Piece &piece, Nest &nest);
  LogicalResult visit(Operation *op);

  BoundsBuilder &ib;
  BlockGraph &graph;
  const BlockGraph::Sweep &sweep;
  const Bounds &block;
  std::deque<Piece> all;
  SmallVector<Piece *> stored;
  SmallVector<const Piece *> roots;
  DenseMap<Operation *, SmallVector<Piece *>> computed;
  DenseMap<Value, const Piece *> wholes;
};

/// Starts an error about `op`, by the name that it had in the program.
InFlightDiagnostic refuseToCut(Operation *op);

} // namespace mlir::vox

#endif // VOX_LIB_BLOCKS_PIECES_H
