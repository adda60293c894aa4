// The memory limit: all cores read one buffer once, and write another once.
#include <stdint.h>

void stream(const uint64_t *input, int64_t inputWords, uint64_t *output,
            int64_t outputWords) {
  // Reads and writes take turns, as they do in a kernel.
  int64_t pieces = (inputWords + outputWords) / 4096 + 1;
#pragma omp parallel for schedule(static)
  for (int64_t piece = 0; piece < pieces; ++piece) {
    uint64_t sum = 0;
    for (int64_t i = inputWords * piece / pieces / 8 * 8,
                 end = inputWords * (piece + 1) / pieces / 8 * 8;
         i < end; ++i)
      sum += input[i];
    for (int64_t i = outputWords * piece / pieces / 8 * 8,
                 end = outputWords * (piece + 1) / pieces / 8 * 8;
         i < end; ++i)
      output[i] = sum;
  }
}
