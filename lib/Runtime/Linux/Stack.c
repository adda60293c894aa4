//===- Stack.c - Where the stack of a thread ends -------------------------===//

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)

#include "Runtime/Context.h"

#include <pthread.h>

uintptr_t __vox_find_stack_end(void) {
  // The type is larger on some targets than on the one that this bitcode was
  // made for, so there is room for two.
  pthread_attr_t attributes[2];
  void *end = NULL;
  size_t size;
  if (pthread_getattr_np(pthread_self(), attributes) == 0) {
    pthread_attr_getstack(attributes, &end, &size);
    pthread_attr_destroy(attributes);
  }
  return (uintptr_t)end;
}
