//===- ProductEmitter.h - The loops over a box of a product ---------------===//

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
