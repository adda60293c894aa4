//===- Context.h - The state of one call ----------------------------------===//
//
// Compiled code must never abort its host, and C has no exceptions. So each
// call of the C ABI has a context on its stack, which all its functions take. A
// check that fails writes its message, sets `hasFailed` and returns, and each
// caller tests that flag and returns too.
//
// Such a return skips the frees that would have followed. So all memory is
// allocated through the context, which lists it, and __vox_call() frees what is
// left at the end. With all of its state here, a call needs no lock.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_RUNTIME_CONTEXT_H
#define VOX_LIB_RUNTIME_CONTEXT_H

#include "Runtime/Pages.h"
#include "Runtime/Runtime.h"

#include <stdbool.h>
#include <stdio.h>

enum {
  /// Small intermediates live on the stack.
  ArenaSize = 32 << 10,
  ErrorSize = sizeof(((VoxCall *)0)->error),
};

/// Stands in front of each block from the heap.
typedef struct Block {
  struct Block *previous, *next;
} Block;

struct VoxContext {
  VoxCall *call;
  int64_t hasFailed;
  /// The GPU that the tensors are on, or -1.
  int64_t deviceId;
  /// What Cuda.c knows, once it has been called.
  struct CudaCall *cuda;
  /// The most threads to use, or 0 until it has been asked for.
  int64_t threads;
  /// The calls under way, and the address that their frames must stay above.
  int64_t depth;
  uintptr_t stackLimit;
  /// A ring of the live blocks, so that an error leaks none.
  Block blocks;
  /// Small blocks are cut from the arena one after another, which is much
  /// cheaper than malloc. It is reused from its start once all of them have
  /// been freed.
  int64_t arenaUsed, arenaBlocks;
  _Alignas(16) char arena[ArenaSize];
};

/// Records that the call has failed, and returns where its message goes.
char *__vox_fail(VoxContext *context);
/// `where` starts the message, if there is no memory.
void *__vox_allocate(VoxContext *context, uint64_t size, const char *where);
void __vox_free(VoxContext *context, void *memory);

/// The lowest address of this thread's stack, or 0 if it isn't known.
uintptr_t __vox_find_stack_end(void);

VoxGather __vox_gather;
/// Whether an element of a strided tensor lies partly in [begin, end).
bool __vox_touches(const VoxLayout *layout, uintptr_t first, uintptr_t begin,
                   uintptr_t end);

/// Fails the call with a message in printf's format, and is false.
#define FAIL(context, ...)                                                     \
  ((void)snprintf(__vox_fail(context), ErrorSize, __VA_ARGS__), false)

#endif // VOX_LIB_RUNTIME_CONTEXT_H
