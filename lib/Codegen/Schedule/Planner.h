//===- Planner.h - The choice of a kernel's schedule ----------------------===//
//
// A schedule is chosen on two levels. chooseSchedule() decides which stages
// share a sweep, and knows nothing of the hardware. It asks a Planner what each
// candidate would cost, and then has it plan the winners: their tiles, steps
// and vectors. No IR changes until an emitter follows the result.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_SCHEDULE_PLANNER_H
#define VOX_LIB_CODEGEN_SCHEDULE_PLANNER_H

#include "Codegen/Analysis/Sweep.h"
#include "Codegen/Schedule/Machine.h"

namespace mlir::vox {

/// Plans single sweeps for one kind of machine.
class Planner {
public:
  virtual ~Planner() = default;

  /// The time that the best sweep of `members` takes. It is infinite if they
  /// can't share a sweep, which must not happen for a single stage.
  virtual double estimate(ArrayRef<Sweep::Member> members) = 0;
  /// Adds that sweep to `schedule`, after any version of it with a limit.
  virtual void plan(ArrayRef<Sweep::Member> members,
                    SmallVectorImpl<Attribute> &schedule) = 0;
};

std::unique_ptr<Planner> createCpuPlanner(StageGraph &graph, const Cpu &cpu,
                                          bool useThreads);
std::unique_ptr<Planner> createGpuPlanner(StageGraph &graph);

/// Cuts the kernel into the sweeps that take the least time together.
ArrayAttr chooseSchedule(const StageGraph &graph, Planner &planner);

/// A sweep that moves along as many of `dims` as its stages in memory allow.
Sweep getWidestSweep(StageGraph &graph, ArrayRef<Sweep::Member> members,
                     llvm::SmallBitVector dims, bool takesSteps);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_SCHEDULE_PLANNER_H
