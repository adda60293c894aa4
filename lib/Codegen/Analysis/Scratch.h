//===- Scratch.h - The layout of a stage that stays in the cache ----------===//
//
// A stage that is read within its own sweep goes to scratch: a buffer of one
// worker, with room for what a step reads, which is reused from step to step.
//
// Where windows overlap, a step reads again most of what the last one did. The
// scratch is then a ring, which Halide calls folded storage. Row `i` is kept in
// slot `i % capacity`, so each new row replaces the one that no window needs
// any more, and nothing is ever moved. For y[i] = a[i] + a[i+1] + a[i+2], the
// ring of `a` has three slots (* marks what the step computes):
//
//             slot 0   slot 1   slot 2
//   warm-up    a0*
//   warm-up    a0       a1*
//   y0         a0       a1       a2*
//   y1         a3*      a1       a2
//   y2         a3       a4*      a2
//
// A buffer has at most one such axis. The choice of a schedule and its emission
// both use this layout, so that they agree on which elements are adjacent.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_SCRATCH_H
#define VOX_LIB_CODEGEN_ANALYSIS_SCRATCH_H

#include "Codegen/Analysis/Buffer.h"
#include "Codegen/Analysis/Sweep.h"

namespace mlir::vox {

/// The scratch of one result of a stage, for one worker.
struct Scratch {
  /// Lays out `part` for loops in `order`, whose tiles and steps have at most
  /// the sizes `tile` and `step`. `materialize` turns a size into a symbol that
  /// is never negative, which keeps the strides small polynomials.
  Scratch(IndexContext &indices, const Sweep::Part &part,
          ArrayRef<int64_t> order, const Indices &tile, const Indices &step,
          function_ref<Index(const Index &)> materialize);

  /// Its memref and its offset are left to the caller.
  Buffer buffer;
  /// For each axis, whether it holds what a whole tile needs, and not just a
  /// step. An axis does if its steps lie inside those of the ring.
  SmallVector<bool> spansTile;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_SCRATCH_H
