//===- PanelFunction.h - Some rows of a product, times one panel ----------===//
//
// This is the micro-kernel of a product, as BLIS calls it. A register block of
// sums stays in registers while it takes its terms. For each `k`:
//
//                           panel[k]:   y0    y1      2 vector loads
//   lhs[row 0, k], broadcast            s00   s01
//   lhs[row 1, k], broadcast            s10   s11     6 multiply-adds
//   lhs[row 2, k], broadcast            s20   s21
//
// So each load serves several multiply-adds, and the arithmetic sets the pace.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_CPU_PANELFUNCTION_H
#define VOX_LIB_CODEGEN_EMIT_CPU_PANELFUNCTION_H

#include "Codegen/Emit/IndexBuilder.h"
#include "Dialect/Kernel/Kernel.h"

namespace mlir::vox {

/// What the function is called with. It knows no shapes, so one serves all the
/// products of a program that have the same blocks.
struct PanelCall {
  /// Flat memrefs. `table` has the address of each segment in a row of `lhs`,
  /// and from entry `blocks.depth` on, the addresses of each row in `lhs` and
  /// in `sums`.
  Value lhs, panels, sums, table;
  /// A row's terms are `segments` of `length` elements, `stride` apart.
  Index rows, segments, length, stride;
  /// The addresses of the panel's first term, and of its first column in a row.
  Index firstTerm, firstColumn;
  /// The columns of the panel that are stored.
  Index begin, end;
  /// If it is positive, the sums are added to what is there.
  Index isLater;
};

/// Adds the function to `symbols`, unless it is there, and calls it.
void emitPanelCall(IndexBuilder &ib, SymbolTable &symbols,
                   kernel::BlocksAttr blocks, int64_t width, PanelCall call);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_CPU_PANELFUNCTION_H
