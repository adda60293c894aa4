//===- CpuProducts.h - The sweep of a product, for a CPU ------------------===//
//
// A tile of the sweep is some of the product's rows and columns. The stages
// after the product, its epilogue, take the sums while they are in the cache.
// The multiplications take the same time in any tiling, so there is no cost
// model. A tile starts at a size that uses each loaded factor often, and
// shrinks until its sums fit the cache and there are enough tiles for all
// threads.
//
//===----------------------------------------------------------------------===//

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
