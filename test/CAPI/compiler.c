//===- compiler.c - Compiling and running a program, from C ---------------===//

#include "vox-c/Compiler.h"

#include <stdio.h>
#include <string.h>

static const char source[] =
    "func.func @f(%x: tensor<*xf32>) -> tensor<*xf32> {\n"
    "  %0 = vox.matrix_diag_part %x k = [1, 1]\n"
    "      : tensor<*xf32> -> tensor<*xf32>\n"
    "  return %0 : tensor<*xf32>\n"
    "}";

static MlirVoxProgram *compile(MlirVoxCompileOptions options) {
  options.name = "diagonal.mlir";
  MlirVoxProgram *program = mlirVoxCompile(source, strlen(source), &options);
  for (size_t i = 0; i < mlirVoxProgramGetNumMessages(program); ++i) {
    MlirVoxMessage message = mlirVoxProgramGetMessage(program, i);
    printf("severity %d at %s, line %u: %s\n", message.severity, message.file,
           message.line, message.text);
  }
  const VoxSignature *signature = mlirVoxProgramGetSignature(program);
  if (signature)
    printf("@%s: %d to %d, rank %d, %d bits, sizes %d and %d\n",
           signature->name, (int)signature->num_args,
           (int)signature->num_results, (int)signature->args[0].rank,
           (int)signature->args[0].bits, (int)signature->args[0].shape[0],
           (int)signature->args[0].shape[1]);
  return program;
}

static void run(MlirVoxProgram *program) {
  float matrix[] = {1, 2, 3, 4, 5, 6}, diagonal[2] = {0};
  int64_t shape[] = {2, 3}, length = 0;
  DLTensor x = {matrix, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape, NULL, 0};
  DLTensor y = {diagonal, {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, &length, NULL, 0};
  VoxCall call = {.size = sizeof(call)};
  int status = mlirVoxProgramGetShapes(program, &x, &y, &call);
  status = status ? status : mlirVoxProgramRun(program, &x, &y, &call);
  printf("status %d: %g %g %s\n", status, diagonal[0], diagonal[1], call.error);
  mlirVoxProgramDestroy(program);
}

int main(void) {
  const size_t size = sizeof(MlirVoxCompileOptions);
  run(compile((MlirVoxCompileOptions){.size = size, .argShapes = "?x3"}));
  run(compile((MlirVoxCompileOptions){.size = size, .argShapes = "?x4"}));
  run(compile((MlirVoxCompileOptions){.size = size, .argShapes = "3"}));
  run(compile((MlirVoxCompileOptions){.size = 1}));
  mlirVoxProgramDestroy(compile(
      (MlirVoxCompileOptions){.size = size, .argShapes = "2x3", .vjp = true}));
  mlirVoxReleaseMemory();
  return 0;
}
