//===- TeamEmitter.h - A box of a nest, shared among threads --------------===//
//
// A box is cut into items of a few elements, and neighbouring threads
// take neighbouring items. An item in the interior of a run is computed with
// vectors, as on a CPU, and any other element by element. If the vectors go
// along a reduction, an item is one element, and takes a whole warp.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_GPU_TEAMEMITTER_H
#define VOX_LIB_CODEGEN_EMIT_GPU_TEAMEMITTER_H

#include "Codegen/Emit/BodyEmitter.h"
#include "Codegen/Emit/GPU/Launcher.h"

namespace mlir::vox {

class TeamEmitter {
public:
  /// `isWhole` if the box is all of the nest; else it may reach past its ends.
  /// Positions and counts are known to lie in `range`. If it `isScalar`, it
  /// gets no vectors but those that decide how it rounds.
  TeamEmitter(IndexBuilder &b, const Job &job, kernel::PlaceAttr place,
              bool isWhole, Interval range, bool isScalar);

  Index countThreads() const;
  void emit(const Team &threads);

private:
  Index countItems() const;
  void emitItem(const Index &item);
  void emitPacked(const Index &first);
  void emitElements(const Index &begin, const Index &end);
  /// Puts `dims` at their `linear`-th position. Returns bounds that are
  /// negative if that is outside the nest.
  Indices bind(BodyEmitter &body, const Index &linear, ArrayRef<unsigned> dims);
  Index getLength(ArrayRef<unsigned> dims) const;
  Index pin(const Index &index) { return b.pin(index, range); }

  IndexBuilder &b;
  IndexContext &indices;
  const Job &job;
  bool isWhole;
  Interval range;
  /// The dimensions that have more than one position.
  SmallVector<unsigned> order;
  Run run;
  const Run scalar;
  /// The elements of an item, and of a period of the run.
  int64_t group = 1, period = 1;
  /// If not 0, a warp shares each long reduction, so many terms to a thread.
  int64_t warpLanes = 0;
  Index placeInWarp;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_GPU_TEAMEMITTER_H
