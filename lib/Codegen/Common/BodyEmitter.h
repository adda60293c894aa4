//===- BodyEmitter.h - The body of a nest, on vectors ---------------------===//

#ifndef VOX_LIB_CODEGEN_COMMON_BODYEMITTER_H
#define VOX_LIB_CODEGEN_COMMON_BODYEMITTER_H

#include "Codegen/Common/Run.h"

#include "mlir/IR/IRMapping.h"

namespace mlir::vox {

/// The part of a run that code is emitted for.
enum class Zone : uint8_t {
  /// Varying and uniform bounds hold.
  Clear,
  /// Varying bounds hold.
  Interior,
  /// The border guard fails or, if there is none, nothing is known.
  Border,
};

/// Emits the body of a nest for some lanes of a run. A copy of an emitter knows
/// all that the original has bound and computed.
class BodyEmitter {
public:
  BodyEmitter(IndexBuilder &b, const Job &job, const Run &run)
      : b(b), job(job), nest(job.nest), run(run) {}

  void bind(unsigned dim, const Index &index);

  /// Where the bounds of the guards hold, in steps of the run's outer
  /// dimension.
  struct Interior {
    Index begin, end;
    /// Where the run starts in a padded source.
    Index origin;
    /// The bounds that hold or fail for the whole run.
    Indices uniform;
  };
  /// All dimensions outside the run must be bound.
  Interior findInterior();

  /// Computes `count` elements, from the `offset`-th of the run on.
  Value computeLanes(const Index &offset, int64_t count, Zone where);

  /// Computes and stores them.
  void emitLanes(const Index &offset, int64_t count, Zone where,
                 bool mayStream);

private:
  Index getIndex(const Index &index);
  Value getValue(Value original);
  Value getWideValue(Value original, Value like);
  Value materialize(const Index &index);
  void define(Value original, Value value);
  /// Returns `index`, after computing here whatever it needs from the body.
  Index computeEarly(const Index &index);
  void computeEarly(Value original);

  void emitOps(Block &block);
  SmallVector<Value> emitBlock(Block &block);
  void emitOp(Operation *op);
  SmallVector<Value> emitLoop(scf::ForOp loop);
  SmallVector<Value> emitGuard(scf::IfOp guard);
  Value emitLoad(const Nest::Access &access);
  Value emitByteOfWord(const Nest::Access &access);
  std::optional<SmallVector<int64_t>> getLaneOffsets(const Index &address);
  Interval getNeighbours(const Index &address);
  Buffer getSource(const Nest::Access &access);
  Index atLane(const Index &index, int64_t which);

  IndexBuilder &b;
  const Job &job;
  Nest &nest;
  const Run &run;

  IndexContext::Substitution substitution;
  IRMapping values;
  /// The variable that counts the lanes.
  Index lane;
  int64_t lanes = 1;
  Zone zone = Zone::Border;
  /// The innermost unrolled loops, as long as each turn reaches this point.
  SmallVector<Nest::Variable, 0> unrolled;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_COMMON_BODYEMITTER_H
