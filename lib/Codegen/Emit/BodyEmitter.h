//===- BodyEmitter.h - The body of a stage, on vectors --------------------===//
//
// This is Vox's vectorizer. It copies a stage's scalar body op by op, with the
// run's position replaced by `start + lane`. An op that depends on the lane
// becomes the same op on vectors, and any other stays scalar:
//
//   scalar body                   for 8 lanes from `start`
//   %a = load x[h, w + 1]         %a = vector.load x[h * W + start + 1]
//   %s = load scale[h]            %s = load scale[h], before the run
//   %r = mulf %a, %s              %r = mulf %a, broadcast(%s)
//
// Index arithmetic isn't copied. Each address is built from its polynomial,
// which also shows whether the lanes are adjacent. The class goes on in
// Guards.cpp, Loads.cpp and Reductions.cpp.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_BODYEMITTER_H
#define VOX_LIB_CODEGEN_EMIT_BODYEMITTER_H

#include "Codegen/Analysis/VectorRun.h"
#include "Codegen/Emit/Memory.h"

#include "mlir/IR/IRMapping.h"

namespace mlir::vox {

/// Which bounds of a run's guards (see BoundKind) are known to hold in the
/// lanes that code is emitted for. Those need no test.
enum class KnownBounds : uint8_t {
  /// The varying and the uniform ones: the interior of an unpadded row.
  All,
  /// The varying ones: the interior of a row that may itself be padding.
  Varying,
  /// None: a border. Lanes that take different branches are masked.
  None,
};

/// Emits the body of a stage for some lanes of a run. A copy of an emitter
/// knows all that the original has bound and computed.
class BodyEmitter {
public:
  BodyEmitter(IndexBuilder &ib, const BoxedStage &stage, const VectorRun &run)
      : ib(ib), stage(stage), nest(stage.nest), run(&run),
        substitution(stage.known) {}

  /// Fixes the position along a dimension outside the run.
  void bind(unsigned dim, const Index &index);
  /// Computes here what is the same for the whole run, which must not be empty.
  /// All dimensions outside the run must be bound.
  void hoistInvariants();

  /// From now on, the varying bounds of `guard` hold, or one of them fails.
  void assume(Operation *guard, bool holds) { assumed[guard] = holds; }
  /// Whether no assumption rules out the branch that `op` is in.
  bool isReachable(Operation *op) const;

  /// Where the varying bounds hold: from `begin` up to `end`, counted in
  /// positions of the run's outermost dimension.
  struct Interior {
    Index begin, end;
    /// Where the run starts in a padded source.
    Index origin;
    /// The bounds that hold or fail for the whole run.
    Indices uniform;
  };
  /// Solves the bounds of `guard`, or else of all guards that are left open.
  Interior findInterior(Operation *guard = nullptr);

  /// Computes `count` elements of each result, from the run's `offset`-th on.
  SmallVector<Value> computeLanes(const Index &offset, int64_t count,
                                  KnownBounds known);
  /// Stores what computeLanes() has just returned.
  void storeResults(ValueRange results, bool mayStream);
  /// Does both.
  void emitLanes(const Index &offset, int64_t count, KnownBounds known,
                 bool mayStream);

  /// Whether short loops are unrolled.
  bool unrolls = true;
  /// Whether the run is known to have at most kShortRun elements, so that masks
  /// can be computed from positions in 32 bits.
  bool isShortRun = false;
  static constexpr int64_t kShortRun = INT32_MAX;
  /// The elements of this iteration of the run that come before these lanes.
  int64_t earlierLanes = 0;
  /// If any, the widths of the vectors that go along reductions, widest first.
  ArrayRef<int64_t> reductionWidths;
  /// If set, the threads of a warp take those vectors in turn.
  std::optional<Index> placeInWarp;

  /// The loads in `block` so far, which the emitters of jammed runs share.
  struct SharedLoads {
    using Key = std::tuple<Value, Index, SmallVector<int64_t>>;
    Block *block;
    SmallVector<std::pair<Key, Value>, 0> values = {};
  };
  SharedLoads *sharedLoads = nullptr;

private:
  /// `index`, with the nest's variables replaced by what they are here.
  Index getIndex(const Index &index);
  Index atLane(const Index &index, int64_t which);
  bool hasVectorSymbol(const Index &index) const;
  std::optional<SmallVector<int64_t>> getLaneOffsets(const Index &index);
  Value emitIndex(const Index &index);
  Value getValue(Value original);
  Value getBroadcastValue(Value original, Value like);
  void define(Value original, Value value);
  /// Returns `index`, after computing here whatever it needs from the body.
  Index computeEarly(const Index &index);
  void computeEarly(Value original);

  void emitOps(Block &block);
  SmallVector<Value> emitBlock(Block &block);
  void emitOp(Operation *op);
  SmallVector<Value> emitIteration(scf::ForOp loop, const Index &iteration,
                                   ValueRange partials);
  SmallVector<Value> emitLoop(scf::ForOp loop);

  // Guards.cpp
  SmallVector<Value> emitGuard(scf::IfOp guard);
  SmallVector<Value> emitMasked(Block &block, Value condition);
  Value testBound(const Index &bound);
  Value testLanes(const Index &base, ArrayRef<int64_t> offsets);
  Value testLanes(const Index &base, Value offsets);
  void computePhases();
  Value broadcastAsI32(const Index &index);
  Value getLaneNumbers();

  // Loads.cpp
  Value emitLoad(const Nest::Access &access);
  Value emitFixedLoad(const Nest::Access &access, const Index &first,
                      const SmallVector<int64_t> &offsets, Value laneMask);
  Value emitByteOfWord(const Nest::Access &access);
  Interval getNeighbours(const Index &address);
  Buffer getSource(const Nest::Access &access);

  // Reductions.cpp
  SmallVector<Value> emitReduction(scf::ForOp loop);
  SmallVector<Value> emitInLanes(scf::ForOp loop, const Index &tripCount);
  SmallVector<Value> emitInWarp(scf::ForOp loop, const Index &tripCount);
  SmallVector<Value> emitTerms(scf::ForOp loop, const Index &first,
                               int64_t count, ValueRange partials,
                               const std::optional<Index> &end);

  IndexBuilder &ib;
  const BoxedStage &stage;
  Nest &nest;
  const VectorRun *run;

  IndexContext::Substitution substitution;
  /// The copy of each value of the body that has been emitted.
  IRMapping values;
  llvm::SmallDenseMap<Operation *, bool> assumed;
  bool hasHoisted = false;
  /// The place in the run of the first lane, and the variable that counts them.
  Index start, lane;
  int64_t lanes = 1;
  KnownBounds knownBounds = KnownBounds::None;
  /// The lanes that have taken the branches around this point. Null for all.
  Value mask;
  /// For an inner dimension of the run: each lane's place within that dimension
  /// and those inside it.
  llvm::SmallDenseMap<unsigned, Value> phases;
  /// The innermost unrolled loops, as long as each iteration reaches this
  /// point.
  SmallVector<Nest::Variable, 0> unrolled;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_BODYEMITTER_H
