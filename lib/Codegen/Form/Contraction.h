//===- Contraction.h - A linalg op that multiplies matrices ---------------===//
//
// Sorts the loops of a matrix product, an einsum or a convolution by their part
// in the product. In
//
//   y[n, h, w, f] += x[n, h + i, w + j, c] * k[i, j, c, f]
//
// `k` is the rhs, `f` its columns, `i`, `j` and `c` the terms, and `n`, `h` and
// `w` the others. Upstream's inferContractionDims() doesn't take windows such
// as `h + i`.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_FORM_CONTRACTION_H
#define VOX_LIB_CODEGEN_FORM_CONTRACTION_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::vox {

/// Loops of a linalg op, by their numbers.
using LoopList = SmallVector<unsigned>;

struct Multiplicand {
  bool has(unsigned loop) const { return map.isFunctionOfDim(loop); }
  /// The last of its dimensions that `loop` moves along, or -1.
  int64_t findDim(unsigned loop) const {
    int64_t dim = static_cast<int64_t>(map.getNumResults()) - 1;
    while (dim >= 0 && !map.getResult(dim).isFunctionOfDim(loop))
      --dim;
    return dim;
  }

  Value tensor;
  AffineMap map;
  /// What is applied to each element before it is multiplied, if anything.
  Operation *conversion = nullptr;
};

class Contraction {
public:
  explicit Contraction(linalg::LinalgOp op)
      : op(op), ranges(op.getStaticLoopRanges()) {}

  /// Fills in the fields. Fails unless `op` is a product that is worth panels.
  LogicalResult match(bool isForGpu);

  /// Whether each term of the lhs is far from the last, as in a transposed
  /// matrix. Such addresses compete for the same few sets of a cache.
  bool isReadAcrossRows() const;

  linalg::LinalgOp op;
  arith::MulFOp multiply;
  Multiplicand lhs, rhs;
  /// In the order of the result: the loops that only the rhs has, and the rest.
  LoopList columns, others;
  /// The loops that are summed over, in the order of the lhs.
  LoopList terms;

private:
  LogicalResult findFactors();
  LogicalResult chooseSides();
  LogicalResult sortLoops();
  /// The iterations of `loops` together, at typical sizes.
  double estimate(ArrayRef<unsigned> loops) const;

  SmallVector<int64_t> ranges;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_FORM_CONTRACTION_H
