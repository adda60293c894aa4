//===- Importer.cpp - Operands, attributes and results --------------------===//

#include "Conversion/TFToVox/Importer.h"

#include "vox/Utils/ShapeUtils.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Support/DebugStringHelper.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

const OpRule *tf::findRule(Operation *op) {
  static const OpRules rules = [] {
    OpRules all;
    for (auto add :
         {addPoolRules, addConvolutionRules, addDiagonalRules, addBytesRules,
          addControlRules, addIndexRules, addChannelRules, addShapeRules,
          addLayoutRules, addSliceRules, addElementwiseRules, addReductionRules,
          addProductRules})
      add(all);
    return all;
  }();
  auto found = rules.find(op->getName().stripDialect());
  return op->getName().getDialectNamespace() == "tf" && found != rules.end()
             ? &found->second
             : nullptr;
}

Type tf::convertElement(Type type, bool makeSignless) {
  if (auto integer = dyn_cast<IntegerType>(type); integer && makeSignless)
    return IntegerType::get(type.getContext(), integer.getWidth());
  // The text is the same whether or not TensorFlow's dialect is loaded.
  if (!type.isIntOrFloat() && debugString(type) == "!tf_type.string")
    return StringType::get(type.getContext());
  return type;
}

bool tf::isVariable(Type type) {
  Type element = getElementTypeOrSelf(type);
  return !element.isIntOrFloat() &&
         StringRef(debugString(element)).starts_with("!tf_type.resource");
}

FailureOr<Array> tf::createVoxOp(Importer &b, StringRef name,
                                 ValueRange operands,
                                 ArrayRef<NamedAttribute> clauses,
                                 const Array &like, int64_t kept) {
  FailureOr<Array> result =
      b.createVoxOp(name, operands, clauses, b.getResultElement());
  if (succeeded(result))
    for (auto [size, same] :
         llvm::zip(result->shape, ArrayRef(like.shape).take_front(kept)))
      size = same;
  return result;
}

Importer::Importer(OpBuilder &builder, CallFn importCallee)
    : ArrayBuilder(builder, DynamicSizes::MayStretch),
      importCallee(std::move(importCallee)) {}

void Importer::start(Operation *next, ArrayRef<Array> tensors) {
  op = next;
  operands.assign(tensors);
  results.clear();
  moveTo(op->getLoc(), getErrorSubject(op));
}

FailureOr<Arrays> Importer::call(StringRef name, ArrayRef<Array> arguments) {
  Operation *caller = op;
  Arrays own = operands;
  FailureOr<Arrays> returned =
      importCallee(caller, findAttr(caller, name), Arrays(arguments));
  start(caller, own);
  return returned;
}

LogicalResult Importer::buildInside(Block &block,
                                    function_ref<LogicalResult()> build) {
  OpBuilder::InsertionGuard outside(builder);
  llvm::SaveAndRestore outerElements(unrolled);
  llvm::SaveAndRestore outerLengths(lengths);
  llvm::SaveAndRestore outerAxes(summedTo);
  llvm::SaveAndRestore outerBroadcasts(broadcasts);
  builder.setInsertionPointToEnd(&block);
  return build();
}

LogicalResult Importer::define(Value value, ArrayRef<Size> shape) {
  return define(toArray(value, shape));
}

LogicalResult Importer::define(const Array &tensor) {
  if (tensor.getRank() == 1 && !tensor.shape.front().getConstant())
    lengths[tensor.value] = tensor.shape.front();
  results.push_back(tensor);
  return success();
}

Type Importer::getResultElement() const {
  return convertElement(getElementTypeOrSelf(op->getResult(0)));
}

bool Importer::isUnsigned(unsigned operand) const {
  Type type = getElementTypeOrSelf(op->getOperand(operand));
  return type.isUnsignedInteger() || type.isInteger(1);
}

LogicalResult Importer::requireOneType(unsigned first, unsigned end) {
  Type expected = getElementTypeOrSelf(op->getOperand(first));
  for (unsigned i : llvm::seq(first, end))
    if (Type type = getElementTypeOrSelf(op->getOperand(i)); type != expected)
      return error() << "operand " << i << " must hold " << expected
                     << ", but holds " << type;
  return success();
}

