//===- Partials.h - A stage of which only the total matters ---------------===//
//
// Take `y[n] = sum(terms[n, i, j])` in two stages. `partials[n, 0, 0, p]` sums
// the p-th share of the terms, and `y` sums all the shares. Nothing else reads
// `partials`, so it doesn't matter which share a term is in, as long as it is
// in exactly one.
//
// The mark `partial` on a stage gives a schedule that freedom. A march uses it
// to make each share the terms that one thread block computes anyway, so that
// the terms are never stored.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_PARTIALS_H
#define VOX_LIB_CODEGEN_ANALYSIS_PARTIALS_H

#include "Codegen/Analysis/Nest.h"

namespace mlir::vox {

/// One result of a stage that is marked `partial`.
struct Partial {
  /// One for each result of `nest`, or none unless one stage has all the terms.
  static SmallVector<Partial, 0> match(const Nest &nest);

  Value terms;
  Operation *combiner;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_PARTIALS_H
