//===- Runtime.h - The C ABI, and what stands behind it -------------------===//
//
// Runtime.c is compiled to bitcode once, and linked into each program for any
// 64-bit target. So the tables here hold only pointers and 64-bit integers.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_RUNTIME_RUNTIME_H
#define VOX_LIB_RUNTIME_RUNTIME_H

#include <dlpack/dlpack.h>
#include <stdint.h>

// NOLINTBEGIN(modernize-*, performance-enum-size): this header is C too.

typedef struct {
  uint32_t size;
  int32_t threads;
  void *stream;
  char error[256];
} VoxCall;

/// What the functions of the C ABI return.
enum VoxStatus { VoxSuccess = 0, VoxFailure = 1, VoxBadCall = 2 };

/// DLPack's code for bool, which older versions of its header lack.
enum { VoxBoolCode = 6 };

/// A DLTensor that an entry takes.
typedef struct {
  int64_t device, code, bits, rank;
  /// A negative size is dynamic.
  const int64_t *shape;
  /// Whether the shapes of the results depend on its elements.
  int64_t setsShapes;
} VoxParameter;

/// One field of a memref descriptor.
typedef union {
  int64_t integer;
  void *pointer;
} VoxWord;

typedef struct VoxContext VoxContext;
/// Calls a compiled function with the fields of all its memrefs.
typedef void VoxThunk(const VoxWord *words, VoxContext *context);

typedef struct {
  int64_t numArguments, numResults;
  /// The arguments, then the results.
  const VoxParameter *parameters;
  VoxThunk *shapes, *run;
  /// If set, it ends each call.
  void (*finish)(VoxContext *context);
} VoxEntry;

// NOLINTEND(modernize-*, performance-enum-size)

#endif // VOX_LIB_RUNTIME_RUNTIME_H
