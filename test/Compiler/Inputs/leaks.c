// Preloaded into a tool, this says what the emulator still holds at the end.
#include <stdint.h>
#include <stdio.h>

void voxEmulatorCount(int64_t *counts);
void voxEmulatorCountKept(int64_t *counts);

__attribute__((destructor)) static void report(void) {
  int64_t counts[4], kept[3];
  voxEmulatorCount(counts);
  voxEmulatorCountKept(kept);
  printf("loaded %lld modules, and left %lld\n", (long long)counts[1],
         (long long)kept[0]);
}
