// The memory limit: all cores read one buffer once, and write another once.
#include <stdint.h>

typedef uint64_t Line __attribute__((vector_size(64)));

// Each piece is read from `streams` places at once. If `bypasses`, what is
// written goes past the caches.
void stream(const Line *input, int64_t inputLines, Line *output,
            int64_t outputLines, int streams, int bypasses) {
  enum { kLinesInPiece = 128, kLinesAhead = 32 };
  // Reads and writes take turns, as they do in a kernel.
  int64_t pieces = (inputLines + outputLines) / kLinesInPiece + 1;
  int64_t stretch = inputLines / streams;
#pragma omp parallel
  {
    Line sum = {0};
#pragma omp for schedule(static) nowait
    for (int64_t piece = 0; piece < pieces; ++piece) {
      for (int64_t i = stretch * piece / pieces,
                   end = stretch * (piece + 1) / pieces;
           i < end; ++i)
        for (int64_t at = i; at < stretch * streams; at += stretch) {
          __builtin_prefetch(input + at + kLinesAhead, 0, 3);
          sum += input[at];
        }
      int64_t begin = outputLines * piece / pieces;
      int64_t end = outputLines * (piece + 1) / pieces;
      for (int64_t i = begin; bypasses && i < end; ++i)
        __builtin_nontemporal_store(sum, output + i);
      for (int64_t i = begin; !bypasses && i < end; ++i) {
        __builtin_prefetch(output + i + kLinesAhead, 1, 3);
        output[i] = sum;
      }
    }
    // A result may be smaller than a line, and the sum has to be used.
    volatile uint64_t used = __builtin_reduce_add(sum);
    (void)used;
  }
}
