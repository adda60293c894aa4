// The memory limit: all cores read one buffer once, and write another once.
#include <stdint.h>

typedef uint64_t Line __attribute__((vector_size(64)));

// The input is read from `streams` places at once. If `bypasses`, what is
// written goes past the caches. Lines are prefetched from `ahead`, if not 0.
void stream(const Line *input, int64_t inputLines, Line *output,
            int64_t outputLines, int streams, int bypasses, int ahead) {
  enum { kPieces = 256 };
  int64_t stretch = inputLines / streams;
  // Reads and writes take turns, as they do in a kernel.
  int64_t reads = stretch / (outputLines + 1) + 1;
  int64_t writes = outputLines / (stretch + 1) + 1;
#pragma omp parallel
  {
    Line sum = {0};
#pragma omp for schedule(static) nowait
    for (int64_t piece = 0; piece < kPieces; ++piece) {
      int64_t in = stretch * piece / kPieces;
      int64_t inEnd = stretch * (piece + 1) / kPieces;
      int64_t out = outputLines * piece / kPieces;
      int64_t outEnd = outputLines * (piece + 1) / kPieces;
      while (in < inEnd || out < outEnd) {
        for (int64_t i = 0; i < reads && in < inEnd; ++i, ++in)
          for (int64_t at = in; at < stretch * streams; at += stretch) {
            if (ahead)
              __builtin_prefetch(input + at + ahead, 0, 3);
            sum += input[at];
          }
        // In one loop, the compiler would merge the two kinds of store.
        int64_t end = out + writes < outEnd ? out + writes : outEnd;
        for (; bypasses && out < end; ++out)
          __builtin_nontemporal_store(sum, output + out);
        for (; out < end; ++out) {
          if (ahead)
            __builtin_prefetch(output + out + ahead, 1, 3);
          output[out] = sum;
        }
      }
    }
    // A result may be smaller than a line, and the sum has to be used.
    volatile uint64_t used = __builtin_reduce_add(sum);
    (void)used;
  }
}
