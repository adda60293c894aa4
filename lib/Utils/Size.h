//===- Size.h - Arithmetic on sizes, now or at run time -------------------===//
//
// Code written with Size runs at compile time as far as its inputs are
// constant, and becomes IR where they are not. Take:
//
//   Size outputs = (n - taps) / stride + 1;
//   sb.require(0 < outputs, "the window must fit, but n is {}", n);
//
// What that does depends on `n`, and on the SizeBuilder `sb` that `n` came
// from:
//
//   n         sb               outputs     require()
//   constant  any              a constant  succeeds, or reports an error
//   dynamic   builds nothing   unknown     succeeds
//   dynamic   builds IR        arith ops   succeeds
//   dynamic   builds checks    arith ops   adds a run-time check
//
// So one function can verify an op, infer its type, reify its shape and build
// its run-time checks.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_UTILS_SIZE_H
#define VOX_LIB_UTILS_SIZE_H

#include "Utils/Messages.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

#include <functional>

namespace mlir::vox {

/// The most elements in a tensor. It leaves room to add sizes, and to turn
/// them into bytes, without overflow.
constexpr int64_t kMaxElements = int64_t{1} << 56;

class SizeBuilder;

/// An integer or a truth value: a constant, an SSA value, or unknown. An SSA
/// value is an index or an i1, and its Size must not outlive its SizeBuilder.
///
/// A comparison gives a Size too, and there is no conversion to bool. To ask at
/// compile time, write `(a < b).is(1)`, which means "is known to hold".
class Size {
public:
  Size(int64_t constant = 0) : constant(constant) {}
  /// A null `value` is unknown.
  Size(SizeBuilder &builder, Value value);

  std::optional<int64_t> getConstant() const { return constant; }
  /// Whether this is known to be `expected`. False for all that isn't constant.
  bool is(int64_t expected) const { return constant == expected; }
  /// The size as a shaped type spells it.
  int64_t getStatic() const { return constant.value_or(ShapedType::kDynamic); }

private:
  friend class SizeBuilder;
  friend struct SizeOps;

  std::optional<int64_t> constant;
  Value value;
  SizeBuilder *builder = nullptr;
};

using Shape = SmallVector<Size, 5>;

/// Each folds constants, and otherwise builds an arith op at the insertion
/// point of its operands' builder.
Size operator+(Size a, Size b);
Size operator-(Size a, Size b);
Size operator*(Size a, Size b);
/// Rounds toward zero.
Size operator/(Size a, Size b);
Size operator%(Size a, Size b);
/// Rounds down.
Size floorDiv(Size a, Size b);
Size min(Size a, Size b);
Size max(Size a, Size b);
Size select(Size condition, Size a, Size b);
Size operator==(Size a, Size b);
Size operator<(Size a, Size b);
Size operator<=(Size a, Size b);
Size operator&(Size a, Size b);
Size operator|(Size a, Size b);
/// For a numerator of zero or more.
inline Size ceilDiv(Size a, Size b) { return (a + (b - 1)) / b; }
Size product(ArrayRef<Size> factors);
/// The product, or some number past kMaxElements if it is that large. Unlike
/// product(), it can't wrap, so it can be compared with the limit.
Size saturatingProduct(ArrayRef<Size> factors);

/// `shape` as a shaped type spells it.
SmallVector<int64_t> getStaticShape(ArrayRef<Size> shape);

/// Makes sizes from IR and IR from sizes, and enforces requirements on them.
class SizeBuilder {
public:
  /// Builds a check that `condition` holds. Each "{}" in `message` stands for
  /// one of `values`.
  using CheckFn = std::function<void(OpBuilder &, Location, Value condition,
                                     StringRef message, ValueRange values)>;

  /// Builds nothing, so what isn't constant is unknown. Errors are reported if
  /// there is a location, and start with `subject`.
  SizeBuilder(std::optional<Location> loc, std::string subject)
      : loc(loc), subject(std::move(subject)) {}
  /// Builds IR. Without `check`, dynamic requirements are taken on trust.
  SizeBuilder(OpBuilder &builder, Location loc, std::string subject = "",
              CheckFn check = nullptr)
      : builder(&builder), loc(loc), subject(std::move(subject)),
        check(std::move(check)) {}
  SizeBuilder(const SizeBuilder &) = delete;

  /// From IR to sizes. A value that is defined by a constant gives a constant.
  Size get(OpFoldResult size);
  Shape get(ArrayRef<OpFoldResult> sizes);
  /// `tensor` must be ranked.
  Shape getShape(Value tensor);
  Size getUnknown() { return {*this, Value()}; }

  /// From sizes to IR, which needs an OpBuilder. A constant is built as an
  /// index, or by getCondition() as an i1. "Mixed" leaves it an attribute.
  Value getValue(Size size);
  Value getCondition(Size condition);
  SmallVector<Value> getValues(ArrayRef<Size> sizes);
  OpFoldResult getMixed(Size size);
  SmallVector<OpFoldResult> getMixed(ArrayRef<Size> sizes);

  /// Fails with an error if `condition` is known to be false, and checks it at
  /// run time if it isn't known. Each "{}" stands for one of `values`.
  LogicalResult require(Size condition, const Twine &message,
                        ArrayRef<Size> values = {});
  /// Fails with an error. Each "{}" stands for one of `values`.
  LogicalResult fail(const Twine &message, ArrayRef<Size> values = {}) {
    return require(false, message, values);
  }
  /// Requires `what` to have at most kMaxElements elements.
  LogicalResult requireWithinLimit(const Twine &what, ArrayRef<Size> shape);
  /// Requires the sizes of a result to be within that limit, and not negative.
  LogicalResult requireValidShape(ArrayRef<Size> shape);
  /// Requires `what`, whose shape is `found`, to have the `expected` one,
  /// except along `freeDim`. The two must have one rank.
  LogicalResult requireSameSizes(const Twine &what, ArrayRef<Size> expected,
                                 ArrayRef<Size> found,
                                 std::optional<size_t> freeDim = std::nullopt);
  /// Requires a result of `shape` to have the static sizes that its type
  /// declares. The two must have one rank.
  LogicalResult requireDeclaredSizes(ShapedType declared, ArrayRef<Size> shape);

protected:
  void setSubject(Location where, std::string text) {
    loc = where;
    subject = std::move(text);
  }

private:
  friend struct SizeOps;

  OpBuilder *builder = nullptr;
  std::optional<Location> loc;
  std::string subject;
  CheckFn check;
};

} // namespace mlir::vox

#endif // VOX_LIB_UTILS_SIZE_H
