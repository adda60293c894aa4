//===- DecodeRaw.cpp - The shape rule and folder of decode_raw ------------===//

#include "Dialect/Vox/IR/Folding.h"
#include "Dialect/Vox/IR/ShapeRule.h"

using namespace mlir;
using namespace mlir::vox;

LogicalResult DecodeRawOp::applyShapeRule(Adaptor op, ShapeRule &rule) {
  SizeBuilder &sb = rule.builder;
  Size elementBytes =
      rule.declared.empty()
          ? sb.getUnknown()
          : getElementBytes(getElementTypeOrSelf(rule.declared.front()));
  std::optional<Size> fixedLength;
  if (IntegerAttr attr = op.getFixedLengthAttr()) {
    fixedLength = attr.getInt();
    if (failed(sb.require(
            (0 < *fixedLength) & (*fixedLength % elementBytes == 0),
            "fixed_length must be a positive multiple of the element size, "
            "{}, but is {}",
            {elementBytes, *fixedLength})))
      return failure();
  }
  std::optional<Shape> input = rule.getShape(op.getInput());
  if (!input)
    return rule.defineUnranked();

  Shape &shape = *input;
  if (hasStrings(op.getInput().getType()))
    shape.push_back(rule.stringLength.value_or(sb.getUnknown()));
  else if (shape.empty())
    return sb.fail("a tensor of bytes must have rank 1 or more, but has "
                   "rank 0");

  Size &length = shape.back();
  if (fixedLength) {
    length = *fixedLength;
    if (failed(sb.requireWithinLimit("the padded input", shape)))
      return failure();
  } else if (failed(sb.require(length % elementBytes == 0,
                               "the length must be a multiple of the "
                               "element size, {}, but is {} bytes",
                               {elementBytes, length}))) {
    return failure();
  }
  length = length / elementBytes;
  return rule.define(shape);
}

/// Returns the first `length` bytes of each row of `input`, padded with zeros
/// if `pad`. Fails if a row has another length and may not be padded.
static FailureOr<std::string> getBytes(DenseElementsAttr input, int64_t rows,
                                       int64_t length, bool pad) {
  std::string bytes;
  for (int64_t row : llvm::seq(rows)) {
    std::string record;
    if (hasStrings(input.getType())) {
      record = input.getValues<StringRef>()[row];
    } else {
      int64_t width = input.getType().getShape().back();
      for (int64_t i : llvm::seq(std::min(width, length)))
        record += static_cast<char>(
            input.getValues<APInt>()[row * width + i].getZExtValue());
    }
    if (!pad && record.size() != static_cast<size_t>(length))
      return failure();
    record.resize(length);
    bytes += record;
  }
  return bytes;
}

OpFoldResult DecodeRawOp::fold(FoldAdaptor adaptor) {
  if (getInput().getType() == getType() && !getFixedLength())
    return foldToInput(*this);

  auto input = dyn_cast_if_present<DenseElementsAttr>(adaptor.getInput());
  RankedTensorType type = getFoldableType(*this);
  if (!input || !type || type.getNumElements() == 0)
    return {};
  Type element = type.getElementType();
  int64_t width = type.getShape().back();
  FailureOr<std::string> bytes =
      getBytes(input, type.getNumElements() / width,
               width * getElementBytes(element), getFixedLength().has_value());
  if (failed(bytes))
    return {};

  // Attributes hold their elements in the host's byte order.
  if (getLittleEndian() != llvm::sys::IsLittleEndianHost) {
    auto complex = dyn_cast<ComplexType>(element);
    int64_t step =
        getElementBytes(complex ? complex.getElementType() : element);
    for (auto word = bytes->begin(); word != bytes->end(); word += step)
      std::reverse(word, word + step);
  }
  return getElementsFromBytes(type, *bytes);
}
