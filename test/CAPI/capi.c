//===- capi.c - The C API, used from C ------------------------------------===//

#include "vox-c/Vox.h"

#include "mlir-c/Pass.h"

#include <stdio.h>

static void printText(MlirStringRef text, void *stream) {
  (void)fwrite(text.data, 1, text.length, stream);
}

int main(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirVoxRegisterDialects(registry);
  mlirVoxRegisterPasses();
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  MlirDialectHandle handle = mlirGetDialectHandle__vox__();
  mlirDialectHandleLoadDialect(handle, context);
  printText(mlirDialectHandleGetNamespace(handle), stdout);

  MlirType string = mlirVoxStringTypeGet(context);
  printf(
      "\n%d %d\n", mlirTypeIsAVoxString(string),
      mlirTypeIDEqual(mlirTypeGetTypeID(string), mlirVoxStringTypeGetTypeID()));

  MlirModule module = mlirModuleCreateParse(
      context,
      mlirStringRefCreateFromCString(
          "func.func @f(%x: tensor<3x3xf32>) -> tensor<3xf32> {"
          "  %y = vox.matrix_diag_part %x : tensor<3x3xf32> -> tensor<3xf32>"
          "  return %y : tensor<3xf32>"
          "}"));
  MlirPassManager passes = mlirPassManagerCreate(context);
  if (mlirLogicalResultIsFailure(
          mlirParsePassPipeline(mlirPassManagerGetAsOpPassManager(passes),
                                mlirStringRefCreateFromCString(
                                    "builtin.module(convert-vox-to-linalg)"),
                                printText, stderr)) ||
      mlirLogicalResultIsFailure(
          mlirPassManagerRunOnOp(passes, mlirModuleGetOperation(module))))
    return 1;
  mlirOperationPrint(mlirModuleGetOperation(module), printText, stdout);

  mlirPassManagerDestroy(passes);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
  return 0;
}
