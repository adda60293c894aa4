//===- Planner.h - The choice of a kernel's schedule ----------------------===//

#ifndef VOX_LIB_CODEGEN_SCHEDULE_PLANNER_H
#define VOX_LIB_CODEGEN_SCHEDULE_PLANNER_H

#include "Codegen/Analysis/Sweep.h"
#include "Codegen/Schedule/Machine.h"

namespace mlir::vox {

/// Plans single sweeps for one kind of machine.
class Planner {
public:
  virtual ~Planner() = default;

  /// The time that the best sweep of `members` takes. It may be infinite,
  /// unless there is just one.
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
