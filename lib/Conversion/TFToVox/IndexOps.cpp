//===- IndexOps.cpp - Ops that take indices as data -----------------------===//

#include "Conversion/TFToVox/Importer.h"
#include "Utils/Scalar.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::tf;

/// Returns an operand of any integers as indices, with a sign.
static FailureOr<Array> getIndices(Importer &b, unsigned operand) {
  if (failed(b.requireKind(operand, Integers)))
    return failure();
  Array indices = b.operands[operand];
  if (b.isUnsigned(operand))
    indices.value =
        b.convert(indices.value, b.builder.getI64Type(), /*isUnsigned=*/true);
  return indices;
}

static LogicalResult gather(Importer &b, FailureOr<int64_t> givenAxis,
                            FailureOr<int64_t> givenBatchDims) {
  const Array &input = b.operands[0];
  FailureOr<Array> indices = getIndices(b, 1);
  FailureOr<unsigned> axis = b.getAxis(givenAxis, input.getRank());
  if (failed(indices) || failed(axis) || failed(givenBatchDims))
    return failure();
  int64_t batchDims =
      *givenBatchDims + (*givenBatchDims < 0 ? indices->getRank() : 0);
  if (int64_t most = std::min<int64_t>(*axis, indices->getRank());
      batchDims < 0 || batchDims > most)
    return b.error() << "batch_dims must lie in [0, " << most << "], but is "
                     << *givenBatchDims;
  ArrayRef<Size> picks = ArrayRef(indices->shape).drop_front(batchDims);
  Size size = input.shape[*axis];
  Shape shape = input.shape;
  shape.insert(shape.erase(shape.begin() + *axis), picks.begin(), picks.end());
  if (failed(b.requireSameShape(
          "the batch of indices", ArrayRef(input.shape).take_front(batchDims),
          ArrayRef(indices->shape).take_front(batchDims))) ||
      failed(b.requireValidShape(shape)) ||
      failed(b.requireIndices(*indices, 0, size)))
    return failure();

  bool isConstant = matchPattern(indices->value, m_Constant());
  auto read = [&](ArrayRef<Size> position) {
    Shape pick(position.take_front(batchDims));
    llvm::append_range(pick, position.slice(*axis, picks.size()));
    Size index = b.toSize(b.extract(indices->value, pick));
    // The function that gives the results' shapes runs without the check of the
    // indices, so a read has to be safe by itself.
    if (!isConstant)
      index = max(min(index, size - 1), 0);
    Shape source(position.take_front(*axis));
    source.push_back(index);
    llvm::append_range(source, position.drop_front(*axis + picks.size()));
    return b.extract(input.value, source);
  };
  return b.define(b.generate(shape, input.getElement(), read), shape);
}

static LogicalResult importGather(Importer &b) {
  return gather(b, b.getConstant(2, "axis"), b.getInt("batch_dims", 0));
}

static LogicalResult importResourceGather(Importer &b) {
  FailureOr<int64_t> batchDims = b.getInt("batch_dims", 0);
  return failed(batchDims) ? failure() : gather(b, batchDims, batchDims);
}

static LogicalResult importOneHot(Importer &b) {
  FailureOr<Array> indices = getIndices(b, 0);
  FailureOr<Shape> depth = b.getSizes(1, "depth");
  Type type = b.getResultElement();
  auto on = b.getScalar(2, type, "on_value"),
       off = b.getScalar(3, type, "off_value");
  auto axis = b.getAxis(b.getInt("axis", -1), b.operands[0].getRank() + 1);
  if (failed(indices) || failed(depth) || failed(on) || failed(off) ||
      failed(axis) || failed(b.requireRank(1, 0, "depth")))
    return failure();
  Shape shape = indices->shape;
  shape.insert(shape.begin() + *axis, depth->front());
  if (failed(b.requireValidShape(shape)))
    return failure();
  auto choose = [&](ArrayRef<Size> position) -> Value {
    Shape source(position);
    source.erase(source.begin() + *axis);
    Size index = b.toSize(b.extract(indices->value, source));
    return b.create<arith::SelectOp>(b.getCondition(index == position[*axis]),
                                     *on, *off);
  };
  return b.define(b.generate(shape, type, choose), shape);
}

/// Starts from zeros of `shape`. For each position in `outer`, `findRow` gives
/// a row of those, which `getTerm` is added to unless the row is negative. The
/// terms are taken in order, on one thread.
static LogicalResult
addToRows(Importer &b, ArrayRef<Size> shape, ArrayRef<Size> outer,
          function_ref<Size(ArrayRef<Size>)> findRow,
          function_ref<Scalar(ArrayRef<Size>, ArrayRef<Size>)> getTerm) {
  if (failed(b.requireValidShape(shape)))
    return failure();
  Value zeros = b.fill(shape, b.zero(b.getResultElement()));
  auto addRow = [&](ValueRange sums, ArrayRef<Size> which) {
    Size row = findRow(which);
    // The first loop runs once, or not at all for a row that is dropped.
    Shape iterations(shape);
    iterations.front() = select((0 <= row) & (row < shape.front()), 1, 0);
    return b.foldPositions(iterations, sums,
                           [&](ValueRange partial,
                               ArrayRef<Size> iteration) -> SmallVector<Value> {
                             Shape at(iteration);
                             at.front() = row;
                             Scalar sum =
                                 Scalar{&b, b.extract(partial.front(), at)} +
                                 getTerm(which, iteration.drop_front());
                             return {b.insert(sum.value, partial.front(), at)};
                           });
  };
  return b.define(b.foldPositions(outer, zeros, addRow).front(), shape);
}

