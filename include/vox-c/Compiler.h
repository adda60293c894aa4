//===- Compiler.h - Compiling and running programs, from C ----------------===//
//
// This needs none of MLIR's headers. All functions are safe from many threads
// at once, and none prints anything.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_C_COMPILER_H
#define VOX_C_COMPILER_H

#include "vox-c/ABI.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-*, performance-enum-size): this header is C too.

typedef enum {
  MlirVoxTargetCpu,
  MlirVoxTargetReference,
  MlirVoxTargetCuda,
  MlirVoxTargetCudaEmulated
} MlirVoxTarget;

/// A field that is zero or NULL has the default of the tools' flag.
typedef struct {
  /// Set it to sizeof(MlirVoxCompileOptions).
  size_t size;
  MlirVoxTarget target;
  /// What messages call the source.
  const char *name;
  const char *function, *argShapes, *cpu, *gpuArch;
  /// Where compiled code is kept between processes, and how much of it.
  const char *cacheFolder;
  uint64_t cacheBytes;
  /// As for the flags, `numWrt` and `withResults` imply `vjp`.
  const unsigned *wrt;
  size_t numWrt;
  bool vjp, withResults;
  bool explain;
  /// The value of --blocks, which may be empty. The program then has sweeps,
  /// and no code of its own.
  const char *blocks;
} MlirVoxCompileOptions;

typedef enum {
  MlirVoxSeverityNote,
  MlirVoxSeverityWarning,
  MlirVoxSeverityError,
  MlirVoxSeverityRemark
} MlirVoxSeverity;

/// Its strings last as long as the program.
typedef struct {
  MlirVoxSeverity severity;
  const char *text, *file;
  /// The line is 0 where there is no location.
  unsigned line, column;
} MlirVoxMessage;

/// The messages of a compilation and, if it succeeded, its code.
typedef struct MlirVoxProgram MlirVoxProgram;

/// How the parts of a total are joined, element by element. Max and Min keep a
/// NaN, and MaxNumber and MinNumber drop it.
typedef enum {
  MlirVoxCombinerNone,
  MlirVoxCombinerSum,
  MlirVoxCombinerProduct,
  MlirVoxCombinerMax,
  MlirVoxCombinerMin,
  MlirVoxCombinerMaxNumber,
  MlirVoxCombinerMinNumber,
  MlirVoxCombinerAnd,
  MlirVoxCombinerOr,
  MlirVoxCombinerXor
} MlirVoxCombiner;

/// One pass over the blocks of a space. All of it lasts as long as the program.
typedef struct {
  /// What vox-compile exports as NAME_sweepK_regions and NAME_sweepK.
  const MlirVoxProgram *regions, *block;
  /// Tensors are numbered: the entry's arguments, then its results, and then
  /// the totals of its reductions.
  const unsigned *reads, *writes;
  size_t numReads, numWrites;
  /// For each write. A result has none.
  const MlirVoxCombiner *combiners;
} MlirVoxSweep;

// NOLINTEND(modernize-*, performance-enum-size)

/// Compiles the entry of `source`, which is text, bytecode or a TensorFlow
/// export. `options` may be NULL. The result never is.
MlirVoxProgram *mlirVoxCompile(const char *source, size_t length,
                               const MlirVoxCompileOptions *options);
/// No call of it may be under way.
void mlirVoxProgramDestroy(MlirVoxProgram *program);

size_t mlirVoxProgramGetNumMessages(const MlirVoxProgram *program);
MlirVoxMessage mlirVoxProgramGetMessage(const MlirVoxProgram *program,
                                        size_t index);

/// 0 without the option `blocks`, or if the compilation failed.
size_t mlirVoxProgramGetNumSweeps(const MlirVoxProgram *program);
MlirVoxSweep mlirVoxProgramGetSweep(const MlirVoxProgram *program,
                                    size_t index);

/// NULL if the compilation failed, or gave sweeps.
const VoxSignature *mlirVoxProgramGetSignature(const MlirVoxProgram *program);

/// The C ABI's NAME_shapes and NAME. They return 2 if there is no signature.
int mlirVoxProgramGetShapes(const MlirVoxProgram *program, const DLTensor *args,
                            DLTensor *results, VoxCall *call);
int mlirVoxProgramRun(const MlirVoxProgram *program, const DLTensor *args,
                      DLTensor *results, VoxCall *call);

/// Returns to the system the memory that earlier calls have left for reuse.
void mlirVoxReleaseMemory(void);

#ifdef __cplusplus
}
#endif

#endif // VOX_C_COMPILER_H
