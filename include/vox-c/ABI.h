//===- ABI.h - How compiled code is called --------------------------------===//
//
// vox-compile copies what lies between the guards into each header it writes.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_C_ABI_H
#define VOX_C_ABI_H

#include <dlpack/dlpack.h>
#include <stdint.h>

// NOLINTBEGIN: this header is C too, with DLPack's style of names.

#ifndef VOX_CALL_DEFINED
#define VOX_CALL_DEFINED
#define VOX_LENDS_THREADS UINT64_C(0x566f78506f6f6c31)
typedef struct {
  uint32_t size;   /* Set it to sizeof(VoxCall). */
  int32_t threads; /* 0 for all cores. */
  void *stream;    /* A CUstream, or NULL. */
  char error[256]; /* Why a call returned 1. */
  /* If `lends` is VOX_LENDS_THREADS, the library starts no threads of its own.
   * It calls parallel_for, which must call task(job, index) once for each index
   * below `count`, on any threads and in any order, and return when all have.
   */
  uint64_t lends;
  void (*parallel_for)(void *pool, int64_t count,
                       void (*task)(void *job, int64_t index), void *job);
  void *pool;
} VoxCall;
#endif

#ifndef VOX_SIGNATURE_DEFINED
#define VOX_SIGNATURE_DEFINED
/* A string argument is three DLTensors in a row. */
enum VoxRole { VoxRoleTensor, VoxRoleBegins, VoxRoleEnds, VoxRoleData };

/* One DLTensor of a call. */
typedef struct {
  int64_t role;         /* A VoxRole. */
  int64_t device;       /* A DLDeviceType. */
  int64_t code, bits;   /* Of its DLDataType. */
  int64_t rank;         /* Its ndim. */
  const int64_t *shape; /* -1 for a size that may differ from call to call. */
  int64_t sets_shapes;  /* Whether the results' shapes depend on its data. */
} VoxParameter;

typedef struct {
  const char *name;
  int64_t num_args, num_results;
  const VoxParameter *args, *results;
} VoxSignature;
#endif

// NOLINTEND

#endif // VOX_C_ABI_H
