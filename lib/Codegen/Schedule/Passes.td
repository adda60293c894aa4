//===- Passes.td - Choosing schedules -------------------------------------===//

#ifndef VOX_LIB_CODEGEN_SCHEDULE_PASSES_TD
#define VOX_LIB_CODEGEN_SCHEDULE_PASSES_TD

include "mlir/Pass/PassBase.td"

def ChooseCpuSchedulePass : Pass<"vox-choose-cpu-schedule", "ModuleOp"> {
  let summary = "Give each kernel that has no schedule one for a CPU";
  let description = [{
    Cuts the graph into sweeps, and chooses their tiles, rings and vectors, by a
    model of the processor that Schedule/Machine.h describes.
  }];
  let options = [
    Option<"triple", "triple", "std::string", "",
           "The target (default: this host)">,
    Option<"cpu", "cpu", "std::string", "",
           "The processor (default: this host's)">,
    Option<"useThreads", "threads", "bool", "true",
           "Whether to use threads">];
}

def ChooseGpuSchedulePass : Pass<"vox-choose-gpu-schedule", "ModuleOp"> {
  let summary = "Give each kernel that has no schedule one for a GPU";
  let description = [{
    Cuts the graph into sweeps whose tiles fit into a block's shared memory and
    registers. A sweep with overlapping windows marches along one of them, a
    long row is reduced by a warp, and a product gets blocks.
  }];
}

def ExplainPass : Pass<"vox-explain", "ModuleOp"> {
  let summary = "Report each pass over memory, in the order that they run in";
  let description = [{
    A remark gives what a sweep of a scheduled kernel reads and writes, and says
    if it stands in for others. So does one for each op that is left to plain
    loops. The IR doesn't change.
  }];
}

#endif // VOX_LIB_CODEGEN_SCHEDULE_PASSES_TD
