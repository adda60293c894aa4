//===- ControlOps.cpp - Branches, loops and assertions --------------------===//

#include "Conversion/TFToVox/Importer.h"
#include "Dialect/Runtime/Runtime.h"
#include "Utils/Scalar.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

/// A scalar is true unless it is zero, and any other tensor unless it is empty.
static FailureOr<Size> getTruth(Importer &b, const Array &tensor) {
  if (!tensor.hasRank() || !getKind(tensor.getElement()))
    return b.error() << "can't test " << tensor.value.getType();
  if (tensor.getRank() > 0)
    return 0 < product(tensor.shape);
  Scalar x{&b, b.unroll(tensor.value).front()};
  return b.get(x.getType().isInteger(1) ? x.value : (~(x == x.like(0))).value);
}

/// Fails unless `a` and `c` can be results of one op.
static LogicalResult requireAlike(Importer &b, ArrayRef<Array> a,
                                  ArrayRef<Array> c, StringRef what) {
  if (a.size() != c.size())
    return b.error() << what << " must give " << a.size()
                     << " results, but gives " << c.size();
  for (auto [i, x, y] : llvm::enumerate(a, c))
    if (!x.hasRank() || !y.hasRank() || x.getRank() != y.getRank() ||
        x.getElement() != y.getElement())
      return b.error() << "result " << i << " of " << what
                       << " must have the rank and the elements of "
                       << x.value.getType() << ", but is " << y.value.getType();
  return success();
}

static SmallVector<Value> castAll(Importer &b, ArrayRef<Array> tensors,
                                  TypeRange types) {
  SmallVector<Value> values;
  for (auto [tensor, type] : llvm::zip_equal(tensors, types))
    values.push_back(b.cast(tensor.value, type));
  return values;
}

namespace {
/// The sizes of a result of a branch, or of a tensor that a loop carries. A
/// size that is the same in all branches or iterations stays that very Size, so
/// that it is still known to equal others. One that `varies` becomes dynamic.
struct Carried {
  explicit Carried(const Array &first)
      : element(first.getElement()), shape(first.shape), varies(shape.size()) {}

  /// Returns whether a size of `other` differs that hadn't so far.
  bool join(Importer &b, const Array &other) {
    size_t before = varies.count();
    for (auto [dim, size, another] : llvm::enumerate(shape, other.shape))
      if (size.getConstant() ? !another.is(size.getStatic())
                             : b.getValue(size) != b.getValue(another))
        varies.set(dim);
    return varies.count() > before;
  }

  Type getType() const {
    SmallVector<int64_t> sizes = getStaticShape(shape);
    for (unsigned dim : varies.set_bits())
      sizes[dim] = ShapedType::kDynamic;
    return RankedTensorType::get(sizes, element);
  }

  Array toArray(Importer &b, Value value) const {
    Array tensor = b.toArray(value);
    for (auto [dim, size] : llvm::enumerate(tensor.shape))
      size = varies[dim] ? size : shape[dim];
    return tensor;
  }

  Type element;
  Shape shape;
  llvm::SmallBitVector varies;
};
} // namespace

static SmallVector<Type> getTypes(ArrayRef<Carried> carried) {
  return llvm::map_to_vector(carried, std::mem_fn(&Carried::getType));
}

