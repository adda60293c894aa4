//===- StandIns.c - What the linker puts in the place of other code -------===//

#include <errno.h>
#include <stdint.h>
#include <sys/random.h>

/// For the targets that CMakeLists.txt leaves out.
void voxSkipTarget(void) {}

/// LLVM and the C++ library call arc4random if it was there when they were
/// built. It came with glibc 2.36, and the wheel needs only 2.34 without it.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
uint32_t __wrap_arc4random(void) {
  uint32_t number = 0;
  while (getrandom(&number, sizeof(number), 0) < 0 && errno == EINTR)
    continue;
  return number;
}
