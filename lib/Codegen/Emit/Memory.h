//===- Memory.h - Loads and stores of vectors -----------------------------===//
//
// Lanes needn't be adjacent. Those of a pool with the stride 2 lie at 0, 2, 4
// and 6, say. They are covered by a few contiguous chunks, which are loaded
// whole and shuffled:
//
//   memory   0 1 2 3 4 5 6 7
//   chunks   [-----] [-----]
//   lanes    0   2   4   6       the next tap, 1 3 5 7, shares the chunks
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_MEMORY_H
#define VOX_LIB_CODEGEN_EMIT_MEMORY_H

#include "Codegen/Analysis/Buffer.h"
#include "Codegen/Emit/IndexBuilder.h"

namespace mlir::vox {

/// The narrowest vector that can bypass the cache. NumPy aligns its arrays so.
constexpr int64_t kLeastStreamedBytes = 16;
/// In a piece of a result this long, the lines at its ends don't matter.
constexpr int64_t kLongPiece = 64 * kCacheLine;

/// Views the whole of `memref`, whose sizes are `extents`.
Buffer viewBuffer(IndexBuilder &ib, Value memref, Indices extents);

/// What else a load of several lanes may touch, or must not.
struct LoadOptions {
  /// How far outside the lanes' range it may read.
  Interval around = {0, 0};
  /// Each lane is so many bytes, read as one integer.
  int64_t wordSize = 1;
  /// If set, the lanes that are off may be out of bounds, and get any value.
  Value mask = nullptr;
};

/// Loads the lanes at `address + offsets[i]`.
Value loadLanes(IndexBuilder &ib, const Buffer &buffer, const Index &address,
                ArrayRef<int64_t> offsets, const LoadOptions &options = {});

/// Loads the lanes of `mask` from the vector `addresses`.
Value gatherLanes(IndexBuilder &ib, const Buffer &buffer, Value addresses,
                  Value mask);

/// Where element `address` of `flat` lies in memory.
Index getByteAddress(IndexBuilder &ib, Value flat, const Index &address);

/// Whether element `index` of `flat` starts at a multiple of `bytes`. The test
/// fails if `odd` is 1.
Value isAligned(IndexBuilder &ib, Value flat, Value index, int64_t bytes,
                const Index &odd = 0);

/// Stores a scalar or a vector at `address`.
void storeLanes(IndexBuilder &ib, const Buffer &buffer, const Index &address,
                Value value, bool mayStream);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_MEMORY_H
