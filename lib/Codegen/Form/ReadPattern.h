//===- ReadPattern.h - How an access goes over its source -----------------===//
//
// What fusion weighs about one read of a producer. In `x[2 * i + k]` with three
// taps, 3 reads cover each 2 new elements: the windows overlap, and the reuse
// is 1.5. In a broadcast `x[i]` for `y[i, j]`, the reuse is the extent of `j`.
// All of these are estimates, and none bears on a result.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_FORM_READPATTERN_H
#define VOX_LIB_CODEGEN_FORM_READPATTERN_H

#include "Codegen/Analysis/Nest.h"

namespace mlir::vox {

struct ReadPattern {
  ReadPattern(Nest &reader, const Nest::Access &access, Nest &producer);

  /// How often it reads each element that it reads.
  double reuse = 1;
  /// The iterations of the loops around it.
  double taps = 1;
  bool isInLoop = false, isInLongLoop = false;
  /// Whether some index is a sum of variables, and whether such windows overlap
  /// or lie along the contiguous part of the source.
  bool isWindowed = false, overlaps = false, isAlongRow = false;
  /// Whether the reader's vectors, which go along its last few elements, see
  /// more than one element of the source.
  bool variesInVector = false;
  /// Whether the source is read in one piece, but the producer's own sources
  /// wouldn't be. A sum over flattened patches is an example.
  bool hidesDivisions = false;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_FORM_READPATTERN_H
