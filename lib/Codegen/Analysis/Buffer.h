//===- Buffer.h - Where the elements of a tensor lie ----------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_BUFFER_H
#define VOX_LIB_CODEGEN_ANALYSIS_BUFFER_H

#include "Codegen/Analysis/Elements.h"
#include "Codegen/Analysis/Sweep.h"

namespace mlir::vox {

class HeldVector;

/// So many bytes before and after a stage's scratch may be read, to no effect.
constexpr int64_t kScratchSlack = 512;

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
  const HeldVector *held = nullptr;
  /// What is known of the addresses that are accessed.
  Interval addresses = {};
  /// If set, the widest access. A wide access then has to be aligned.
  int64_t alignedBytes = 0;
};

/// The buffer of each memref and stage that a sweep reads or writes.
using Buffers = llvm::MapVector<Value, Buffer>;

/// The scratch of one result of a stage, for one worker.
struct Scratch {
  /// `tile` and `step` are the largest of each, and `order` is the loops'.
  /// `pin` turns a size into a symbol, which is never negative.
  Scratch(IndexContext &indices, const Sweep::Part &part,
          ArrayRef<int64_t> order, const Indices &tile, const Indices &step,
          function_ref<Index(const Index &)> pin);

  /// Its offset is left to the caller.
  Buffer buffer;
  /// For each axis, whether it holds what a tile needs, and not just a step.
  SmallVector<bool> spansTile;
};

/// Where a block of GPU threads keeps the stages of its tile.
struct SharedMemory {
  /// Nothing if such a stage has a dynamic size, or is in memory too.
  static std::optional<SharedMemory>
  plan(const Sweep &sweep, const Indices &tile, int64_t alignment);

  /// Of each result of a stage, in bytes.
  DenseMap<Value, int64_t> offsets;
  int64_t bytes = 0;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_BUFFER_H
