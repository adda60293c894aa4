//===- BodyEmitter.h - The body of a nest, on vectors ---------------------===//

#ifndef VOX_LIB_CODEGEN_CPU_BODYEMITTER_H
#define VOX_LIB_CODEGEN_CPU_BODYEMITTER_H

#include "Codegen/CPU/Run.h"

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

  /// Returns `index`, after computing here whatever it needs from the body.
  Index computeEarly(const Index &index);

  /// Computes and stores `count` elements, from the `offset`-th of the run on.
  void emitLanes(const Index &offset, int64_t count, Zone where,
                 bool mayStream);

private:
  Index getIndex(const Index &index);
  Value getValue(Value original);
  Value getWideValue(Value original, Value like);
  Value materialize(const Index &index);
  void define(Value original, Value value);
  void computeEarly(Value original);

  void emitOps(Block &block);
  SmallVector<Value> emitBlock(Block &block);
  void emitOp(Operation *op);
  SmallVector<Value> emitLoop(scf::ForOp loop);
  SmallVector<Value> emitGuard(scf::IfOp guard);
  Value emitLoad(const Nest::Access &access);
  Value emitByteOfWord(const Nest::Access &access);
  std::optional<SmallVector<int64_t>> getLaneOffsets(const Index &address);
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
  /// The innermost unrolled loop, if each of its turns reaches this point.
  std::optional<Nest::Variable> unrolled;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_CPU_BODYEMITTER_H
