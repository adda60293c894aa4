//===- Context.c - Errors, memory and the depth of calls ------------------===//

#include "Runtime/Context.h"

#include <stdlib.h>

enum {
  MaxDepth = 10000,
  /// Finding the end of the stack is slow, so shallow calls go without.
  UncheckedDepth = 4,
  /// What the next frame, a kernel and the C library may need.
  StackReserve = 64 << 10,
};

char *__vox_fail(VoxContext *context) {
  context->hasFailed = true;
  return context->call->error;
}

int64_t __vox_has_failed(const VoxContext *context) {
  return context->hasFailed;
}

VOX_SHARED void *__vox_allocate(VoxContext *context, uint64_t size,
                                const char *where) {
  if (size < (uint64_t)(ArenaSize - context->arenaUsed)) {
    void *memory = context->arena + context->arenaUsed;
    context->arenaUsed += (int64_t)(size / 16 + 1) * 16;
    ++context->arenaBlocks;
    return memory;
  }
  Block *block = size <= INT64_MAX ? malloc(sizeof(Block) + size) : NULL;
  if (!block) {
    (void)FAIL(context, "%sout of memory: %llu bytes are needed", where,
               (unsigned long long)size);
    return NULL;
  }
  if (size >= HugePageSize)
    __vox_ask_for_huge_pages((char *)(block + 1), size);
  block->previous = &context->blocks;
  block->next = context->blocks.next;
  block->previous->next = block->next->previous = block;
  return block + 1;
}

VOX_SHARED void __vox_free(VoxContext *context, void *memory) {
  if ((uintptr_t)memory - (uintptr_t)context->arena < ArenaSize) {
    if (--context->arenaBlocks == 0)
      context->arenaUsed = 0;
    return;
  }
  Block *block = (Block *)memory - 1;
  block->previous->next = block->next;
  block->next->previous = block->previous;
  free(block);
}

/// Comes before each call of a function that wasn't inlined, and turns a
/// recursion that would overflow the stack into an error.
VOX_SHARED void __vox_enter(VoxContext *context, const char *where) {
  if (++context->depth > UncheckedDepth && !context->stackLimit)
    context->stackLimit = __vox_find_stack_end() + StackReserve;
  // This asks whether the frame is just below the limit, and not anywhere below
  // it. A host may run the call on a fiber, whose stack lies elsewhere.
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  if (context->depth > MaxDepth)
    (void)FAIL(context, "%scalls nest deeper than the limit of %lld", where,
               (long long)MaxDepth);
  else if (context->stackLimit - here < StackReserve)
    (void)FAIL(context,
               "%scalls nest %lld deep, and this thread's stack is full", where,
               (long long)context->depth);
}

void __vox_leave(VoxContext *context) { --context->depth; }