unsigned tf::getKind(Type element) {
  if (auto complex = dyn_cast<ComplexType>(element))
    return isa<Float32Type, Float64Type>(complex.getElementType()) ? Complexes
                                                                   : 0;
  if (auto integer = dyn_cast<IntegerType>(element);
      integer &&
      llvm::is_contained({1U, 8U, 16U, 32U, 64U}, integer.getWidth()))
    return integer.getWidth() == 1 ? Bools : Integers;
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element)
             ? Floats
             : 0;
}

LogicalResult Importer::requireKind(unsigned operand, unsigned kinds) {
  if (getKind(operands[operand].getElement()) & kinds)
    return success();
  return error() << "can't take " << op->getOperand(operand).getType()
                 << " as operand " << operand;
}

LogicalResult Importer::requireRank(unsigned operand, int64_t rank,
                                    StringRef name) {
  if (operands[operand].getRank() == rank)
    return success();
  return error() << name << " must have rank " << rank << ", but has rank "
                 << operands[operand].getRank();
}

LogicalResult Importer::requireSameShape(StringRef name,
                                         ArrayRef<Size> expected,
                                         ArrayRef<Size> found) {
  if (expected.size() != found.size())
    return error() << name << " must have rank " << expected.size()
                   << ", but has rank " << found.size();
  return requireSameSizes(name, expected, found);
}

LogicalResult Importer::requireIndices(const Array &indices, Size low,
                                       Size end) {
  Shape extremes;
  Size isEmpty = product(indices.shape) == 0;
  DenseIntElementsAttr constant;
  if (isEmpty.is(1))
    return success();
  if (matchPattern(indices.value, m_Constant(&constant))) {
    SmallVector<int64_t> values = *ShapeUtils::getLongArray(indices.value);
    extremes = {*llvm::min_element(values), *llvm::max_element(values)};
  } else {
    SmallVector<bool> all(indices.getRank(), true);
    for (Reduction kind : {Reduction::Min, Reduction::Max}) {
      Array extreme = reduce(kind, indices, all, /*keepsDims=*/false,
                             /*isUnsigned=*/false);
      extremes.push_back(toSize(extract(extreme.value, {})));
    }
  }
  for (Size index : extremes)
    if (failed(require(((low <= index) & (index < end)) | isEmpty,
                       "index {} must lie inside a dimension of size {}",
                       {index, end})))
      return failure();
  return success();
}

Attribute tf::findAttr(Operation *op, StringRef name) {
  auto properties =
      dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute());
  return properties && properties.contains(name) ? properties.get(name)
                                                 : op->getAttr(name);
}

template <typename Attr>
FailureOr<Attr> Importer::getAttr(StringRef name, StringRef kind,
                                  bool isRequired) {
  Attribute attr = findAttr(op, name);
  if (!attr && isRequired)
    return error() << "needs the attribute '" << name << "'";
  if (attr && !isa<Attr>(attr))
    return error() << name << " must be " << kind << ", but is " << attr;
  return cast_if_present<Attr>(attr);
}

static bool isInt64(Attribute attr) {
  auto integer = dyn_cast<IntegerAttr>(attr);
  return integer && (integer.getType().isSignlessInteger(64) ||
                     integer.getType().isSignlessInteger(32));
}

FailureOr<int64_t> Importer::getInt(StringRef name,
                                    std::optional<int64_t> fallback) {
  auto attr = getAttr<IntegerAttr>(name, "an integer", !fallback);
  if (failed(attr))
    return failure();
  if (*attr && !isInt64(*attr))
    return error() << name << " must be an i64, but is " << *attr;
  return *attr ? attr->getInt() : *fallback;
}

FailureOr<double> Importer::getFloat(StringRef name,
                                     std::optional<double> fallback) {
  auto attr = getAttr<FloatAttr>(name, "a float", !fallback);
  if (failed(attr))
    return failure();
  return *attr ? attr->getValueAsDouble() : *fallback;
}

FailureOr<bool> Importer::getBool(StringRef name,
                                  std::optional<bool> fallback) {
  auto attr = getAttr<BoolAttr>(name, "true or false", !fallback);
  if (failed(attr))
    return failure();
  return *attr ? attr->getValue() : *fallback;
}

FailureOr<StringRef> Importer::getString(StringRef name,
                                         std::optional<StringRef> fallback) {
  auto attr = getAttr<StringAttr>(name, "a string", !fallback);
  if (failed(attr))
    return failure();
  return *attr ? attr->getValue() : *fallback;
}

