//===- CpuMemoryHints.h - Prefetches, and stores past the caches ----------===//

#ifndef VOX_LIB_CODEGEN_SCHEDULE_CPUMEMORYHINTS_H
#define VOX_LIB_CODEGEN_SCHEDULE_CPUMEMORYHINTS_H

#include "Codegen/Schedule/CpuCost.h"

namespace mlir::vox {

/// These fields of a kernel::PlaceAttr.
struct MemoryHints {
  int64_t prefetch = 0, claim = 0, stream = 0;
};

/// How `part` of `sweep` should read and write what no cache holds.
MemoryHints chooseMemoryHints(const StageGraph &graph, const Sweep &sweep,
                              const Sweep::Part &part, ArrayRef<int64_t> order,
                              const Tiling &tiling, const Cpu &cpu);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_SCHEDULE_CPUMEMORYHINTS_H
