//===- Partition.cpp - Which stages share a sweep -------------------------===//
//
// Fusing a stage into a sweep saves its trip to memory. But it widens the halo
// that the stages before it recompute, and the scratch that they need, so at
// some length a chain is better cut.
//
// Trying all partitions of a graph would take exponential time. So the stages
// are put in one order, and a sweep is a range in that order. Dynamic
// programming then finds the best ranges, as it finds the line breaks of a
// paragraph:
//
//   time[end] = min over begin of (time[begin] + cost of sweep [begin, end))
//
//===----------------------------------------------------------------------===//

#include "Codegen/Schedule/Planner.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/PostOrderIterator.h"

using namespace mlir;
using namespace mlir::vox;

/// These keep the search linear in the number of stages. It stops lengthening a
/// sweep after so many tries that were no better.
static constexpr size_t kMaxStagesInSweep = 32, kMaxFruitlessTries = 6;

/// Producers come before readers, and a chain stays together. What is small,
/// such as a table or a mean, goes before the chain that reads it.
static SmallVector<unsigned> orderStages(const StageGraph &graph) {
  SmallVector<unsigned> order;
  llvm::BitVector isSeen(graph.getNumStages());
  // The flag says that the stage's sources have been placed.
  SmallVector<std::pair<unsigned, bool>> stack;
  for (unsigned stage : llvm::reverse(llvm::seq(graph.getNumStages())))
    if (graph[stage].readers.empty())
      stack.emplace_back(stage, false);
  // The largest result is placed first. A small one, such as a loss, would
  // otherwise come between a chain and its gradient, and cut them apart.
  llvm::sort(stack, [&](auto a, auto b) {
    return std::pair(graph.estimateVolume(a.first), b.first) <
           std::pair(graph.estimateVolume(b.first), a.first);
  });
  while (!stack.empty()) {
    auto [stage, isReady] = stack.pop_back_val();
    if (isReady)
      order.push_back(stage);
    if (isSeen[stage])
      continue;
    isSeen.set(stage);
    stack.emplace_back(stage, true);
    size_t first = stack.size();
    for (const StageGraph::Read &read : graph[stage].reads)
      if (read.source < graph.getNumStages())
        stack.emplace_back(read.source, false);
    llvm::sort(llvm::drop_begin(stack, first), [&](auto a, auto b) {
      return std::pair(graph.estimateVolume(a.first), a.first) >
             std::pair(graph.estimateVolume(b.first), b.first);
    });
  }
  return order;
}

/// Whether `stages` have something to gain from each other: whether reads, of
/// each other or of common sources, connect them.
static bool areConnected(const StageGraph &graph, ArrayRef<unsigned> stages) {
  llvm::IntEqClasses classes(stages.size());
  llvm::SmallDenseMap<unsigned, unsigned> firstUsers;
  for (auto [i, stage] : llvm::enumerate(stages)) {
    firstUsers[stage] = i;
    for (const StageGraph::Read &read : graph[stage].reads)
      classes.join(i, firstUsers.try_emplace(read.source, i).first->second);
  }
  classes.compress();
  return classes.getNumClasses() == 1;
}

/// A stage goes to memory if anything outside `stages` needs it.
static SmallVector<Sweep::Member> getMembers(const StageGraph &graph,
                                             ArrayRef<unsigned> stages) {
  auto isInside = [&](unsigned stage) {
    return llvm::is_contained(stages, stage);
  };
  SmallVector<Sweep::Member> members;
  size_t last = stages.size() - 1;
  for (auto [i, stage] : llvm::enumerate(stages)) {
    const StageGraph::Node &node = graph[stage];
    bool isStored = node.isYielded || !llvm::all_of(node.readers, isInside);
    members.push_back(
        {stage, isStored ? kernel::Storage::Memory : kernel::Storage::Ring});
    if (llvm::none_of(node.readers, isInside) &&
        graph.estimateVolume(stage) < graph.estimateVolume(stages[last]))
      last = i;
  }
  // The loops go over the smallest result, whose steps the others can follow.
  std::rotate(members.begin() + last, members.begin() + last + 1,
              members.end());
  return members;
}

Sweep vox::getWidestSweep(StageGraph &graph, ArrayRef<Sweep::Member> members,
                          llvm::SmallBitVector dims, bool takesSteps) {
  llvm::SmallBitVector none(dims.size());
  while (true) {
    Sweep sweep(graph, members, dims, takesSteps ? dims : none);
    if (sweep.unfit.none())
      return sweep;
    // An axis that two dimensions share may be fine with the outer one alone.
    dims.reset(sweep.unfit.find_last());
  }
}

ArrayAttr vox::chooseSchedule(const StageGraph &graph, Planner &planner) {
  SmallVector<unsigned> order = orderStages(graph);
  assert(order.size() == graph.getNumStages() && "a stage leads to no result");
  // For each count of stages: the least time, and where the last sweep starts.
  SmallVector<double> times{0};
  SmallVector<size_t> starts{0};
  for (size_t end = 1; end <= order.size(); ++end) {
    times.push_back(std::numeric_limits<double>::infinity());
    starts.push_back(end - 1);
    for (size_t begin : llvm::reverse(llvm::seq(end))) {
      if (end - begin > kMaxStagesInSweep ||
          starts[end] - begin > kMaxFruitlessTries)
        break;
      ArrayRef<unsigned> stages = ArrayRef(order).slice(begin, end - begin);
      if (!areConnected(graph, stages))
        continue;
      double time = times[begin] + planner.estimate(getMembers(graph, stages));
      if (time < times[end]) {
        times[end] = time;
        starts[end] = begin;
      }
    }
  }

  SmallVector<ArrayRef<unsigned>> sweeps;
  for (size_t end = order.size(); end > 0; end = starts[end])
    sweeps.push_back(ArrayRef(order).slice(starts[end], end - starts[end]));
  SmallVector<Attribute> schedule;
  for (ArrayRef<unsigned> stages : llvm::reverse(sweeps))
    planner.plan(getMembers(graph, stages), schedule);
  return ArrayAttr::get(graph.op->getContext(), schedule);
}
