//===- Views.h - Reading through slices and reshapes ----------------------===//
//
// A slice or a reshape moves no data, so its readers can read its source
// instead:
//
//   extract_slice with offset 3 and stride 2    v[i]     is  x[3 + 2 * i]
//   expand_shape to [?, 4]                      v[i, j]  is  x[4 * i + j]
//   collapse_shape from [?, 4]                  v[l]     is  x[l / 4, l % 4]
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_FORM_VIEWS_H
#define VOX_LIB_CODEGEN_FORM_VIEWS_H

#include "Utils/Size.h"

#include "mlir/IR/PatternMatch.h"

namespace mlir::vox {

class TensorBuilder;

/// The position in `to` of the element at `position` in `from`, which has as
/// many elements.
Shape reshapePosition(TensorBuilder &b, ArrayRef<Size> position,
                      ArrayRef<Size> from, ArrayRef<Size> to);

/// Adds patterns that make ops in gather form read the sources of views.
void populateReadThroughViewPatterns(RewritePatternSet &patterns);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_FORM_VIEWS_H
