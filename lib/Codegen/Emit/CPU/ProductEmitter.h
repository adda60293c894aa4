//===- ProductEmitter.h - The loops over a box of a product ---------------===//
//
// The lhs is read where it lies. Its address is f(row) + g(k), and a table
// lists both: the address of each row, and of each segment, which is a stretch
// of terms that are equally far apart. In a 3x3x3 convolution over 32 channels,
// the 3 taps along the width and their channels are adjacent. So it has 9
// segments of 96 terms, and its patches are never stored.
//
//   for each position of the batch:
//     list the rows
//     for each `depth` terms:
//       list their segments
//       for each panel: call the function of PanelFunction.h
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_CPU_PRODUCTEMITTER_H
#define VOX_LIB_CODEGEN_EMIT_CPU_PRODUCTEMITTER_H

#include "Codegen/Analysis/BoxedStage.h"
#include "Codegen/Analysis/Product.h"
#include "Codegen/Emit/IndexBuilder.h"
#include "Dialect/Kernel/Kernel.h"

namespace mlir::vox {

/// The indices that the table needs, for boxes of up to `size`.
Index countTableEntries(const Product &product, kernel::BlocksAttr blocks,
                        const Indices &size);

/// Computes `stage`, whose box may be empty. `table` is scratch, of indices.
void emitProduct(IndexBuilder &ib, SymbolTable &symbols,
                 const BoxedStage &stage, const Product &product,
                 kernel::BlocksAttr blocks, Value table);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_CPU_PRODUCTEMITTER_H
