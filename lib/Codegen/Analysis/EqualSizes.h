//===- EqualSizes.h - Dynamic sizes that are known to agree ---------------===//
//
// In `x + y`, the sizes of x and y are different values. Only a check, or a
// branch around the op, says that they are equal. Without that, a row of x and
// a row of y would seem to have different lengths, and to share no loop.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_ANALYSIS_EQUALSIZES_H
#define VOX_LIB_CODEGEN_ANALYSIS_EQUALSIZES_H

#include "mlir/IR/OpDefinition.h"

namespace mlir::vox {

class EqualSizes {
public:
  EqualSizes() = default;
  /// Learns from the checks that come before `op` and the branches around it.
  explicit EqualSizes(Operation *op);

  /// Stands for a value. Two queries of one dimension have one key.
  using Key = std::pair<Value, int64_t>;
  static Key getKey(Value size);

  /// The one size that stands for all that equal `size`: a constant, if any is.
  Value getLeader(Value size) const;
  /// Learns from `condition`, which is known to hold.
  void assume(Value condition);

private:
  DenseMap<Key, Value> leaders;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_ANALYSIS_EQUALSIZES_H
