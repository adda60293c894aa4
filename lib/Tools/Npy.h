//===- Npy.h - NumPy's file format ----------------------------------------===//

#ifndef VOX_LIB_TOOLS_NPY_H
#define VOX_LIB_TOOLS_NPY_H

#include "Tools/Tensor.h"

namespace mlir::vox {

struct NpyArray {
  Tensor tensor;
  /// Whether the type is `S<n>`. Each string is then a last dimension of bytes.
  bool hasStrings;
};

/// Reads formats 1.0 to 3.0, in either byte order and either memory order. If
/// the elements are as a tensor has them, they stay in `buffer`.
llvm::Expected<NpyArray> parseNpy(std::unique_ptr<llvm::MemoryBuffer> buffer);

/// The bytes that go in front of the elements of `tensor`.
std::string getNpyHeader(const Tensor &tensor);

} // namespace mlir::vox

#endif // VOX_LIB_TOOLS_NPY_H
