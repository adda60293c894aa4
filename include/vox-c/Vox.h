//===- Vox.h - The C API, for bindings in other languages -----------------===//

#ifndef VOX_C_VOX_H
#define VOX_C_VOX_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Declares mlirGetDialectHandle__vox__().
MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Vox, vox);

/// Adds the vox dialect, and all that Vox's pipelines need, to `registry`.
MLIR_CAPI_EXPORTED void mlirVoxRegisterDialects(MlirDialectRegistry registry);

/// Registers Vox's passes and pipelines, for mlirParsePassPipeline().
MLIR_CAPI_EXPORTED void mlirVoxRegisterPasses(void);

/// Returns `!vox.string`. The dialect must have been loaded.
MLIR_CAPI_EXPORTED MlirType mlirVoxStringTypeGet(MlirContext context);
MLIR_CAPI_EXPORTED MlirTypeID mlirVoxStringTypeGetTypeID(void);
MLIR_CAPI_EXPORTED bool mlirTypeIsAVoxString(MlirType type);

#ifdef __cplusplus
}
#endif

#endif // VOX_C_VOX_H
