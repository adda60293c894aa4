// Prints the classes' probabilities for each scan on its standard input.
// docs/tensorflow.md has the commands that build it.
#include "classifier.h"

#include <stdio.h>

int main(void) {
  static float scan[16 * 16 * 16];
  float p[3];
  int64_t scanShape[] = {1, 16, 16, 16, 1}, resultShape[] = {1, 3};
  DLDataType f32 = {kDLFloat, 32, 1};
  DLTensor input = {scan, {kDLCPU, 0}, 5, f32, scanShape, NULL, 0};
  DLTensor result = {p, {kDLCPU, 0}, 2, f32, resultShape, NULL, 0};
  VoxCall call = {.size = sizeof(VoxCall)};

  while (fread(scan, sizeof scan, 1, stdin) == 1) {
    if (vox_main(&input, &result, &call)) {
      fprintf(stderr, "%s\n", call.error);
      return 1;
    }
    printf("%.6f %.6f %.6f\n", p[0], p[1], p[2]);
  }
  return 0;
}
