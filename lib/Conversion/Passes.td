//===- Passes.td - The steps from vox to upstream dialects ----------------===//

#ifndef VOX_LIB_CONVERSION_PASSES_TD
#define VOX_LIB_CONVERSION_PASSES_TD

include "Conversion/Checks/Passes.td"
include "Conversion/TFToVox/Passes.td"
include "Conversion/Upstream/Passes.td"
include "Conversion/VoxToLinalg/Passes.td"

#endif // VOX_LIB_CONVERSION_PASSES_TD
