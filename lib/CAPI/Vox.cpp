//===- Vox.cpp - The C API, for bindings in other languages ---------------===//

#include "vox-c/Vox.h"
#include "vox/Dialect/Vox/IR/Vox.h"
#include "vox/InitAll.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Registration.h"
#include "mlir/CAPI/Support.h"

using namespace mlir::vox;

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Vox, vox, VoxDialect)

void mlirVoxRegisterDialects(MlirDialectRegistry registry) {
  registerVoxDialects(*unwrap(registry));
}

void mlirVoxRegisterPasses() { registerVoxPasses(); }

MlirType mlirVoxStringTypeGet(MlirContext context) {
  return wrap(StringType::get(unwrap(context)));
}

MlirTypeID mlirVoxStringTypeGetTypeID() {
  return wrap(StringType::getTypeID());
}

bool mlirTypeIsAVoxString(MlirType type) {
  return llvm::isa<StringType>(unwrap(type));
}
