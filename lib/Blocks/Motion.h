//===- Motion.h - Roughly, how an index follows a position ----------------===//
//
// Nothing that is computed depends on this. It decides which dimensions are
// cut, and which reads are near enough to share a region.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_BLOCKS_MOTION_H
#define VOX_LIB_BLOCKS_MOTION_H

#include "Codegen/Analysis/Nest.h"

namespace mlir::vox {

/// A multiple of each of some variables, plus an offset. `(i + 3) / 2` has the
/// slope 0.5 and the offset 1.5. An index that is mirrored at the borders moves
/// as it does between them.
struct Motion {
  /// Stands still among `variables` variables.
  explicit Motion(size_t variables) : slopes(variables) {}
  /// How `index` follows `variables`, which belong to `nest`.
  Motion(Nest &nest, ArrayRef<Nest::Variable> variables, const Index &index);

  void add(const Motion &other, double factor);
  /// The same, in terms of what the variables follow, of which there are
  /// `rank`.
  Motion compose(ArrayRef<Motion> variables, size_t rank) const;

  bool moves() const;
  bool keepsPaceWith(const Motion &other) const;

  SmallVector<double> slopes;
  double offset = 0;
};

/// The position in `variables` of the one that takes `index` furthest, if it
/// depends on any. In `2 * output + tap`, that is usually the output. If the
/// axis is cut, that is the variable to cut.
std::optional<unsigned> findDominantVariable(Nest &nest,
                                             ArrayRef<Nest::Variable> variables,
                                             const Index &index);

/// What `extent` is taken to be. Whatever is cut into blocks is large.
double estimateLarge(const Nest &nest, const Index &extent);

} // namespace mlir::vox

#endif // VOX_LIB_BLOCKS_MOTION_H
