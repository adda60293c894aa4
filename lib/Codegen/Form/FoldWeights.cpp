//===- FoldWeights.cpp - What depends on constants alone ------------------===//
//
// A body is folded for all its positions at once. Each read of a constant is
// gathered into a flat tensor, and each scalar op is cloned onto those tensors,
// where its own folder computes it. So the bits are those that upstream's
// constant folding would give.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Analysis/Nest.h"
#include "Codegen/Analysis/Product.h"
#include "Codegen/Form/Views.h"
#include "Codegen/Passes.h"
#include "Utils/TensorBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

namespace mlir::vox {
#define GEN_PASS_DEF_FOLDWEIGHTSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// Folders take a hundred times as long for an element as a copy does.
static constexpr int64_t kMaxComputed = 1 << 16;
/// A broadcast stays one, but a panel may be mostly padding.
static constexpr int64_t kMaxGrowth = 16;

namespace {
/// Evaluates polynomials in the position of a nest, for each position in turn.
class Evaluator {
public:
  explicit Evaluator(const Nest &nest) : nest(nest) {}

  /// Fails if `index` depends on anything else.
  LogicalResult prepare(const Index &index);
  int64_t evaluate(const Index &index) const {
    int64_t sum = 0;
    for (const Index::Term &term : index.getTerms()) {
      int64_t value = term.coefficient;
      for (Atom atom : term.atoms)
        value *= values[atom];
      sum += value;
    }
    return sum;
  }
  void run(function_ref<void()> visit, unsigned dim = 0);

private:
  const Nest &nest;
  /// Of each atom. A quotient comes after all that it is made of.
  SmallVector<int64_t> values;
  std::map<Atom, std::pair<Index, Index>> quotients;
};
} // namespace

LogicalResult Evaluator::prepare(const Index &index) {
  for (const Index::Term &term : index.getTerms())
    for (Atom atom : term.atoms) {
      values.resize(std::max<size_t>(values.size(), atom + 1));
      auto parts = nest.indices.getQuotient(atom);
      if (parts && quotients.emplace(atom, *parts).second &&
          (failed(prepare(parts->first)) || !parts->second.getConstant()))
        return failure();
      if (nest.indices.getValue(atom))
        return failure();
    }
  return success();
}

void Evaluator::run(function_ref<void()> visit, unsigned dim) {
  if (dim == nest.dims.size()) {
    for (const auto &[atom, parts] : quotients)
      values[atom] = llvm::divideFloorSigned(evaluate(parts.first),
                                             evaluate(parts.second));
    return visit();
  }
  std::optional<Atom> atom = nest.dims[dim].index.getAtom();
  for (int64_t i : llvm::seq(*nest.dims[dim].extent.getConstant())) {
    if (atom && *atom < values.size())
      values[*atom] = i;
    run(visit, dim + 1);
  }
}

/// What `access` reads at all positions, or zeros where one of `bounds` is
/// negative. Null unless that is known now.
static DenseElementsAttr readAll(const Nest &nest, const Nest::Access &access,
                                 ArrayRef<Index> bounds, int64_t count) {
  DenseElementsAttr source;
  if (!matchPattern(access.source, m_Constant(&source)) ||
      !isa<FloatType>(source.getElementType()) ||
      count > kMaxGrowth * source.getNumElements())
    return nullptr;
  Index address = nest.getRowMajorAddress(access);
  Evaluator evaluator(nest);
  if (failed(evaluator.prepare(address)) ||
      llvm::any_of(
          bounds, [&](const Index &i) { return failed(evaluator.prepare(i)); }))
    return nullptr;
  int64_t size = source.getElementType().getIntOrFloatBitWidth() / 8;
  int64_t available = source.getNumElements(),
          step = source.isSplat() ? 0 : size;
  const char *from = source.getRawData().data();
  std::vector<char> bytes(count * size);
  char *to = bytes.data();
  evaluator.run([&] {
    int64_t index = evaluator.evaluate(address);
    if (0 <= index && index < available &&
        llvm::all_of(
            bounds, [&](const Index &i) { return evaluator.evaluate(i) >= 0; }))
      std::copy_n(from + index * step, size, to);
    to += size;
  });
  return DenseElementsAttr::getFromRawBuffer(
      RankedTensorType::get(count, source.getElementType()), bytes);
}

namespace {
/// Runs the body of a nest once, on flat tensors in place of its scalars.
class Folder {
public:
  Folder(const Nest &nest, int64_t count)
      : nest(nest), count(count),
        builder(nest.op->getLoc(), nest.op->getContext()) {
    builder.setInsertionPointToEnd(&scratch);
  }
  ~Folder() { scratch.dropAllReferences(); }

