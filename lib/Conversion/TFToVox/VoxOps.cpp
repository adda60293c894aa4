//===- VoxOps.cpp - TensorFlow ops that become vox ops --------------------===//

#include "Conversion/TFToVox/Importer.h"
#include "Dialect/Vox/IR/Elements.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

/// Builds an `Op`, whose verifier makes up for the one that the export lacked.
/// The result shares its first `kept` sizes with the input.
template <typename Op>
static LogicalResult build(Importer &b, ValueRange operands,
                           ArrayRef<NamedAttribute> attributes, int64_t kept) {
  FailureOr<Array> result = b.createVoxOp(Op::getOperationName(), operands,
                                          attributes, b.getResultElement());
  if (failed(result))
    return failure();
  for (auto [size, same] :
       llvm::zip(result->shape, ArrayRef(b.operands[0].shape).take_front(kept)))
    size = same;
  return b.define(result);
}

template <typename Enum>
static FailureOr<Attribute> getEnum(Importer &b, StringRef name,
                                    std::optional<StringRef> fallback) {
  FailureOr<StringRef> text = b.getString(name, fallback);
  if (failed(text))
    return failure();
  std::optional<Enum> value = symbolizeEnum<Enum>(*text);
  if (!value)
    return b.error() << name << " can't be '" << *text << "'";
  return b.builder.getI32IntegerAttr(static_cast<int32_t>(*value));
}

static FailureOr<SmallVector<NamedAttribute>> getWindow(Importer &b,
                                                        StringRef sizesName) {
  auto sizes = b.getInts(sizesName, true), strides = b.getInts("strides", true);
  auto padding = getEnum<Padding>(b, "padding", std::nullopt);
  if (failed(sizes) || failed(strides) || failed(padding))
    return failure();
  return SmallVector<NamedAttribute>{
      {sizesName, b.builder.getDenseI64ArrayAttr(*sizes)},
      {"strides", b.builder.getDenseI64ArrayAttr(*strides)},
      {"padding", *padding}};
}

static LogicalResult importPool(Importer &b) {
  auto clauses = getWindow(b, "ksize");
  auto format = getEnum<DataFormat>(b, "data_format", "NDHWC");
  if (failed(clauses) || failed(format))
    return failure();
  clauses->emplace_back("data_format", *format);
  if (failed(build<AvgPool3DOp>(b, b.operands[0].value, *clauses, 1)))
    return failure();
  bool isLast = cast<DataFormatAttr>(*format).getValue() == DataFormat::NDHWC;
  if (b.operands[0].hasRank())
    b.results[0].shape[isLast ? 4 : 1] = b.operands[0].shape[isLast ? 4 : 1];
  return success();
}

static LogicalResult importPatches(Importer &b) {
  auto clauses = getWindow(b, "ksizes");
  if (failed(clauses))
    return failure();
  return build<ExtractVolumePatchesOp>(b, b.operands[0].value, *clauses, 1);
}

static LogicalResult importDiagonals(Importer &b, StringRef defaultAlign) {
  const Array &input = b.operands[0];
  int64_t batchRank = std::max<int64_t>(input.getRank() - 2, 0);
  if (b.operands.size() == 1)
    return build<MatrixDiagPartOp>(b, input.value, {}, batchRank);
  auto k = b.getConstants(1, "k");
  auto align = getEnum<DiagAlign>(b, "align", defaultAlign);
  if (failed(k) || failed(align))
    return failure();
  if (k->size() == 1)
    k->push_back(k->front());
  return build<MatrixDiagPartOp>(
      b, {input.value, b.operands[2].value},
      {{"k", b.builder.getDenseI64ArrayAttr(*k)}, {"align", *align}},
      batchRank);
}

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
  return build<DecodeRawOp>(b, input.value, clauses, input.getRank());
}

static LogicalResult importSubstr(Importer &b) {
  auto pos = b.getConstant(1, "pos"), len = b.getConstant(2, "len");
  FailureOr<StringRef> unit = b.getString("unit", "BYTE");
  if (failed(pos) || failed(len) || failed(unit))
    return failure();
  if (*unit != "BYTE")
    return b.error() << "unit must be BYTE, but is " << *unit;
  if (b.operands[1].getRank() > b.operands[0].getRank())
    return b.error() << "pos must be a scalar, but has rank "
                     << b.operands[1].getRank();
  return build<SubstrOp>(b, b.operands[0].value,
                         {{"pos", b.builder.getI64IntegerAttr(*pos)},
                          {"len", b.builder.getI64IntegerAttr(*len)}},
                         b.operands[0].getRank());
}

void tf::addVoxRules(OpRules &rules) {
  auto diagonals = [](StringRef align) {
    return [=](Importer &b) { return importDiagonals(b, align); };
  };
  unsigned any = OpRule::Unranked, text = any | OpRule::Strings;
  rules.insert({
      {"AvgPool3D", {1, importPool, any}},
      {"ExtractVolumePatches", {1, importPatches, any}},
      {"MatrixDiagPart", {1, diagonals(""), any}},
      {"MatrixDiagPartV2", {3, diagonals("LEFT_LEFT"), any}},
      {"MatrixDiagPartV3", {3, diagonals("RIGHT_LEFT"), any}},
      {"DecodeRaw", {1, importDecode, text}},
      {"DecodePaddedRaw", {2, importDecode, text}},
      {"Substr", {3, importSubstr, text}},
  });
}
