//===- BlockEmitter.h - The ops that compute one block --------------------===//
//
// An op in gather form is a function of the position in the whole tensor. So a
// piece of it is the same body over fewer positions, with the piece's start
// added to the position, and the start of its source's piece taken off each
// read:
//
//   y[i]     = 0 <= i - 1 ? x[i - 1] : 0
//   piece[i] = 0 <= begin + i - 1 ? region[begin + i - 1 - origin] : 0
//
// The guard still sees the whole tensor, so pads and divisors can't come out
// differently, and no op needs a rule for blocks.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_BLOCKS_BLOCKEMITTER_H
#define VOX_LIB_BLOCKS_BLOCKEMITTER_H

#include "Blocks/Pieces.h"
#include "Utils/TensorBuilder.h"

#include "mlir/IR/IRMapping.h"

namespace mlir::vox {

/// Builds a smaller copy of each op for each of its pieces, at the insertion
/// point of `ib`.
class BlockEmitter {
public:
  BlockEmitter(BoundsBuilder &ib, const Pieces &pieces)
      : ib(ib), b(ib, ib.getLoc()), graph(ib.graph), pieces(pieces) {}

  /// Says where a stored piece is: in `region`, which starts at `origin`. Both
  /// are in terms of the stored tensor.
  void bind(const Piece &piece, Value region, ArrayRef<Index> origin) {
    held[&piece] = {{region}, Indices(origin)};
  }
  /// Builds all pieces. Returns the copies of those of `effects` that read
  /// data, and the others as they are.
  SmallVector<Operation *> emitPieces(ArrayRef<Operation *> effects);
  /// The block of a result, or the part of a total. `piece` holds what it
  /// walks.
  Value emitRoot(const BlockGraph::Root &root, const Piece &piece);

private:
  struct Held {
    SmallVector<Value> tensors;
    Indices origin;
  };

  Shape getShape(const Piece &piece);
  Value getTensor(const Piece &piece, Value whole) const;
  Value toValue(const Index &index) { return ib.emit(index); }
  void emitGather(const Piece &piece, Nest &nest);
  Shape locate(const Piece &source, ArrayRef<Index> position);
  /// Exactly `wanted`, from a piece that holds it.
  Value crop(const Piece &piece, const Piece &wanted);
  Value reduce(Operation *op, Value terms);
  void mapWholeInputs(Operation *op);

  BoundsBuilder &ib;
  TensorBuilder b;
  BlockGraph &graph;
  const Pieces &pieces;
  DenseMap<const Piece *, Held> held;
  /// What is computed from data, but not piece by piece.
  IRMapping wholes;
};

} // namespace mlir::vox

#endif // VOX_LIB_BLOCKS_BLOCKEMITTER_H