  /// Null if some op doesn't fold.
  DenseElementsAttr run();

private:
  Value lookup(Value scalar);
  Value makeConstant(DenseElementsAttr elements) {
    return elements ? arith::ConstantOp::create(builder, elements) : Value();
  }
  Value foldPadded(scf::IfOp branch);
  Value fold(Operation &op);

  const Nest &nest;
  int64_t count;
  Block scratch;
  ImplicitLocOpBuilder builder;
  IRMapping tensors;
};
} // namespace

Value Folder::lookup(Value scalar) {
  FloatAttr constant;
  if (!matchPattern(scalar, m_Constant(&constant)))
    return tensors.lookupOrNull(scalar);
  return makeConstant(DenseElementsAttr::get(
      RankedTensorType::get(count, scalar.getType()), constant));
}

Value Folder::foldPadded(scf::IfOp branch) {
  Nest::Guard guard = nest.guards.lookup(branch);
  if (branch.getNumResults() != 1 || !guard.conditions.empty() ||
      !matchPattern(branch.elseYield().getOperand(0), m_PosZeroFloat()))
    return nullptr;
  const Nest::Access *access =
      nest.getAccess(branch.thenYield().getOperand(0).getDefiningOp());
  return access ? makeConstant(readAll(nest, *access, guard.bounds, count))
                : nullptr;
}

Value Folder::fold(Operation &op) {
  if (const Nest::Access *access = nest.getAccess(&op))
    return makeConstant(readAll(nest, *access, {}, count));
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return foldPadded(branch);
  auto operands =
      llvm::map_to_vector(op.getOperands(), [&](Value x) { return lookup(x); });
  if (!op.hasTrait<OpTrait::Tensorizable>() || op.getNumResults() != 1 ||
      count > kMaxComputed || llvm::is_contained(operands, nullptr))
    return nullptr;
  auto type = RankedTensorType::get(count, op.getResult(0).getType());
  // Every normalisation has one. Upstream has no folder for it, and its
  // expansion into these two ops is a pattern, which would need a driver and a
  // region.
  if (isa<math::RsqrtOp>(op))
    return builder.createOrFold<arith::DivFOp>(
        arith::ConstantOp::create(builder,
                                  cast<TypedAttr>(builder.getOneAttr(type))),
        builder.createOrFold<math::SqrtOp>(operands.front()));
  SmallVector<Value> results;
  (void)builder.tryFold(clone(builder, &op, type, operands), results);
  return results.empty() ? nullptr : results.front();
}

DenseElementsAttr Folder::run() {
  for (Operation &op : nest.getBody().without_terminator()) {
    if (nest.isPolynomial(&op) || nest.onlyFeedsBounds(&op) ||
        matchPattern(&op, m_Constant()))
      continue;
    Value result = fold(op);
    if (!result)
      return nullptr;
    tensors.map(op.getResult(0), result);
  }
  DenseElementsAttr elements;
  if (Value result = lookup(nest.getBody().back().getOperand(0)))
    matchPattern(result, m_Constant(&elements));
  return elements;
}

static void foldIfConstant(linalg::GenericOp op) {
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  auto isRead = llvm::IsaPred<tensor::ExtractOp>;
  if (op.getNumResults() != 1 || !type.hasStaticShape() ||
      type.getNumElements() == 0 || !llvm::all_of(op->getUsers(), isRead))
    return;
  IndexContext indices;
  Nest nest(indices, op);
  if (nest.accesses.empty() || !nest.loops.empty())
    return;
  DenseElementsAttr elements = Folder(nest, type.getNumElements()).run();
  if (!elements)
    return;

  // It stays flat, since LLVM makes a constant of each row of an array.
  OpBuilder builder(op);
  TensorBuilder b(builder, op.getLoc());
  Value flat = b.create<arith::ConstantOp>(elements);
  for (Operation *user : llvm::make_early_inc_range(op->getUsers())) {
    builder.setInsertionPoint(user);
    Shape at = b.get(getAsOpFoldResult(user->getOperands().drop_front()));
    b.replace(user,
              b.extract(flat, reshapePosition(
                                  b, at, b.getShape(op.getResult(0)), Size())));
  }
  op.erase();
}

namespace {
struct FoldWeights final : vox::impl::FoldWeightsPassBase<FoldWeights> {
  void runOnOperation() override {
    SmallVector<linalg::GenericOp> ops;
    getOperation().walk([&](linalg::GenericOp op) {
      if (isGather(op))
        ops.push_back(op);
    });
    if (llvm::any_of(ops, isProduct))
      llvm::for_each(ops, foldIfConstant);
  }
};
} // namespace
