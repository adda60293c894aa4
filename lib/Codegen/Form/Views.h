//===- Views.h - Reading through slices and reshapes ----------------------===//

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
