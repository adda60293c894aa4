//===- Header.h - The C header of a compiled program ----------------------===//

#ifndef VOX_LIB_TARGET_HEADER_H
#define VOX_LIB_TARGET_HEADER_H

#include "Target/Signature.h"

namespace mlir::vox {

std::string emitHeader(ArrayRef<Signature> signatures, StringRef prefix);

} // namespace mlir::vox

#endif // VOX_LIB_TARGET_HEADER_H
