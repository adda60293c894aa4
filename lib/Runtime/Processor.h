//===- Processor.h - What differs among processors ------------------------===//

#ifndef VOX_LIB_RUNTIME_PROCESSOR_H
#define VOX_LIB_RUNTIME_PROCESSOR_H

#include <stdint.h>

/// Linux's number for the system call.
extern const long __vox_futex_number;

/// Rounds to nearest, keeps denormals and traps nothing. Returns the modes that
/// this thread had.
uint64_t __vox_reset_float_modes(void);
void __vox_set_float_modes(uint64_t modes);

/// Tells the processor that this is one iteration of a loop that waits.
void __vox_relax(void);

/// Names a feature that the program may use and this processor lacks, if any.
const char *__vox_find_missing_feature(void);

#endif // VOX_LIB_RUNTIME_PROCESSOR_H
