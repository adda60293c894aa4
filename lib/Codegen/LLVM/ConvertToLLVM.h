//===- ConvertToLLVM.h - Patterns for the host and the GPU ----------------===//

#ifndef VOX_LIB_CODEGEN_LLVM_CONVERTTOLLVM_H
#define VOX_LIB_CODEGEN_LLVM_CONVERTTOLLVM_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::vox {

void populateScalarAndMemoryPatterns(const LLVMTypeConverter &converter,
                                     RewritePatternSet &patterns);

/// Adds patterns for launches, transfers and device memory. With `usesCAbi`
/// they call Runtime/Cuda.c, and otherwise MLIR's CUDA runtime.
void populateDevicePatterns(const LLVMTypeConverter &converter,
                            RewritePatternSet &patterns, bool usesCAbi);

/// Adds a pattern that hands a vox_rt.share to Runtime/Threads.c.
void populateSharePatterns(const LLVMTypeConverter &converter,
                           RewritePatternSet &patterns);

/// Calls a function, and declares it if the module doesn't.
Value callRuntime(ImplicitLocOpBuilder &builder, StringRef name,
                  ValueRange arguments, Type result = nullptr);

/// Replaces bf16 by i16 everywhere. Nothing computes in bf16 at this point, and
/// LLVM would call a helper even to copy one.
void replaceBF16(Operation *module);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_LLVM_CONVERTTOLLVM_H
