//===- Buffer.h - Where the elements of a tensor lie ----------------------===//

#ifndef VOX_LIB_CODEGEN_COMMON_BUFFER_H
#define VOX_LIB_CODEGEN_COMMON_BUFFER_H

#include "Codegen/Common/IndexBuilder.h"
#include "Codegen/Common/Kernel.h"

namespace mlir::vox {

constexpr int64_t kCacheLine = 64;
/// So much is likely to stay in a core's own cache.
constexpr int64_t kCachedBytes = 1 << 20;
/// Elements that may be read past the end of a stage.
constexpr int64_t kStageSlack = 64;

/// A stage that keeps its rows from one tile to the next.
struct Ring {
  unsigned dim;
  /// The rows that it holds, a power of two.
  int64_t capacity;
  /// The rows at the start of a tile's box that the tile before has computed.
  int64_t overlap;
  /// The elements from one row to the next, which may leave a gap.
  Index stride;
};

/// A tensor, or a box of one, in a 1-D memref.
struct Buffer {
  /// Views the whole of `memref`.
  static Buffer get(IndexBuilder &b, Value memref);
  /// The elements that a stage of `shape` takes.
  static Index getStageSize(const Indices &shape,
                            const std::optional<Ring> &ring);
  /// Holds a row-major box of `shape` that starts at `low`.
  static Buffer getStage(Value flat, const Index &offset, const Indices &shape,
                         const Indices &low, std::optional<Ring> ring);

  Index getAddress(IndexContext &indices, ArrayRef<Index> position) const;

  Value flat;
  Index offset;
  Indices strides;
  std::optional<Ring> ring = std::nullopt;
  bool isStage = false;
  /// Whether vector loads also ask for what lies ahead.
  bool isPrefetched = false;
  /// If set, an i1 that says whether stores should bypass the cache.
  Value isStreamed = nullptr;
  /// What is known of the addresses that are accessed.
  Interval addresses = {};
  /// If set, the widest access. A wide access then has to be aligned.
  int64_t alignedBytes = 0;
};

/// The buffer of each memref that a kernel reads or writes.
using Buffers = llvm::MapVector<Value, Buffer>;

/// Loads the lanes at `address + offsets[i]`, and nothing farther than `around`
/// outside their range. With a `wordSize`, each lane is that many bytes, read
/// as one integer.
Value loadLanes(IndexBuilder &b, const Buffer &buffer, const Index &address,
                ArrayRef<int64_t> offsets, Interval around = {0, 0},
                int64_t wordSize = 1);

/// Whether element `index` of `flat` starts at a multiple of `bytes`. The test
/// fails if `odd` is 1.
Value isAligned(IndexBuilder &b, Value flat, Value index, int64_t bytes,
                const Index &odd = 0);

/// Stores a scalar or a vector at `address`.
void storeLanes(IndexBuilder &b, const Buffer &buffer, const Index &address,
                Value value, bool mayStream);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_COMMON_BUFFER_H
