//===- GridStrideEmitter.h - A box of a stage, shared among threads -------===//
//
// The box is cut into items of a few adjacent elements, typically 16 bytes.
// Neighbouring threads take neighbouring items, so that a warp's accesses are
// coalesced:
//
//   elements   0 1 2 3   4 5 6 7   8 9 10 11   ...
//   thread     0         1         2           ...
//
// An item in the interior of a run is computed with vectors, as on a CPU. One
// that touches a border, or straddles two runs, is computed element by element.
// If the vectors go along a reduction, an item is one element, and takes a
// whole warp.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_GPU_GRIDSTRIDEEMITTER_H
#define VOX_LIB_CODEGEN_EMIT_GPU_GRIDSTRIDEEMITTER_H

#include "Codegen/Emit/BodyEmitter.h"
#include "Codegen/Emit/GPU/Launcher.h"
#include "Dialect/Kernel/Kernel.h"

namespace mlir::vox {

class GridStrideEmitter {
public:
  /// With `isWhole`, the box is all of the stage. Otherwise it is a tile's, and
  /// may reach past the stage's ends. Positions and counts are known to lie in
  /// `range`. With `isScalar`, the only vectors are those along a reduction,
  /// which decide how it rounds.
  GridStrideEmitter(IndexBuilder &ib, const BoxedStage &stage,
                    kernel::PlaceAttr place, bool isWhole, Interval range,
                    bool isScalar);

  /// The threads that it takes for each to have at most one item.
  Index countThreads() const;
  void emit(const ProcInfo &threads);

private:
  Index countItems() const;
  void emitItem(const Index &item);
  void emitPacked(const Index &first);
  void emitElements(const Index &begin, const Index &end);
  /// Puts `dims` at their `linear`-th position. Returns bounds that are
  /// negative if that is outside the nest.
  Indices bind(BodyEmitter &body, const Index &linear, ArrayRef<unsigned> dims);
  Index getLength(ArrayRef<unsigned> dims) const;
  Index materialize(const Index &index) { return ib.materialize(index, range); }

  IndexBuilder &ib;
  IndexContext &indices;
  const BoxedStage &stage;
  bool isWhole;
  Interval range;
  /// The dimensions that have more than one position.
  SmallVector<unsigned> order;
  VectorRun run;
  const VectorRun scalar;
  /// The elements of an item, and of a period of the run.
  int64_t group = 1, period = 1;
  /// If not 0, a warp shares each long reduction, so many terms to a thread.
  int64_t warpLanes = 0;
  Index placeInWarp;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_GPU_GRIDSTRIDEEMITTER_H
