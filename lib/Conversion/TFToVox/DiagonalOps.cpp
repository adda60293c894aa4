//===- DiagonalOps.cpp - Ops on the diagonals of matrices -----------------===//

#include "Conversion/TFToVox/Importer.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

namespace {
/// The diagonals that an op is about. Its first version has only the main one.
struct Diagonals {
  static FailureOr<Diagonals> read(Importer &b, unsigned operand,
                                   StringRef defaultAlign) {
    if (operand >= b.operands.size())
      return Diagonals{0, 0, {}};
    auto k = b.getConstants(operand, "k");
    auto align = b.getEnum<DiagAlign>("align", defaultAlign);
    if (failed(k) || failed(align))
      return failure();
    if (k->size() == 1)
      k->push_back(k->front());
    if (k->size() != 2)
      return b.error() << "k must have 2 entries, but has " << k->size();
    return Diagonals{k->front(),
                     k->back(),
                     {{"k", b.builder.getDenseI64ArrayAttr(*k)},
                      {"align", b.getEnumAttr(*align)}}};
  }

  int64_t low, high;
  SmallVector<NamedAttribute> clauses;
};
} // namespace

static LogicalResult importMatrixDiagPart(Importer &b, StringRef align) {
  const Array &input = b.operands[0];
  FailureOr<Diagonals> band = Diagonals::read(b, 1, align);
  if (failed(band))
    return failure();
  SmallVector<Value> operands{input.value};
  if (b.operands.size() > 1)
    operands.push_back(b.operands[2].value);
  return b.define(createVoxOp(b, MatrixDiagPartOp::getOperationName(), operands,
                              band->clauses, input,
                              std::max<int64_t>(input.getRank() - 2, 0)));
}

static FailureOr<Array> setDiagonals(Importer &b, const Array &matrices,
                                     const Array &diagonals,
                                     const Diagonals &band) {
  return createVoxOp(b, MatrixSetDiagOp::getOperationName(),
                     {matrices.value, diagonals.value}, band.clauses, matrices,
                     matrices.getRank());
}

static LogicalResult importMatrixSetDiag(Importer &b, StringRef align) {
  FailureOr<Diagonals> band = Diagonals::read(b, 2, align);
  return failed(band)
             ? failure()
             : b.define(setDiagonals(b, b.operands[0], b.operands[1], *band));
}

/// The rows and the columns of matrices whose longest diagonal has `length`.
/// What isn't given is as small as it can be, or square if neither is.
static FailureOr<Shape> getMatrixSizes(Importer &b, const Diagonals &band,
                                       Size length) {
  if (b.operands.size() == 1)
    return Shape{length, length};
  Shape least{length - std::min<int64_t>(band.high, 0),
              length + std::max<int64_t>(band.low, 0)},
      asked;
  for (auto [i, name] : {std::pair(2, "num_rows"), {3, "num_cols"}}) {
    FailureOr<Shape> size = b.getSizes(i, name);
    if (failed(size) || failed(b.requireRank(i, 0, name)))
      return failure();
    asked.push_back(size->front());
  }
  Size isSquare = (asked[0] == -1) & (asked[1] == -1);
  Size side = max(least[0], least[1]);
  for (auto [size, smallest] : llvm::zip_equal(asked, least))
    size = select(isSquare, side, select(size == -1, smallest, size));
  return asked;
}

static LogicalResult importMatrixDiag(Importer &b, StringRef align) {
  const Array &diagonals = b.operands[0];
  FailureOr<Diagonals> band = Diagonals::read(b, 1, align);
  if (failed(band))
    return failure();
  int64_t ownRank = band->low == band->high ? 1 : 2;
  if (diagonals.getRank() < ownRank)
    return b.error() << "the diagonals must have rank " << ownRank
                     << " or more, but have rank " << diagonals.getRank();
  FailureOr<Shape> sizes = getMatrixSizes(b, *band, diagonals.shape.back());
  FailureOr<Value> padding =
      b.operands.size() == 1
          ? b.zero(diagonals.getElement())
          : b.getScalar(4, diagonals.getElement(), "padding_value");
  if (failed(sizes) || failed(padding))
    return failure();
  Shape shape(ArrayRef(diagonals.shape).drop_back(ownRank));
  shape.append(*sizes);
  if (failed(b.requireValidShape(shape)))
    return failure();
  return b.define(
      setDiagonals(b, {b.fill(shape, *padding), shape}, diagonals, *band));
}