static LogicalResult importSegmentSum(Importer &b) {
  const Array &data = b.operands[0];
  FailureOr<Array> ids = getIndices(b, 1);
  FailureOr<Shape> shape = b.getSizes(2, "num_segments");
  if (failed(ids) || failed(shape) || failed(b.requireKind(0, Numbers)) ||
      failed(b.requireRank(2, 0, "num_segments")) ||
      failed(b.requireSameShape("segment_ids",
                                ArrayRef(data.shape).take_front(ids->getRank()),
                                ids->shape)) ||
      failed(b.requireIndices(*ids, INT64_MIN, shape->front())))
    return failure();
  if (data.getElement() != b.getResultElement())
    return b.error() << "must give " << data.getElement();
  llvm::append_range(*shape, llvm::drop_begin(data.shape, ids->getRank()));
  return addToRows(
      b, *shape, ids->shape,
      [&](ArrayRef<Size> which) {
        return b.toSize(b.extract(ids->value, which));
      },
      [&](ArrayRef<Size> which, ArrayRef<Size> inner) {
        Shape at(which);
        llvm::append_range(at, inner);
        return Scalar{&b, b.extract(data.value, at)};
      });
}

/// The gradient of ExtractVolumePatches is such a product.
static LogicalResult importSparseProduct(Importer &b) {
  FailureOr<Array> indices = getIndices(b, 0);
  const Array &values = b.operands[1];
  FailureOr<Shape> sizes = b.getSizes(2, "a_shape");
  auto flipsSparse = b.getBool("adjoint_a", false),
       flipsDense = b.getBool("adjoint_b", false);
  if (failed(indices) || failed(sizes) || failed(flipsSparse) ||
      failed(flipsDense) || failed(b.requireKind(1, Floats)) ||
      failed(b.requireRank(1, 1, "a_values")) ||
      failed(b.requireRank(3, 2, "b")) ||
      failed(b.requireSameShape("a_shape", Size(2), b.operands[2].shape)) ||
      failed(b.requireSameShape("a_indices", {values.shape.front(), 2},
                                indices->shape)))
    return failure();
  Array dense =
      *flipsDense ? b.transpose(b.operands[3], {1, 0}) : b.operands[3];
  if (dense.getElement() != values.getElement() ||
      dense.getElement() != b.getResultElement())
    return b.error() << "needs floats of one type";
  int64_t rowDim = *flipsSparse, innerDim = 1 - rowDim;
  if (failed(b.require((*sizes)[innerDim] == dense.shape[0],
                       "the inner sizes must be equal, but are {} and {}",
                       {(*sizes)[innerDim], dense.shape[0]})))
    return failure();
  for (int64_t dim : {0, 1}) {
    Slice column(*indices);
    column.takeRange(1, dim, dim + 1, 1);
    if (failed(
            b.requireIndices(*column.build(b, column.sizes), 0, (*sizes)[dim])))
      return failure();
  }
  auto read = [&](ArrayRef<Size> which, int64_t dim) {
    return b.toSize(b.extract(indices->value, {which.front(), dim}));
  };
  return addToRows(
      b, {(*sizes)[rowDim], dense.shape[1]}, values.shape,
      [&](ArrayRef<Size> which) { return read(which, rowDim); },
      [&](ArrayRef<Size> which, ArrayRef<Size> column) {
        Value factor =
            b.extract(dense.value, {read(which, innerDim), column.front()});
        return Scalar{&b, b.extract(values.value, which)} * Scalar{&b, factor};
      });
}

/// For the few constant indices that the gradients of reductions have.
static LogicalResult importStitch(Importer &b) {
  size_t parts = b.operands.size() / 2;
  if (b.operands.size() % 2 != 0 || failed(b.requireOneType(parts, 2 * parts)))
    return b.error() << "needs as many operands of data as of indices";
  SmallVector<Value> elements;
  for (size_t part : llvm::seq(parts)) {
    const Array &data = b.operands[parts + part];
    auto indices = b.getConstants(part, "indices");
    if (failed(indices) || failed(b.requireSameShape(
                               "the data", b.operands[part].shape, data.shape)))
      return failure();
    Value source = b.toArray(data.value, b.operands[part].shape).value;
    for (auto [index, element] : llvm::zip_equal(*indices, b.unroll(source))) {
      if (index < 0 || index >= Importer::kMaxUnrolled)
        return b.error() << "an index must lie in [0, "
                         << Importer::kMaxUnrolled << "), but is " << index;
      elements.resize(std::max<size_t>(elements.size(), index + 1));
      elements[index] = element;
    }
  }
  Type type = b.operands.back().getElement();
  for (Value &element : elements)
    element = element ? element : b.zero(type);
  return b.define(b.toArray(b.builder.createOrFold<tensor::FromElementsOp>(
      b.loc, RankedTensorType::get(static_cast<int64_t>(elements.size()), type),
      elements)));
}

void tf::addIndexRules(OpRules &rules) {
  rules.insert({
      {"GatherV2", {3, importGather}},
      {"ResourceGather", {2, importResourceGather}},
      {"OneHot", {4, importOneHot}},
      {"UnsortedSegmentSum", {3, importSegmentSum}},
      {"SparseTensorDenseMatMul", {4, importSparseProduct}},
      {"DynamicStitch", {2, importStitch, OpRule::Variadic}},
  });
}
