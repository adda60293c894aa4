//===- Combiner.h - The associative op of a reduction ---------------------===//
//
// A reduction is a loop that carries a partial result, and takes one term into
// it in each iteration. The op that does so is its combiner:
//
//   %sum = scf.for %i = %c0 to %n step %c1 iter_args(%partial = %zero) {
//     %term = tensor.extract %x[%i]
//     %next = arith.addf %partial, %term      // the combiner
//     scf.yield %next
//   }
//
// If the combiner is associative and commutative, and nothing else sees the
// partial result, then the terms may be grouped in any way: by lanes, by
// threads or by blocks. Vox treats floating-point sums and products so too, but
// only with groupings that don't depend on the number of threads.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_COMBINER_H
#define VOX_LIB_CODEGEN_ANALYSIS_COMBINER_H

#include "mlir/IR/Builders.h"

namespace mlir::vox {

/// Returns the combiner that computes `next` from `partial`, or null if there
/// is none, or if either value has another use that could observe the order.
Operation *findCombiner(Value partial, Value next);

/// The value `e` for which `combiner(x, e)` is `x`, bit for bit.
TypedAttr getNeutralElement(Operation *combiner);

/// Builds a copy of `combiner` on other operands, which may be vectors.
Value applyCombiner(OpBuilder &builder, Operation *combiner, Value lhs,
                    Value rhs);

/// Whether `op` is an `arith.extf` with `fastmath<reassoc>`. A long sum of f32
/// is taken in f64, and this flag allows a few of its terms to be added in f32
/// first, which saves most of the conversions.
bool isReassociableExtension(Operation *op);

/// If `term` is such an extension and only a sum uses it, returns the narrow
/// value that it extends. Otherwise returns null.
Value getUnwidenedTerm(Value term);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_COMBINER_H