static LogicalResult importIf(Importer &b) {
  Arrays arguments(llvm::drop_begin(b.operands));
  FailureOr<Size> condition = getTruth(b, b.operands.front());
  if (failed(condition))
    return failure();
  StringRef names[] = {"then_branch", "else_branch"};
  if (condition->getConstant()) {
    FailureOr<Arrays> results = b.call(names[condition->is(0)], arguments);
    b.results = results.value_or(Arrays());
    return results;
  }

  // The types of the results are known only once both branches have been built.
  Value test = b.getCondition(*condition);
  auto draft = b.create<scf::IfOp>(TypeRange(), test, /*addThenBlock=*/true,
                                   /*addElseBlock=*/true);
  Block *blocks[] = {draft.thenBlock(), draft.elseBlock()};
  FailureOr<Arrays> given[2];
  for (int i : {0, 1})
    if (failed(b.buildInside(*blocks[i], [&]() -> LogicalResult {
          return given[i] = b.call(names[i], arguments);
        })))
      return failure();
  if (failed(requireAlike(b, *given[0], *given[1], "the second branch")))
    return failure();
  SmallVector<Carried, 0> carried;
  for (auto [first, second] : llvm::zip_equal(*given[0], *given[1]))
    carried.emplace_back(first).join(b, second);

  auto op = b.create<scf::IfOp>(getTypes(carried), test);
  for (int i : {0, 1}) {
    op->getRegion(i).takeBody(draft->getRegion(i));
    OpBuilder::InsertionGuard outside(b.builder);
    b.builder.setInsertionPointToEnd(blocks[i]);
    b.create<scf::YieldOp>(castAll(b, *given[i], op.getResultTypes()));
  }
  draft.erase();
  for (auto [sizes, result] : llvm::zip_equal(carried, op.getResults()))
    b.results.push_back(sizes.toArray(b, result));
  return success();
}

/// The operands that the body of a loop doesn't just hand on. TensorFlow also
/// carries all that a loop reads, but constants have to stay constants.
static SmallVector<unsigned> findChanging(Importer &b) {
  auto name = dyn_cast_if_present<FlatSymbolRefAttr>(findAttr(b.op, "body"));
  auto body =
      name ? SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(b.op, name)
           : nullptr;
  return llvm::filter_to_vector(
      llvm::seq<unsigned>(b.operands.size()), [&](unsigned i) {
        if (!body || body.isExternal() || i >= body.getNumArguments() ||
            i >= body.front().back().getNumOperands())
          return true;
        Value next = body.front().back().getOperand(i);
        for (Operation *op = next.getDefiningOp();
             op && op->getName().getStringRef() == "tf.Identity" &&
             op->getNumOperands() == 1;
             op = next.getDefiningOp())
          next = op->getOperand(0);
        return next != body.getArgument(i);
      });
}

static LogicalResult importWhile(Importer &b) {
  Arrays initial = b.operands, inits;
  SmallVector<unsigned> changing = findChanging(b);
  SmallVector<Carried, 0> carried;
  for (unsigned i : changing)
    carried.emplace_back(inits.emplace_back(initial[i]));
  auto getState = [&](ValueRange values) {
    Arrays state = initial;
    for (auto [i, sizes, value] : llvm::zip_equal(changing, carried, values))
      state[i] = sizes.toArray(b, value);
    return state;
  };
  if (failed(requireAlike(b, initial, initial, "the loop")))
    return failure();

  // The types of the loop are needed to build its body, but only the body tells
  // which sizes change. So all are taken to stay, and the loop is built anew if
  // one doesn't. Each attempt marks at least one more size as varying, so this
  // ends.
  while (true) {
    SmallVector<Type> types = getTypes(carried);
    auto loop = b.create<scf::WhileOp>(types, castAll(b, inits, types),
                                       /*beforeBuilder=*/nullptr,
                                       /*afterBuilder=*/nullptr);
    bool hasChanged = false;
    auto buildBody = [&]() -> LogicalResult {
      FailureOr<Arrays> next =
          b.call("body", getState(loop.getAfterArguments()));
      if (failed(next) || failed(requireAlike(b, initial, *next, "the body")))
        return failure();
      Arrays yielded;
      for (auto [i, sizes] : llvm::zip_equal(changing, carried))
        hasChanged |= sizes.join(b, yielded.emplace_back((*next)[i]));
      b.create<scf::YieldOp>(castAll(b, yielded, getTypes(carried)));
      return success();
    };
    auto buildCondition = [&]() -> LogicalResult {
      FailureOr<Arrays> test =
          b.call("cond", getState(loop.getBeforeArguments()));
      if (failed(test))
        return failure();
      if (test->size() != 1)
        return b.error() << "the condition must give one result, but gives "
                         << test->size();
      FailureOr<Size> goesOn = getTruth(b, test->front());
      if (succeeded(goesOn))
        b.create<scf::ConditionOp>(b.getCondition(*goesOn),
                                   loop.getBeforeArguments());
      return goesOn;
    };
    if (failed(b.buildInside(*loop.getAfterBody(), buildBody)))
      return failure();
    if (hasChanged) {
      loop.erase();
      continue;
    }
    if (failed(b.buildInside(*loop.getBeforeBody(), buildCondition)))
      return failure();
    b.results = getState(loop.getResults());
    return success();
  }
}

