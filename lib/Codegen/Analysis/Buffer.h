//===- Buffer.h - Where the elements of a tensor lie ----------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_BUFFER_H
#define VOX_LIB_CODEGEN_ANALYSIS_BUFFER_H

#include "Codegen/Analysis/Elements.h"
#include "Codegen/Analysis/Index.h"

#include "llvm/ADT/MapVector.h"

namespace mlir::vox {

class LineAligner;

/// So many bytes before and after a stage's scratch may be read, to no effect.
constexpr int64_t kScratchPadding = 512;

/// An axis whose index `i` is kept in slot `i % capacity`.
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
  /// If set, an i1 that says whether that holds for parts of a line too, since
  /// the next store completes it.
  Value isStreamedInParts = nullptr;
  /// If set, this makes whole lines of those parts.
  const LineAligner *aligner = nullptr;
  /// What is known of the addresses that are accessed.
  Interval addresses = {};
  /// If set, the widest access. A wide access then has to be aligned.
  int64_t alignedBytes = 0;
};

/// The buffer of each memref and stage that a sweep reads or writes.
using Buffers = llvm::MapVector<Value, Buffer>;

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_BUFFER_H
