//===- Runtime.h - The C ABI, and what stands behind it -------------------===//
//
// A function of the C ABI hands its VoxEntry to __vox_call() in Call.c. That
// checks the caller's DLTensors against the entry, turns them into memref
// descriptors, and calls the generated code with a VoxContext (see Context.h).
//
// The C files here are compiled to bitcode once, and linked into each program
// for any target. So the tables here hold only pointers and 64-bit integers,
// whose layout is the same on all of them.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_RUNTIME_RUNTIME_H
#define VOX_LIB_RUNTIME_RUNTIME_H

#include "vox-c/ABI.h"

// NOLINTBEGIN(modernize-*, performance-enum-size): this header is C too.

typedef void VoxTask(void *job, int64_t index);

/// What the functions of the C ABI return.
enum VoxStatus { VoxSuccess = 0, VoxFailure = 1, VoxBadCall = 2 };

/// DLPack's code for bool, which older versions of its header lack.
enum { VoxBoolCode = 6 };

enum { VoxMaxRank = 32 };

/// Each program compiles the runtime anew, so what hardly runs isn't optimized.
#define VOX_RARE __attribute__((noinline, optnone))
/// And what is called from many places isn't copied into them.
#define VOX_SHARED __attribute__((noinline))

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
/// Returns a copy on the other side of the bus that lasts for the call.
typedef void *VoxMove(VoxContext *context, const void *from, uint64_t bytes,
                      int64_t toDevice);

/// Bytes that reach the device as a kernel's parameter.
typedef struct {
  uint64_t size;
  char bytes[4000];
} VoxParcel;

/// What the runtime knows of one exported function. Target/Exports.cpp writes
/// it as a constant, field by field, so the two must be changed together.
typedef struct {
  VoxSignature signature;
  /// Both take the arguments. The first then takes one array for the sizes of
  /// all results, and the second the results.
  VoxThunk *shapes, *run;
  /// Set for a GPU. The first ends each call.
  void (*finish)(VoxContext *context);
  VoxGather *gatherOnDevice;
  VoxMove *move;
  /// For each argument, whether it is also taken from the side where it isn't
  /// expected.
  const int64_t *mayMove;
} VoxEntry;

// NOLINTEND(modernize-*, performance-enum-size)

#endif // VOX_LIB_RUNTIME_RUNTIME_H
