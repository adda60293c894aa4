//===- Runtime.h - The C ABI, and what stands behind it -------------------===//
//
// The C files here are compiled to bitcode once, and linked into each program
// for any target. So the tables here hold only pointers and 64-bit integers.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_RUNTIME_RUNTIME_H
#define VOX_LIB_RUNTIME_RUNTIME_H

#include <dlpack/dlpack.h>
#include <stdint.h>

// NOLINTBEGIN(modernize-*, performance-enum-size): this header is C too.

/// A caller that predates the last fields may have left anything in them.
#define VOX_LENDS_THREADS UINT64_C(0x566f78506f6f6c31)

typedef void VoxTask(void *job, int64_t index);

/// Target/Header.cpp describes it to users.
typedef struct {
  uint32_t size;
  int32_t threads;
  void *stream;
  char error[256];
  uint64_t lends;
  void (*parallel_for)(void *pool, int64_t count, VoxTask *task, void *job);
  void *pool;
} VoxCall;

/// What the functions of the C ABI return.
enum VoxStatus { VoxSuccess = 0, VoxFailure = 1, VoxBadCall = 2 };

/// DLPack's code for bool, which older versions of its header lack.
enum { VoxBoolCode = 6 };

enum { VoxMaxRank = 32 };

/// Each program compiles the runtime anew, so what hardly runs isn't optimized.
#define VOX_RARE __attribute__((noinline, optnone))
/// And what is called from many places isn't copied into them.
#define VOX_SHARED __attribute__((noinline))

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

/// Where the words of a strided tensor lie. A complex number is two words.
typedef struct {
  int64_t wordBytes, words, rank;
  /// The strides are in bytes.
  int64_t sizes[VoxMaxRank + 1], strides[VoxMaxRank + 1];
} VoxLayout;
/// Returns a row-major copy that lasts for the call, or NULL after an error.
typedef void *VoxGather(VoxContext *context, const char *first,
                        const VoxLayout *layout);

typedef struct {
  int64_t numArguments, numResults;
  /// The arguments, then the results.
  const VoxParameter *parameters;
  VoxThunk *shapes, *run;
  /// Set for a GPU. The first ends each call.
  void (*finish)(VoxContext *context);
  VoxGather *gatherOnDevice;
} VoxEntry;

// NOLINTEND(modernize-*, performance-enum-size)

#endif // VOX_LIB_RUNTIME_RUNTIME_H
