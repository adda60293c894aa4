//===- Fiber.h - A function that can be suspended -------------------------===//

#ifndef VOX_LIB_RUNTIME_EMULATOR_FIBER_H
#define VOX_LIB_RUNTIME_EMULATOR_FIBER_H

#include <array>
#include <csetjmp>

namespace mlir::vox::emulator {

/// One fiber runs at a time in the process.
class Fiber {
public:
  Fiber();

  /// Runs `body` until it suspends or returns. What the fiber was doing before
  /// is abandoned.
  void start(void (*body)());
  void resume();
  /// Returns from the latest start() or resume().
  static void suspend();

private:
  [[noreturn]] static void serve();
  void enter(std::jmp_buf point);

  std::jmp_buf beginning, suspension;
  /// Unoptimized kernels have large frames. What is untouched takes no memory.
  std::array<char, 512 << 10> stack;
};

} // namespace mlir::vox::emulator

#endif // VOX_LIB_RUNTIME_EMULATOR_FIBER_H