FailureOr<SmallVector<int64_t>> Importer::getInts(StringRef name,
                                                  bool isRequired) {
  auto attr = getAttr<ArrayAttr>(name, "a list", isRequired);
  if (failed(attr))
    return failure();
  if (*attr && !llvm::all_of(*attr, isInt64))
    return error() << name << " must hold integers, but is " << *attr;
  return *attr ? extractFromIntegerArrayAttr<int64_t>(*attr)
               : SmallVector<int64_t>();
}

FailureOr<Value> Importer::getScalar(unsigned operand, Type type,
                                     StringRef name) {
  Value tensor = operands[operand].value;
  if (Type expected = RankedTensorType::get({}, type);
      tensor.getType() != expected)
    return error() << name << " must be " << expected << ", but is "
                   << tensor.getType();
  return builder.createOrFold<tensor::ExtractOp>(loc, tensor, ValueRange());
}

/// A size that went through i32 is still that size, since tf.Shape checks that
/// it fits. So is a product of sizes, or else a reshape to it fails its check.
static Size recoverSize(Importer &b, Value integer, int depth = 0) {
  constexpr int kMaxDepth = 8;
  if (auto narrowed = integer.getDefiningOp<arith::IndexCastOp>())
    return b.toSize(narrowed.getIn());
  auto isSize = [](Value factor) {
    Operation *op = factor.getDefiningOp();
    return isa_and_present<arith::ConstantOp, arith::MulIOp>(op) ||
           (isa_and_present<arith::IndexCastOp>(op) &&
            op->getOperand(0).getType().isIndex());
  };
  auto multiply = integer.getDefiningOp<arith::MulIOp>();
  if (!multiply || depth == kMaxDepth ||
      !llvm::all_of(multiply.getOperands(), isSize))
    return b.toSize(integer);
  Size lhs = recoverSize(b, multiply.getLhs(), depth + 1);
  return lhs * recoverSize(b, multiply.getRhs(), depth + 1);
}

FailureOr<Shape> Importer::getSizes(unsigned operand, StringRef name) {
  Value tensor = assumeLength(operands[operand].value, name);
  auto type = llvm::cast<TensorType>(tensor.getType());
  Type element = type.getElementType();
  if (!type.hasStaticShape() || type.getNumElements() > kMaxUnrolled ||
      !(element.isInteger(32) || element.isInteger(64)))
    return error() << name << " must be a fixed number of i32 or i64, at most "
                   << kMaxUnrolled << ", but is " << type;
  if (matchPattern(tensor, m_Constant()))
    return llvm::to_vector_of<Size, 5>(*ShapeUtils::getLongArray(tensor));
  return llvm::map_to_vector<5>(unroll(tensor), [&](Value integer) {
    return recoverSize(*this, integer);
  });
}

FailureOr<SmallVector<int64_t>> Importer::getConstants(unsigned operand,
                                                       StringRef name) {
  FailureOr<Shape> sizes = getSizes(operand, name);
  if (failed(sizes))
    return failure();
  if (!llvm::all_of(*sizes, [](Size size) { return size.getConstant(); }))
    return error() << name
                   << " must be a constant, but is known only at run time";
  return getStaticShape(*sizes);
}

FailureOr<int64_t> Importer::getConstant(unsigned operand, StringRef name) {
  FailureOr<SmallVector<int64_t>> values = getConstants(operand, name);
  if (failed(values))
    return failure();
  if (values->size() != 1)
    return error() << name << " must be one number, but has " << values->size();
  return values->front();
}

FailureOr<unsigned> Importer::getAxis(FailureOr<int64_t> axis, int64_t rank) {
  if (failed(axis))
    return failure();
  if (*axis < -rank || *axis >= rank)
    return error() << "the axis must lie in [" << -rank << ", " << rank
                   << "), but is " << *axis;
  return static_cast<unsigned>(*axis < 0 ? *axis + rank : *axis);
}

FailureOr<SmallVector<bool>>
Importer::getAxes(FailureOr<SmallVector<int64_t>> axes, int64_t rank) {
  if (failed(axes))
    return failure();
  SmallVector<bool> isNamed(rank, false);
  for (int64_t given : *axes) {
    FailureOr<unsigned> axis = getAxis(given, rank);
    if (failed(axis))
      return failure();
    isNamed[*axis] = true;
  }
  return isNamed;
}
