// Calls the program of threads.mlir on four threads, with a reversed argument.

#include "Runtime/Runtime.h"

#include <stdio.h>

int vox_main(const DLTensor *args, DLTensor *results, VoxCall *call);

enum { Count = 1 << 20 };
static float input[Count], output[Count];

int main(void) {
  for (int i = 0; i < Count; ++i)
    input[Count - 1 - i] = (float)(i % 1000);
  int64_t shape = Count, stride = -1;
  DLTensor result = {output, {kDLCPU, 0}, 1, {kDLFloat, 32, 1},
                     &shape, NULL,        0};
  DLTensor argument = result;
  argument.data = input + Count - 1;
  argument.strides = &stride;
  VoxCall call = {.size = sizeof(call), .threads = 4};
  if (vox_main(&argument, &result, &call))
    return puts(call.error), 1;
  for (int i = 0; i < Count; ++i)
    if (output[i] != (float)(i % 1000 * (i % 1000)))
      return 1;
  return puts("squared"), 0;
}
