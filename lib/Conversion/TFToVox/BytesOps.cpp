//===- BytesOps.cpp - Ops on strings, and on the bytes of numbers ---------===//

#include "Conversion/TFToVox/Importer.h"
#include "Dialect/Vox/IR/Elements.h"
#include "Utils/Scalar.h"

#include "mlir/Dialect/Complex/IR/Complex.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

static LogicalResult importDecode(Importer &b) {
  const Array &input = b.operands[0];
  if (!hasStrings(input.value.getType()))
    return b.error() << "needs strings, but has " << input.value.getType();
  FailureOr<bool> isLittle = b.getBool("little_endian", true);
  if (failed(isLittle))
    return failure();
  SmallVector<NamedAttribute> clauses{
      {"little_endian", b.builder.getBoolAttr(*isLittle)}};
  if (b.operands.size() > 1) {
    FailureOr<int64_t> length = b.getConstant(1, "fixed_length");
    if (failed(length))
      return failure();
    clauses.emplace_back("fixed_length", b.builder.getI64IntegerAttr(*length));
  }
  return b.define(createVoxOp(b, DecodeRawOp::getOperationName(), input.value,
                              clauses, input, input.getRank()));
}

/// Cuts where `pos` and `len` say, which are broadcast against the strings.
static LogicalResult importDynamicSubstr(Importer &b) {
  Array input = b.operands[0];
  if (!input.hasRank())
    return b.error() << "needs the rank of operand 0";
  if (failed(
          b.requireSameShape("len", b.operands[1].shape, b.operands[2].shape)))
    return failure();
  FailureOr<Shape> shape =
      b.broadcastShapes({input.shape, b.operands[1].shape});
  if (failed(shape))
    return failure();
  while (input.shape.size() < shape->size())
    input = b.expandDims(input, 0);
  SmallVector<Value> operands{input.value};
  for (Array bound : llvm::drop_begin(b.operands)) {
    bound.value = b.convert(bound.value, b.builder.getI64Type());
    FailureOr<Array> repeated = b.broadcastTo(bound, *shape);
    if (failed(repeated))
      return failure();
    operands.push_back(repeated->value);
  }
  FailureOr<Array> result = b.createVoxOp(DynamicSubstrOp::getOperationName(),
                                          operands, {}, input.getElement());
  return failed(result) ? failure() : b.define(result->value, *shape);
}

static LogicalResult importSubstr(Importer &b) {
  FailureOr<StringRef> unit = b.getString("unit", "BYTE");
  if (failed(unit) || failed(b.requireKind(1, Integers)) ||
      failed(b.requireKind(2, Integers)))
    return failure();
  if (*unit != "BYTE")
    return b.error() << "unit must be BYTE, but is " << *unit;
  const Array &input = b.operands[0];
  SmallVector<NamedAttribute> clauses;
  for (auto [i, name] : {std::pair(1, "pos"), {2, "len"}}) {
    const Array &bound = b.operands[i];
    if (!product(bound.shape).is(1) || bound.getRank() > input.getRank())
      return importDynamicSubstr(b);
    FailureOr<Shape> value = b.getSizes(i, name);
    if (failed(value))
      return failure();
    if (!value->front().getConstant())
      return importDynamicSubstr(b);
    clauses.emplace_back(
        name, b.builder.getI64IntegerAttr(value->front().getStatic()));
  }
  return b.define(createVoxOp(b, SubstrOp::getOperationName(), input.value,
                              clauses, input, input.getRank()));
}

static Value getBits(Importer &b, Value x) {
  Type type = b.builder.getIntegerType(x.getType().getIntOrFloatBitWidth());
  return b.builder.createOrFold<arith::BitcastOp>(b.loc, type, x);
}

/// Adds a last dimension with the bytes of each element, the lowest first.
static Array splitIntoBytes(Importer &b, const Array &input) {
  Type i8 = b.builder.getI8Type();
  int64_t bytes = getElementBytes(input.getElement());
  Shape shape = input.shape;
  shape.push_back(bytes);
  auto read = [&](ArrayRef<Size> at) {
    Value x = b.extract(input.value, at.drop_back());
    Size byte = at.back();
    if (isa<ComplexType>(x.getType())) {
      x = b.choose(
          byte < bytes / 2,
          [&]() -> Value { return b.create<complex::ReOp>(x); },
          [&]() -> Value { return b.create<complex::ImOp>(x); });
      byte = byte % (bytes / 2);
    }
    x = getBits(b, x);
    if (bytes > 1)
      x = b.create<arith::ShRUIOp>(x, b.fromSize(byte * 8, x.getType()));
    return b.convert(x, i8, /*isUnsigned=*/true);
  };
  return b.toArray(b.generate(shape, i8, read), shape);
}

/// As on a little-endian host, whichever this is compiled for.
static LogicalResult importBitcast(Importer &b) {
  const Array &input = b.operands[0];
  Type from = input.getElement(), to = b.getResultElement();
  int64_t fromBytes = getElementBytes(from), toBytes = getElementBytes(to);
  if (from == to)
    return b.define(input);
  if (from.isIntOrFloat() && to.isIntOrFloat() &&
      from.getIntOrFloatBitWidth() == to.getIntOrFloatBitWidth())
    return b.define(b.map(input.value, to,
                          [&](Value x) -> Value {
                            return b.create<arith::BitcastOp>(to, x);
                          }),
                    input.shape);

  Shape shape = input.shape;
  if (toBytes > fromBytes) {
    Size last = shape.empty() ? 1 : shape.pop_back_val();
    if (failed(b.require(last == toBytes / fromBytes,
                         "the last dimension must be {}, but is {}",
                         {toBytes / fromBytes, last})))
      return failure();
  }
  Shape rows = shape;
  rows.push_back(std::max(fromBytes, toBytes));
  Value bytes = from.isInteger(8) ? b.reshape(input, rows)
                                  : b.reshape(splitIntoBytes(b, input), rows);
  Array like{bytes, shape};
  FailureOr<Array> words = createVoxOp(b, DecodeRawOp::getOperationName(),
                                       bytes, {}, like, like.getRank());
  if (failed(words))
    return failure();
  return fromBytes > toBytes ? b.define(words)
                             : b.define(b.reshape(*words, shape), shape);
}

void tf::addBytesRules(OpRules &rules) {
  unsigned text = OpRule::Unranked | OpRule::Strings;
  rules.insert({
      {"DecodeRaw", {1, importDecode, text}},
      {"DecodePaddedRaw", {2, importDecode, text}},
      {"Substr", {3, importSubstr, text}},
      {"Bitcast", {1, importBitcast}},
  });
}
