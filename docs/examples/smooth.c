// Calls smooth.mlir from C. docs/libraries.md has the commands that build it.
#include "smooth.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
  float volume[3 * 3 * 5];
  for (int i = 0; i < 3 * 3 * 5; ++i)
    volume[i] = (float)i;

  int64_t inputShape[] = {1, 3, 3, 5, 1}, shape[5];
  DLTensor input = {volume,     {kDLCPU, 0}, 5, {kDLFloat, 32, 1},
                    inputShape, NULL,        0};
  DLTensor result = {NULL, {kDLCPU, 0}, 5, {kDLFloat, 32, 1}, shape, NULL, 0};
  VoxCall call = {.size = sizeof(VoxCall)};

  // Ask for the result's shape, make room, and compute it.
  if (vox_smooth_shapes(&input, &result, &call)) {
    fprintf(stderr, "%s\n", call.error);
    return 1;
  }
  int64_t count = shape[0] * shape[1] * shape[2] * shape[3];
  float *means = result.data = malloc(count * sizeof(float));
  int status = vox_smooth(&input, &result, &call);
  if (status)
    fprintf(stderr, "%s\n", call.error);
  for (int64_t i = 0; !status && i < count; ++i)
    printf("%g\n", means[i]);
  free(means);
  return status;
}
