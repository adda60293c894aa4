//===- ChooseSchedule.cpp - A schedule for each kernel that has none ------===//

#include "Codegen/LLVM/TargetMachine.h"
#include "Codegen/Passes.h"
#include "Codegen/Schedule/Planner.h"

namespace mlir::vox {
#define GEN_PASS_DEF_CHOOSECPUSCHEDULEPASS
#define GEN_PASS_DEF_CHOOSEGPUSCHEDULEPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

static void
chooseSchedules(ModuleOp module,
                function_ref<std::unique_ptr<Planner>(StageGraph &)> create) {
  SmallVector<kernel::GraphOp> ops;
  module.walk([&](kernel::GraphOp op) {
    if (!op.getSchedule())
      ops.push_back(op);
  });
  for (kernel::GraphOp op : ops) {
    StageGraph graph(op);
    op.setScheduleAttr(chooseSchedule(graph, *create(graph)));
  }
}

namespace {
struct ChooseCpuSchedule final
    : vox::impl::ChooseCpuSchedulePassBase<ChooseCpuSchedule> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Cpu> machine =
        getOrEmitError(Cpu::describe(triple, cpu), getOperation().getLoc());
    if (failed(machine))
      return signalPassFailure();
    chooseSchedules(getOperation(), [&](StageGraph &graph) {
      return createCpuPlanner(graph, *machine, useThreads);
    });
  }
};

struct ChooseGpuSchedule final
    : vox::impl::ChooseGpuSchedulePassBase<ChooseGpuSchedule> {
  void runOnOperation() override {
    chooseSchedules(getOperation(), createGpuPlanner);
  }
};
} // namespace
