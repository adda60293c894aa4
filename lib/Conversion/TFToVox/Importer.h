//===- Importer.h - What the import of one op works with ------------------===//
//
// An export's ops are unregistered, so nothing has verified them, and the
// shapes in their types can be wrong. Each op is rebuilt from its operands as
// they were imported, and only the element types are taken from the export.
//
// Each op has a rule, which is a function of the Importer. It finds the
// operands in `b.operands`, reads attributes with the getters here, builds with
// what ArrayBuilder has, and gives each result to define():
//
//   static LogicalResult importReverse(Importer &b) {
//     const Array &input = b.operands[0];
//     auto axes = b.getAxes(b.getConstants(1, "axis"), input.getRank());
//     return failed(axes) ? failure() : b.define(b.flip(input, *axes));
//   }
//
// The files named *Ops.cpp hold the rules, and end in a table of them.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CONVERSION_TFTOVOX_IMPORTER_H
#define VOX_LIB_CONVERSION_TFTOVOX_IMPORTER_H

#include "Arrays/ArrayBuilder.h"
#include "vox/Dialect/Vox/IR/Vox.h"

#include "llvm/ADT/StringMap.h"

namespace mlir::vox::tf {

/// Kinds of element, as bits of a set.
enum Kinds : uint8_t {
  Bools = 1,
  Integers = 2,
  Floats = 4,
  Complexes = 8,
  Reals = Integers | Floats,
  Numbers = Reals | Complexes,
};
/// Returns one of Kinds, or zero for any other type.
unsigned getKind(Type element);

/// Looks among the properties too. Null if `op` has no such attribute.
Attribute findAttr(Operation *op, StringRef name);

/// Whether `type` is a variable's. The importer passes its value in its place.
bool isVariable(Type type);

using Arrays = SmallVector<Array, 0>;

/// Builds the body of one function, op by op. Failures have been reported.
class Importer : public ArrayBuilder {
public:
  /// Imports the function that an attribute of an op names, on some arguments.
  using CallFn =
      std::function<FailureOr<Arrays>(Operation *, Attribute, ArrayRef<Array>)>;

  Importer(OpBuilder &builder, CallFn importCallee);

  /// Turns to `next`, whose operands have been imported as `tensors`.
  void start(Operation *next, ArrayRef<Array> tensors);
  InFlightDiagnostic error() { return op->emitOpError(); }

  /// Inlines the function that the attribute `name` names.
  FailureOr<Arrays> call(StringRef name, ArrayRef<Array> arguments);
  /// Runs `build` at the end of `block`. What the importer learns there is
  /// forgotten afterward, since those values don't dominate what follows.
  LogicalResult buildInside(Block &block, function_ref<LogicalResult()> build);

  /// Adds a result. Its type gets the static sizes of `shape`.
  LogicalResult define(Value value, ArrayRef<Size> shape);
  LogicalResult define(const Array &tensor);
  LogicalResult define(const FailureOr<Array> &tensor) {
    return failed(tensor) ? failure() : define(*tensor);
  }

  /// The element type that the export gives to the first result, signless.
  Type getResultElement() const;
  bool isUnsigned(unsigned operand) const;
  LogicalResult requireKind(unsigned operand, unsigned kinds);
  LogicalResult requireRank(unsigned operand, int64_t rank, StringRef name);
  LogicalResult requireSameShape(StringRef name, ArrayRef<Size> expected,
                                 ArrayRef<Size> found);
  /// Requires each of `indices`, which are integers, to lie in [low, end).
  LogicalResult requireIndices(const Array &indices, Size low, Size end);
  /// Requires the operands from `first` up to `end` to have one element type.
  LogicalResult requireOneType(unsigned first, unsigned end);

