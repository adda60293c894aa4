//===- LinalgLoops.h - The loops and the body of a linalg op, again -------===//
//
// The gradient of a linalg op is made of ops that run over the same loops, and
// that have a copy of its body inside. They read its operands, and further
// tensors such as the cotangent. LinalgLoops lists all those tensors with their
// indexing maps, and builds such ops.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_DIFFERENTIATION_LINALGLOOPS_H
#define VOX_LIB_DIFFERENTIATION_LINALGLOOPS_H

#include "Differentiation/Rules.h"
#include "Utils/Scalar.h"

namespace mlir::vox {

/// A tensor, and where each point of an op's loops reads it.
struct Indexed {
  Value tensor;
  AffineMap map;
};

/// Whether `map` goes over all of `tensor`, with a loop of its own for each
/// dimension that has several elements.
bool coversOnce(AffineMap map, Value tensor);

/// The operands of a linalg op and further tensors, to build ops with its
/// loops.
class LinalgLoops {
public:
  LinalgLoops(TensorBuilder &b, linalg::LinalgOp op);

  /// Returns where the elements of `tensor` are among those of a Point.
  size_t append(Value tensor, AffineMap map) {
    operands.push_back({tensor, map});
    return operands.size() - 1;
  }

  /// One iteration: the index of each loop, and what is read there.
  struct Point {
    Shape loops;
    /// One for each operand.
    SmallVector<Value> elements;
  };
  /// Builds the reads of one iteration, as tensor.extract ops.
  Point readAt(ArrayRef<Size> loops) const;

  /// A linalg.generic that takes `init` through `step` at each point. `map`
  /// says which element a point goes to, and must cover `init` once.
  Value reduce(Value init, AffineMap map,
               function_ref<Value(const Point &, Value)> step) const;

  /// Copies the body. Partial results are zero in it, so it yields their terms.
  void inlineBody(const Point &point, IRMapping &mapping) const;

  /// Whether the op may write an element of `init` more than once.
  bool reduces(OpOperand &init) const;
  /// `tensor`, with zeros wherever `map` reaches.
  Value clear(Value tensor, AffineMap map) const;

  TensorBuilder &b;
  mutable linalg::LinalgOp op;

private:
  SmallVector<Indexed> operands;
};

/// How the cotangent of a result gets into the body, where the walk back
/// starts. For a sum, each term gets the cotangent as it is. For a maximum,
/// only the terms that win do.
struct Seed {
  /// The value of the body that it goes to.
  Value term;
  /// Its cotangent, given the copy of `term` at a point.
  std::function<Value(const LinalgLoops::Point &, Value)> get;
};

/// Finds the seed for `result`, and gives a reduction's init its cotangent.
/// Returns nothing if it has refused the op.
std::optional<Seed> getSeed(Reverse &reverse, LinalgLoops &nest,
                            OpResult result);

} // namespace mlir::vox

#endif // VOX_LIB_DIFFERENTIATION_LINALGLOOPS_H
