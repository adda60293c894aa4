//===- Header.h - The C header of a compiled program ----------------------===//

#ifndef VOX_LIB_TARGET_HEADER_H
#define VOX_LIB_TARGET_HEADER_H

#include "Target/Signature.h"
#include "vox/Compiler/Blocks.h"

namespace mlir::vox {

/// Returns the text of a header that declares and describes the exports. Its
/// types are copied from vox-c/ABI.h, so that it stands alone.
std::string emitHeader(ArrayRef<Signature> signatures, StringRef prefix);

/// The same for the functions of `sweeps`, which an entry of `type` was cut
/// into.
std::string emitSweepsHeader(ArrayRef<Signature> signatures, StringRef prefix,
                             FunctionType type, ArrayRef<BlockSweep> sweeps);

} // namespace mlir::vox

#endif // VOX_LIB_TARGET_HEADER_H
