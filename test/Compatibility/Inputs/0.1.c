// Calls cross.mlir. It declares the ABI itself, as it stood in release 0.1.
#include <dlpack/dlpack.h>
#include <stdio.h>

typedef struct {
  uint32_t size;
  int32_t threads;
  void *stream;
  char error[256];
} VoxCall;

int vox_main(const DLTensor *args, DLTensor *results, VoxCall *call);

static DLTensor view(void *data, uint8_t code, uint8_t bits, int rank,
                     int64_t *shape) {
  return (DLTensor){data, {kDLCPU, 0}, rank, {code, bits, 1}, shape, NULL, 0};
}

int main(void) {
  enum { Words = 20 };
  uint8_t data[4 * Words + 1];
  int64_t begin = 1, end = sizeof(data), shape[] = {1, 1, 1, Words, 1};
  for (int64_t i = begin; i < end; ++i)
    data[i] = (uint8_t)(i - begin);
  uint32_t words[2][Words];
  float means[Words];
  DLTensor args[] = {view(&begin, kDLInt, 64, 0, NULL),
                     view(&end, kDLInt, 64, 0, NULL),
                     view(data, kDLUInt, 8, 1, &end)};
  DLTensor results[] = {view(words[0], kDLInt, 32, 1, shape + 3),
                        view(words[1], kDLInt, 32, 1, shape + 3),
                        view(means, kDLFloat, 32, 5, shape)};
  VoxCall call = {sizeof(VoxCall), 0, NULL, ""};
  if (vox_main(args, results, &call))
    return puts(call.error);
  for (int order = 0; order < 2; ++order) {
    printf(order ? "\nbig:" : "little:");
    for (int i = 0; i < Words; ++i)
      printf(" %08x", words[order][i]);
  }
  printf("\nmeans:");
  for (int i = 0; i < Words; ++i)
    printf(" %g", means[i]);
  return 0;
}
