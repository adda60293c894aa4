//===- CpuMemoryHints.h - Prefetches, and stores past the caches ----------===//
//
// Three things can speed up a sweep over more data than the caches hold:
//
// - `prefetch` asks for the lines of a source before they are read.
// - `claim` does so for the lines of a result, since a store to a line that
//   isn't in the cache has to read it first.
// - `stream` avoids that read, with non-temporal stores that bypass the cache.
//
// None of them changes a result, and which of them pay depends on the
// processor.
//
//===----------------------------------------------------------------------===//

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
