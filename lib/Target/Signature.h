//===- Signature.h - A function as the C ABI sees it ----------------------===//

#ifndef VOX_LIB_TARGET_SIGNATURE_H
#define VOX_LIB_TARGET_SIGNATURE_H

#include "Runtime/Runtime.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::vox {

/// The most dimensions of an argument or a result.
constexpr int64_t kMaxRank = VoxMaxRank;

/// Nothing if `element` can't cross the C ABI.
std::optional<DLDataType> getDLDataType(Type element);

inline DLDataType getDLDataType(const VoxParameter &parameter) {
  return {static_cast<uint8_t>(parameter.code),
          static_cast<uint8_t>(parameter.bits), 1};
}

/// The DLTensors that a public function takes and gives. This is noted before
/// the lowering, which drops signs and splits strings, and then serves to write
/// the header and the tables of the exports.
struct Signature {
  /// Fails with a diagnostic if a type can't cross the C ABI.
  static FailureOr<Signature> get(func::FuncOp function,
                                  DLDeviceType device = kDLCPU);

  /// One DLTensor.
  struct Parameter {
    RankedTensorType type;
    /// What the header calls it.
    std::string title;
    DLDeviceType device;
    VoxRole role = VoxRoleTensor;
    /// Whether the caller may pass it from the host where the GPU is expected,
    /// or the reverse. The runtime then copies it.
    bool mayMove = false;
  };

  std::string name;
  Location loc;
  /// A string argument is three parameters.
  SmallVector<Parameter> arguments, results;
};

/// `type` as a tensor: a scalar has rank 0.
TensorType asTensor(Type type);

} // namespace mlir::vox

#endif // VOX_LIB_TARGET_SIGNATURE_H