/// Diag and DiagPart take all the dimensions of a diagonal as one.
static LogicalResult importDiag(Importer &b) {
  const Array &input = b.operands[0];
  Shape shape = input.shape, square(2, product(input.shape));
  shape.append(input.shape);
  if (shape.empty())
    return b.error() << "the diagonal must have rank 1 or more";
  if (failed(b.requireValidShape(shape)))
    return failure();
  FailureOr<Array> matrix =
      setDiagonals(b, {b.fill(square, b.zero(input.getElement())), square},
                   {b.reshape(input, square.front()), {square.front()}}, {});
  return failed(matrix) ? failure()
                        : b.define(b.reshape(*matrix, shape), shape);
}

static LogicalResult importDiagPart(Importer &b) {
  const Array &input = b.operands[0];
  if (input.getRank() == 0 || input.getRank() % 2 != 0)
    return b.error() << "the rank must be even and positive, but is "
                     << input.getRank();
  Shape shape(ArrayRef(input.shape).take_front(input.getRank() / 2)), twice;
  twice.append(shape);
  twice.append(shape);
  if (failed(b.requireSameShape("the input", twice, input.shape)))
    return failure();
  Size side = product(shape);
  FailureOr<Array> diagonal =
      createVoxOp(b, MatrixDiagPartOp::getOperationName(),
                  b.reshape(input, {side, side}), {}, {nullptr, {side}}, 1);
  return failed(diagonal) ? failure()
                          : b.define(b.reshape(*diagonal, shape), shape);
}

static LogicalResult importBandPart(Importer &b) {
  const Array &input = b.operands[0];
  if (input.getRank() < 2)
    return b.error() << "needs matrices, but has " << input.value.getType();
  Shape kept;
  for (auto [i, name] : {std::pair(1, "num_lower"), {2, "num_upper"}}) {
    FailureOr<Shape> count = b.getSizes(i, name);
    Size most = input.shape[input.getRank() - 3 + i];
    if (failed(count) || failed(b.requireRank(i, 0, name)) ||
        failed(b.require(count->front() <= most,
                         name + Twine(" must not exceed {}, but is {}"),
                         {most, count->front()})))
      return failure();
    kept.push_back(count->front());
  }
  Value zero = b.zero(input.getElement());
  auto read = [&](ArrayRef<Size> at) {
    Size diagonal = at.back() - at.drop_back().back();
    Size isInside = ((kept[0] < 0) | (0 - kept[0] <= diagonal)) &
                    ((kept[1] < 0) | (diagonal <= kept[1]));
    return b.guard(isInside, [&] { return b.extract(input.value, at); }, zero);
  };
  return b.define(b.generate(input.shape, zero.getType(), read), input.shape);
}

void tf::addDiagonalRules(OpRules &rules) {
  // The third versions have an attribute for the alignment.
  auto with = [](auto import, StringRef align) {
    return [=](Importer &b) { return import(b, align); };
  };
  constexpr StringLiteral kOld = "LEFT_LEFT", kNew = "RIGHT_LEFT";
  unsigned any = OpRule::Unranked;
  rules.insert({
      {"MatrixDiagPart", {1, with(importMatrixDiagPart, kOld), any}},
      {"MatrixDiagPartV2", {3, with(importMatrixDiagPart, kOld), any}},
      {"MatrixDiagPartV3", {3, with(importMatrixDiagPart, kNew), any}},
      {"MatrixSetDiag", {2, with(importMatrixSetDiag, kOld)}},
      {"MatrixSetDiagV2", {3, with(importMatrixSetDiag, kOld)}},
      {"MatrixSetDiagV3", {3, with(importMatrixSetDiag, kNew)}},
      {"MatrixDiag", {1, with(importMatrixDiag, kOld)}},
      {"MatrixDiagV2", {5, with(importMatrixDiag, kOld)}},
      {"MatrixDiagV3", {5, with(importMatrixDiag, kNew)}},
      {"Diag", {1, importDiag}},
      {"DiagPart", {1, importDiagPart}},
      {"MatrixBandPart", {3, importBandPart}},
  });
}
