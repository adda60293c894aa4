//===- Buffer.h - Where the elements of a tensor lie ----------------------===//
//
// Every tensor that emitted code touches is a flat memref, with an offset and
// strides that are polynomials. That covers arguments with any layout, a box of
// a stage in scratch, and shared memory. Positions are always those of the
// whole tensor: a buffer that holds only a box has an offset that makes up for
// it.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_BUFFER_H
#define VOX_LIB_CODEGEN_ANALYSIS_BUFFER_H

#include "Codegen/Analysis/Elements.h"
#include "Codegen/Analysis/Index.h"

#include "llvm/ADT/MapVector.h"

namespace mlir::vox {

class LineAligner;

/// So many bytes before and after a stage's scratch may be read, to no effect.
/// A vector at a border then needs no mask, as long as its extra lanes are
/// dropped.
constexpr int64_t kScratchPadding = 512;

/// An axis whose index `i` is kept in slot `i % capacity`. See Scratch.h.
struct Ring {
  unsigned axis;
  int64_t capacity;
};

/// A tensor, or a box of one, in a 1-D memref.
struct Buffer {
  static Buffer getRowMajor(ArrayRef<Index> shape);

  Index getAddress(IndexContext &indices, ArrayRef<Index> position) const;

  /// Null while a schedule is being chosen.
  Value flat = nullptr;
  Index offset = 0;
  Indices strides = {};
  std::optional<Ring> ring = std::nullopt;
  bool isScratch = false;
  /// The elements of a scratch.
  Index elements = 0;
  /// How far ahead vector loads and stores ask for what they will need.
  int64_t prefetchBytes = 0;
  /// If set, an i1 that says whether stores should bypass the cache.
  Value isStreamed = nullptr;
  /// If set, an i1 that says whether vectors that straddle cache lines may
  /// bypass the cache too, since the next store completes the line.
  Value isStreamedInParts = nullptr;
  /// If set, such vectors go through this, which makes whole lines of them.
  const LineAligner *aligner = nullptr;
  /// What is known of the addresses that are accessed.
  Interval addresses = {};
  /// On a GPU, the widest access. Each access must be aligned to its own width.
  /// It is 0 where alignment doesn't matter.
  int64_t alignedBytes = 0;
};

/// The buffer of each memref and stage that a sweep reads or writes.
using Buffers = llvm::MapVector<Value, Buffer>;

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_BUFFER_H
