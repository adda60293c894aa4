//===- Fiber.cpp - A function that can be suspended -----------------------===//
//
// swapcontext makes a system call, so it only gives a fiber its stack. Each
// later switch is a jump.
//
//===----------------------------------------------------------------------===//

// The fortified longjmp refuses to go to another stack.
#undef _FORTIFY_SOURCE

#include "Runtime/Emulator/Fiber.h"

#include <ucontext.h>

using namespace mlir::vox::emulator;

static std::jmp_buf caller;
static Fiber *running;
static void (*nextBody)();

Fiber::Fiber() {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {stack.data(), 0, stack.size()};
  context.uc_link = nullptr;
  makecontext(&context, serve, 0);
  running = this;
  if (!_setjmp(caller))
    setcontext(&context);
}

void Fiber::serve() {
  if (_setjmp(running->beginning))
    nextBody();
  _longjmp(caller, 1);
}

void Fiber::enter(std::jmp_buf point) {
  running = this;
  if (!_setjmp(caller))
    _longjmp(point, 1);
}

void Fiber::start(void (*body)()) {
  nextBody = body;
  enter(beginning);
}

void Fiber::resume() { enter(suspension); }

void Fiber::suspend() {
  if (!_setjmp(running->suspension))
    _longjmp(caller, 1);
}
