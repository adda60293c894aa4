//===- Run.h - The innermost loop of a nest, and its vectors --------------===//
//
// A run is the last few dimensions of a box taken as one line, such as the
// width and the channels of a row. Vectors go along the run, so one or three
// channels fill them as well as 64 do.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_COMMON_RUN_H
#define VOX_LIB_CODEGEN_COMMON_RUN_H

#include "Codegen/Common/Buffer.h"

namespace mlir::vox {

struct MachineTraits {
  int64_t vectorBytes;
  bool isBigEndian;
  /// Whether stores can bypass the cache.
  bool canStream;
  /// Whether a vector is only a wide access, and its lanes are plain registers.
  bool hasLanesInThreads;
};

/// How much code a nest is worth.
enum class Effort : uint8_t {
  /// Plain scalar loops.
  Least,
  /// Whole vectors away from the borders, and plain loops for the rest.
  Moderate,
  Full,
};

/// A nest, and the part of it to compute.
struct Job {
  Index getAddress(const Nest::Access &access) const;
  Index getResultAddress() const;
  const Buffer &getResultBuffer() const { return buffers.at(nest.getResult()); }

  Nest &nest;
  const Box &box;
  const Buffers &buffers;
  const MachineTraits &machine;
  Effort effort = Effort::Full;
};

/// What is known of a guard's bound before a run starts.
enum class BoundKind : uint8_t {
  /// Nothing: it is tested where it stands.
  Unknown,
  /// It holds or fails for the whole run.
  Uniform,
  /// It holds from some point of the run on, or up to some point.
  Varying,
};

struct Run {
  /// Chooses the longest run at the end of `order` that vectorizes well.
  static Run choose(const Job &job, ArrayRef<unsigned> order);

  /// Puts the run's dimensions at the `offset`-th element of the run.
  void bind(const Job &job, const Index &offset,
            IndexContext::Substitution &substitution) const;
  bool varies(const Nest::Dependencies &dependencies) const;
  /// The constant by which `address` moves from each element of the run to the
  /// next, if there is one.
  std::optional<int64_t> getStep(const Job &job, const Index &address) const;

  /// Outermost first.
  SmallVector<unsigned> dims;
  Nest::Dependencies atoms;
  /// The elements in each step of the outermost dimension.
  Index inner = 1;
  /// Whether reads repeat a pattern in each such step, instead of moving
  /// evenly.
  bool isPeriodic = false;
  /// The widest vector; 1 for scalar code.
  int64_t lanes = 1;
  DenseMap<Operation *, SmallVector<BoundKind>> bounds;
  /// The guard that fails wherever a varying bound does, if there is just one.
  Operation *borderGuard = nullptr;
  bool hasVaryingBounds = false;
};

/// Whether a loop of a nest's body is unrolled.
bool isUnrolled(const Nest &nest, Operation *loop);

/// Returns the least that `bound` can be over the loops of the body, if it is
/// linear in them.
std::optional<Index> minimizeOverLoops(const Nest &nest, const Index &bound);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_COMMON_RUN_H
