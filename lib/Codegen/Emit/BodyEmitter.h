//===- BodyEmitter.h - The body of a stage, on vectors --------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_BODYEMITTER_H
#define VOX_LIB_CODEGEN_EMIT_BODYEMITTER_H

#include "Codegen/Analysis/Run.h"
#include "Codegen/Emit/Memory.h"

#include "mlir/IR/IRMapping.h"

namespace mlir::vox {

/// The part of a run that code is emitted for.
enum class Zone : uint8_t {
  /// Varying and uniform bounds hold.
  Clear,
  /// Varying bounds hold.
  Interior,
  /// Nothing is known. Lanes that take different branches are masked.
  Border,
};

/// Emits the body of a stage for some lanes of a run. A copy of an emitter
/// knows all that the original has bound and computed.
class BodyEmitter {
public:
  BodyEmitter(IndexBuilder &b, const Job &job, const Run &run)
      : b(b), job(job), nest(job.nest), run(&run), substitution(job.known) {}

  void bind(unsigned dim, const Index &index);
  /// Computes here what is the same for the whole run, which must not be empty.
  /// All dimensions outside the run must be bound.
  void hoistInvariants();

  /// From now on, the varying bounds of `guard` hold, or one of them fails.
  void assume(Operation *guard, bool holds) { assumed[guard] = holds; }
  /// Whether no assumption rules out the branch that `op` is in.
  bool isReachable(Operation *op) const;

  /// Where bounds hold, in steps of the run's outer dimension.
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
                                  Zone where);
  /// Stores what was computed last.
  void storeResults(ValueRange results, bool mayStream);
  /// Does both.
  void emitLanes(const Index &offset, int64_t count, Zone where,
                 bool mayStream);

  /// Whether short loops are unrolled.
  bool unrolls = true;
  /// Whether a run that has vectors is known to be no longer than this.
  bool isShortRun = false;
  static constexpr int64_t kShortRun = INT32_MAX;
  /// The elements of this turn of the run that come before these lanes.
  int64_t earlierLanes = 0;
  /// If any, the widths of the vectors that go along reductions, widest first.
  ArrayRef<int64_t> reductionWidths;
  /// If set, the threads of a warp take those vectors in turn.
  std::optional<Index> placeInWarp;

  /// The loads in `block`, for emitters that take turns at it.
  struct SharedLoads {
    using Key = std::tuple<Value, Index, SmallVector<int64_t>>;
    Block *block;
    SmallVector<std::pair<Key, Value>, 0> values = {};
  };
  SharedLoads *sharedLoads = nullptr;

private:
  Index getIndex(const Index &index);
  Index atLane(const Index &index, int64_t which);
  bool hasVectorSymbol(const Index &index) const;
  std::optional<SmallVector<int64_t>> getLaneOffsets(const Index &index);
  Value materialize(const Index &index);
  Value getValue(Value original);
  Value getWideValue(Value original, Value like);
  void define(Value original, Value value);
  /// Returns `index`, after computing here whatever it needs from the body.
  Index computeEarly(const Index &index);
  void computeEarly(Value original);

  void emitOps(Block &block);
  SmallVector<Value> emitBlock(Block &block);
  void emitOp(Operation *op);
  SmallVector<Value> emitTurn(scf::ForOp loop, const Index &turn,
                              ValueRange partials);
  SmallVector<Value> emitLoop(scf::ForOp loop);

  // Guards.cpp
  SmallVector<Value> emitGuard(scf::IfOp guard);
  SmallVector<Value> emitMasked(Block &block, Value condition);
  Value testBound(const Index &bound);
  Value testLanes(const Index &base, ArrayRef<int64_t> offsets);
  Value testLanes(const Index &base, Value offsets);
  void computePhases();
  Value widenToI32(const Index &index);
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
  SmallVector<Value> emitInLanes(scf::ForOp loop, const Index &turns);
  SmallVector<Value> emitInWarp(scf::ForOp loop, const Index &turns);
  SmallVector<Value> emitTerms(scf::ForOp loop, const Index &first,
                               int64_t count, ValueRange partials,
                               const std::optional<Index> &end);

  IndexBuilder &b;
  const Job &job;
  Nest &nest;
  const Run *run;

  IndexContext::Substitution substitution;
  IRMapping values;
  llvm::SmallDenseMap<Operation *, bool> assumed;
  bool hasHoisted = false;
  /// The place in the run of the first lane, and the variable that counts them.
  Index start, lane;
  int64_t lanes = 1;
  Zone zone = Zone::Border;
  /// The lanes that have taken the branches around this point. Null for all.
  Value mask;
  /// For an inner dimension of the run: each lane's place within that dimension
  /// and those inside it.
  llvm::SmallDenseMap<unsigned, Value> phases;
  /// The innermost unrolled loops, as long as each turn reaches this point.
  SmallVector<Nest::Variable, 0> unrolled;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_BODYEMITTER_H
