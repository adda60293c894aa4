//===- Passes.td - From linalg to machine-level code ----------------------===//

#ifndef VOX_LIB_CODEGEN_PASSES_TD
#define VOX_LIB_CODEGEN_PASSES_TD

include "Codegen/ABI/Passes.td"
include "Codegen/Buffers/Passes.td"
include "Codegen/Device/Passes.td"
include "Codegen/Emit/Passes.td"
include "Codegen/Form/Passes.td"
include "Codegen/LLVM/Passes.td"
include "Codegen/Schedule/Passes.td"

#endif // VOX_LIB_CODEGEN_PASSES_TD