/// Adds to `message` what an assertion says of `tensor`, and the numbers in it
/// to `values`. A check can report only integers.
static void describeDatum(Importer &b, const Array &tensor, bool isUnsigned,
                          int64_t most, raw_ostream &message,
                          SmallVectorImpl<Value> &values) {
  DenseElementsAttr constant;
  matchPattern(tensor.value, m_Constant(&constant));
  if (auto strings = dyn_cast_if_present<DenseStringElementsAttr>(constant)) {
    // The user's own braces must not be taken for a place of a value.
    for (StringRef text : strings.getRawStringData())
      llvm::interleave(llvm::split(text, "{}"), message, "{ }");
    return;
  }
  if (constant && constant.getNumElements() == 1 &&
      isa<FloatType>(constant.getElementType())) {
    SmallString<16> text;
    constant.getSplatValue<APFloat>().toString(text);
    message << text;
    return;
  }
  auto type = cast<TensorType>(tensor.value.getType());
  if (!type.getElementType().isInteger() || !type.hasStaticShape()) {
    message << type;
    return;
  }
  int64_t count = type.getNumElements(), shown = std::min(count, most);
  Value flat = b.reshape(tensor, Size(count));
  for (int64_t i : llvm::seq(shown)) {
    Value element = b.extract(flat, Size(i));
    values.push_back(b.getValue(
        b.toSize(b.convert(element, b.builder.getI64Type(), isUnsigned))));
    message << (i ? " {}" : "{}");
  }
  message << (shown < count ? " ..." : "");
}

static LogicalResult importAssert(Importer &b) {
  constexpr int64_t kMaxShown = 8;
  FailureOr<int64_t> most = b.getInt("summarize", 3);
  if (failed(most) || failed(b.requireKind(0, Bools)))
    return failure();
  const Array &condition = b.operands.front();
  if (!condition.hasRank() || !product(condition.shape).is(1))
    return b.error() << "the condition must be a scalar, but is "
                     << condition.value.getType();
  std::string text = "assertion failed:";
  llvm::raw_string_ostream message(text);
  SmallVector<Value> values;
  for (unsigned i : llvm::seq<unsigned>(1, b.operands.size())) {
    message << (text.back() == ' ' ? "" : " ");
    describeDatum(b, b.operands[i], b.isUnsigned(i),
                  *most < 0 ? kMaxShown : std::min(*most, kMaxShown), message,
                  values);
  }
  // One that always fails may stand in a branch, and is no error until it runs.
  Value holds = b.extract(condition.value, Shape(condition.getRank(), 0));
  b.create<rt::CheckOp>(holds, text, values);
  return success();
}

void tf::addControlRules(OpRules &rules) {
  unsigned any =
      OpRule::Strings | OpRule::Unranked | OpRule::Variadic | OpRule::Effect;
  rules.insert({
      {"If", {1, importIf, any}},
      {"StatelessIf", {1, importIf, any}},
      {"While", {0, importWhile, any}},
      {"StatelessWhile", {0, importWhile, any}},
      {"Assert", {1, importAssert, any}},
  });
}
