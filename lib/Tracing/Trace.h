//===- Trace.h - A function, built as a front end runs it -----------------===//
//
// To trace a function, a front end runs it on stand-ins for its arrays, and
// tells a Trace each step. It holds no IR, only a number for each value. For
// `lambda x: x + x`:
//
//   name        operands  numbers  element     gives
//   "argument"            8        "f32"       value 0, a tensor<8xf32>
//   "add"       0, 0               "f32"       value 1, a tensor<8xf32>
//
// and then finish({1}). A rule, found by the name, builds each step's IR at
// once. So the front end learns the types of the results, or why there are
// none, while the user's line is still running.
//
// The front end has promoted the operands' types and checked the axes.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_TRACING_TRACE_H
#define VOX_LIB_TRACING_TRACE_H

#include "Arrays/ArrayBuilder.h"
#include "vox/Compiler/Program.h"

#include "llvm/ADT/StringMap.h"

namespace mlir::vox {

/// A value of a trace. Its integers are signless, as arith needs them.
struct TracedValue : Array {
  bool isUnsigned = false;
  /// Set if this is a size, which is an i64 of rank 0 too.
  std::optional<Size> size;
};

/// One operation. Each rule says what it makes of the fields.
struct Step {
  StringRef name;
  SmallVector<int64_t> operands, numbers;
  /// The element type of the result, such as "ui8". Empty for that of the first
  /// operand.
  StringRef element;
  StringRef data;
  /// The line is 0 for no location.
  StringRef file;
  unsigned line = 0, column = 0;
};

class Trace {
public:
  Trace();

  /// Returns the numbers of the results. A failure leaves an error in
  /// `program`, and the trace can go on.
  FailureOr<SmallVector<int64_t>> apply(const Step &next);
  /// With the sign of its elements.
  RankedTensorType getType(int64_t number) const;
  /// Leaves `program` with a @main that returns these values.
  LogicalResult finish(ArrayRef<int64_t> returned);

  Program program;

  /// The rest is for the rules.
  using Rule = std::function<LogicalResult(Trace &)>;
  using Rules = llvm::StringMap<Rule>;

  /// Each adds a result. The first gives it the sign of `element`.
  LogicalResult define(const FailureOr<Array> &array);
  LogicalResult defineSize(Size size);
  /// For a tensor or a scalar of any type that can cross the C ABI.
  LogicalResult adopt(Value value);
  /// The reverse: `traced` as a tensor or a scalar of `type`.
  Value release(const TracedValue &traced, Type type);
  /// The same as a tensor whose elements have their sign.
  Value release(const TracedValue &traced);

  Type getSignlessElement() const;
  /// The operands from `first` on, which are sizes.
  Shape getSizes(unsigned first) const;

  OpBuilder builder;
  ArrayBuilder b;
  func::FuncOp function;
  const Step *step = nullptr;
  SmallVector<TracedValue, 0> operands;
  Type element;

private:
  std::vector<TracedValue> values;
};

void addArrayRules(Trace::Rules &rules);
void addProgramRules(Trace::Rules &rules);
void addUfuncRules(Trace::Rules &rules);

} // namespace mlir::vox

#endif // VOX_LIB_TRACING_TRACE_H
