//===- Header.h - The C header of a compiled program ----------------------===//

#ifndef VOX_LIB_TARGET_HEADER_H
#define VOX_LIB_TARGET_HEADER_H

#include "Target/Signature.h"
#include "vox/Compiler/Blocks.h"

namespace mlir::vox {

std::string emitHeader(ArrayRef<Signature> signatures, StringRef prefix);

/// The same for the functions of `sweeps`, which an entry of `type` was cut
/// into.
std::string emitSweepsHeader(ArrayRef<Signature> signatures, StringRef prefix,
                             FunctionType type, ArrayRef<BlockSweep> sweeps);

} // namespace mlir::vox

#endif // VOX_LIB_TARGET_HEADER_H
