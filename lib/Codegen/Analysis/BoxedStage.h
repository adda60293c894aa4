//===- BoxedStage.h - A box of a stage, and the buffers around it ---------===//
//
// Once tiles and steps are settled, what is left to do is always the same:
// compute this box of this stage, from and into these buffers. The emitters get
// real buffers. The planners make up ones with the same strides, to see which
// vectors would suit.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_BOXEDSTAGE_H
#define VOX_LIB_CODEGEN_ANALYSIS_BOXEDSTAGE_H

#include "Codegen/Analysis/Buffer.h"
#include "Codegen/Analysis/Nest.h"

namespace mlir::vox {

struct BoxedStage {
  /// The address that `access` reads, in terms of the variables of `nest`.
  Index getAddress(const Nest::Access &access) const;
  /// The address that an element of `result` goes to, in the same terms.
  Index getResultAddress(Value result) const;
  /// A copy for the case that the last dimension has the extent `size`.
  BoxedStage specialize(int64_t size) const;

  Nest &nest;
  /// The positions to compute.
  Box box;
  /// Has a buffer for each source and each result of `nest`.
  const Buffers &buffers;
  /// Dynamic sizes that have a known value here.
  IndexContext::Substitution known = IndexContext::Substitution();
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_BOXEDSTAGE_H
