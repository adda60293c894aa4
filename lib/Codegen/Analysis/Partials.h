//===- Partials.h - A stage of which only the total matters ---------------===//
//
// `partials[n, 1, 1, p]` combines some of `terms[n, i, j]`, and each term is in
// just one of the `p`. Its reader combines all those, so a schedule is free to
// deal the terms out in another way: a block's tiles to each `p`.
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
