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

static DLTensor view(void *data, DLDataType type, int rank, int64_t *shape) {
  return (DLTensor){data, {kDLCPU, 0}, rank, type, shape, NULL, 0};
}

/// Computes element 1 of the diagonal of a 2x3 matrix, from one element of it.
static void runBlock(MlirVoxProgram *program) {
  MlirVoxSweep sweep = mlirVoxProgramGetSweep(program, 0);
  printf("%d sweep reads %d: %u, and writes %d: %u, by %d\n",
         (int)mlirVoxProgramGetNumSweeps(program), (int)sweep.numReads,
         sweep.reads[0], (int)sweep.numWrites, sweep.writes[0],
         sweep.combiners[0]);
  const DLDataType i64 = {kDLInt, 64, 1}, f32 = {kDLFloat, 32, 1};
  int64_t sizes[] = {2, 3}, block[] = {1, 100}, cropped[2], read[4], written[2];
  int64_t two[] = {2}, oneBy2[] = {1, 2}, twoBy2[] = {2, 2}, ones[] = {1, 1};
  int64_t origin[2];
  float element = 6, result = 0;
  DLTensor args[] = {view(sizes, i64, 1, two), view(block, i64, 2, oneBy2),
                     view(origin, i64, 1, two), view(&element, f32, 2, ones)};
  DLTensor regions[] = {view(cropped, i64, 2, oneBy2),
                        view(read, i64, 2, twoBy2),
                        view(written, i64, 2, oneBy2)};
  VoxCall call = {.size = sizeof(call)};
  int status = mlirVoxProgramRun(sweep.regions, args, regions, &call);
  printf("status %d: [%d:%d] reads [%d:%d, %d:%d]\n", status, (int)written[0],
         (int)written[1], (int)read[0], (int)read[1], (int)read[2],
         (int)read[3]);

  origin[0] = read[0];
  origin[1] = read[2];
  DLTensor y = view(&result, f32, 1, ones);
  for (int turn = 0; turn < 2; ++turn, --origin[1]) {
    status = mlirVoxProgramRun(sweep.block, args, &y, &call);
    printf("status %d: %g %s\n", status, result, call.error);
  }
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
  runBlock(compile(
      (MlirVoxCompileOptions){.size = size, .argShapes = "?x?", .blocks = ""}));
  // A field past the given size is not read.
  run(compile(
      (MlirVoxCompileOptions){.size = offsetof(MlirVoxCompileOptions, blocks),
                              .argShapes = "?x3",
                              .blocks = ""}));
  mlirVoxReleaseMemory();
  return 0;
}
