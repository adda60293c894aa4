//===- CpuProducts.h - The sweep of a product, for a CPU ------------------===//

#ifndef VOX_LIB_CODEGEN_SCHEDULE_CPUPRODUCTS_H
#define VOX_LIB_CODEGEN_SCHEDULE_CPUPRODUCTS_H

#include "Codegen/Schedule/CpuCost.h"

namespace mlir::vox {

kernel::BlocksAttr chooseBlocks(const Product &product, const Cpu &cpu);

/// Tiles a sweep whose first member is a product. It moves along each dimension
/// that a tiling may cut. Nothing if the tiles would repeat each other's work.
std::optional<Tiling> chooseProductTiling(const IndexContext &indices,
                                          const Sweep &sweep, const Cpu &cpu);

/// The cycles that the multiplications of `stage` take.
double estimateProduct(const IndexContext &indices,
                       const StageGraph::Node &stage, const Cpu &cpu);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_SCHEDULE_CPUPRODUCTS_H