  /// Without a `fallback`, the attribute is required.
  FailureOr<int64_t> getInt(StringRef name, std::optional<int64_t> fallback);
  FailureOr<double> getFloat(StringRef name, std::optional<double> fallback);
  FailureOr<bool> getBool(StringRef name, std::optional<bool> fallback);
  FailureOr<StringRef> getString(StringRef name,
                                 std::optional<StringRef> fallback);
  FailureOr<SmallVector<int64_t>> getInts(StringRef name, bool isRequired);
  template <typename Enum>
  FailureOr<Enum> getEnum(StringRef name, std::optional<StringRef> fallback) {
    FailureOr<StringRef> text = getString(name, fallback);
    if (failed(text))
      return failure();
    if (std::optional<Enum> value = symbolizeEnum<Enum>(*text))
      return *value;
    return error() << name << " can't be '" << *text << "'";
  }
  template <typename Enum>
  Attribute getEnumAttr(Enum value) {
    return builder.getI32IntegerAttr(static_cast<int32_t>(value));
  }

  /// The element of an operand of rank 0, which has to be of `type`.
  FailureOr<Value> getScalar(unsigned operand, Type type, StringRef name);
  /// The values of an operand that holds a few integers. Errors call it `name`.
  FailureOr<Shape> getSizes(unsigned operand, StringRef name);
  FailureOr<SmallVector<int64_t>> getConstants(unsigned operand,
                                               StringRef name);
  FailureOr<int64_t> getConstant(unsigned operand, StringRef name);
  /// Checks an axis, which counts from the end if it is negative.
  FailureOr<unsigned> getAxis(FailureOr<int64_t> axis, int64_t rank);
  /// For each dimension, whether one of `axes` names it.
  FailureOr<SmallVector<bool>> getAxes(FailureOr<SmallVector<int64_t>> axes,
                                       int64_t rank);

  /// The elements of a small static tensor, as scalar arithmetic as far as they
  /// can be. Marks the arguments that it reads as the host's.
  SmallVector<Value> unroll(Value tensor);
  static constexpr int64_t kMaxUnrolled = 256;

  Operation *op = nullptr;
  Arrays operands, results;
  /// For each result of a BroadcastGradientArgs, the shape that its axes sum
  /// to.
  DenseMap<Value, Shape> summedTo;

private:
  /// Gives a vector of a dynamic length the static one that it is meant to
  /// have, and checks that at run time. See DecodedShapes.cpp.
  Value assumeLength(Value tensor, StringRef name);

  template <typename Attr>
  FailureOr<Attr> getAttr(StringRef name, StringRef kind, bool isRequired);

  CallFn importCallee;
  /// What unroll() has given so far.
  DenseMap<Value, SmallVector<Value>> unrolled;
  /// The lengths of the vectors whose types don't give them.
  DenseMap<Value, Size> lengths;
};

/// How one TensorFlow op is imported.
struct OpRule {
  enum Flags : uint8_t {
    /// Its first operand may hold strings, or be unranked.
    Strings = 1,
    Unranked = 2,
    /// It takes `operands` operands or more.
    Variadic = 4,
    /// It may have no result.
    Effect = 8,
  };
  unsigned operands;
  std::function<LogicalResult(Importer &)> import;
  unsigned flags = 0;
};

/// By name, without "tf.".
using OpRules = llvm::StringMap<OpRule>;
void addShapeRules(OpRules &rules);
void addLayoutRules(OpRules &rules);
void addSliceRules(OpRules &rules);
void addElementwiseRules(OpRules &rules);
void addReductionRules(OpRules &rules);
void addProductRules(OpRules &rules);
void addPoolRules(OpRules &rules);
void addConvolutionRules(OpRules &rules);
void addDiagonalRules(OpRules &rules);
void addIndexRules(OpRules &rules);
void addBytesRules(OpRules &rules);
void addChannelRules(OpRules &rules);
void addControlRules(OpRules &rules);

/// Builds a vox op, whose verifier makes up for the one that the export lacked.
/// The result shares its first `kept` sizes with `like`.
FailureOr<Array> createVoxOp(Importer &b, StringRef name, ValueRange operands,
                             ArrayRef<NamedAttribute> clauses,
                             const Array &like, int64_t kept);

/// Null if `op` isn't one that can be imported.
const OpRule *findRule(Operation *op);

/// `type` with vox's strings for TensorFlow's, and signless if asked.
Type convertElement(Type type, bool makeSignless = true);

} // namespace mlir::vox::tf

#endif // VOX_LIB_CONVERSION_TFTOVOX_IMPORTER_H
