//===- ResolveSizes.cpp - Sizes that need no computed tensor --------------===//
//
// A tensor.dim of a computed tensor keeps that computation alive, even in a
// function that wants only shapes. This replaces each by arithmetic on the
// sizes of the arguments, as far as the ops in between can tell them.
//
// It goes forward once, and remembers the sizes of each result. Upstream's
// patterns go backward from each query instead, and so follow a chain of ops
// again for every one.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Passes.h"
#include "Utils/Size.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::vox {
#define GEN_PASS_DEF_RESOLVESIZESPASS
#include "Conversion/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

static bool hasDynamicSizes(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && !type.hasStaticShape();
}

namespace {
class Resolver {
public:
  /// Call it on each op, after those that it uses and before those it holds.
  void visit(Operation *op);

private:
  using Sizes = SmallVector<OpFoldResult>;

  /// Looks through a tensor.dim of a tensor whose sizes are known.
  OpFoldResult resolve(OpFoldResult size) const;
  void replace(tensor::DimOp op) const;
  /// The sizes of the results of `op`, from its operands', if it tells them.
  SmallVector<Sizes> reify(Operation *op) const;

  DenseMap<Value, Sizes> known;
};
} // namespace

OpFoldResult Resolver::resolve(OpFoldResult size) const {
  auto value = dyn_cast<Value>(size);
  auto query = value ? value.getDefiningOp<tensor::DimOp>() : nullptr;
  if (!query)
    return size;
  auto sizes = known.find(query.getSource());
  int64_t dim = query.getConstantIndex().value_or(-1);
  if (sizes == known.end() || dim < 0 ||
      dim >= static_cast<int64_t>(sizes->second.size()))
    return size;
  return sizes->second[dim];
}

void Resolver::replace(tensor::DimOp op) const {
  OpBuilder builder(op);
  SizeBuilder sb(builder, op.getLoc());
  Value size = sb.getValue(sb.get(resolve(op.getResult())));
  if (size != op)
    op.replaceAllUsesWith(size);
}

SmallVector<Resolver::Sizes> Resolver::reify(Operation *op) const {
  OpBuilder builder(op);
  SmallVector<Sizes> shapes;
  if (succeeded(reifyResultShapes(builder, op, shapes)))
    return shapes;
  SmallVector<Value> alike;
  if (auto update = dyn_cast<DestinationStyleOpInterface>(op))
    alike = update.getDpsInits();
  else if (auto loop = dyn_cast<scf::ForOp>(op))
    alike = loop.getInits();
  else if (isa<tensor::CastOp>(op))
    alike = op->getOperands();
  return llvm::map_to_vector(alike, [&](Value value) {
    return isa<RankedTensorType>(value.getType())
               ? tensor::getMixedSizes(builder, op->getLoc(), value)
               : Sizes();
  });
}

void Resolver::visit(Operation *op) {
  if (auto query = dyn_cast<tensor::DimOp>(op))
    return replace(query);
  if (llvm::none_of(op->getResults(), hasDynamicSizes) ||
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<UnrankedTensorType>))
    return;
  Operation *previous = op->getPrevNode();
  SmallVector<Sizes> shapes = reify(op);
  for (Operation *built = op->getPrevNode(); built != previous;
       built = built->getPrevNode())
    if (auto query = dyn_cast<tensor::DimOp>(built))
      replace(query);

  for (auto [result, sizes] : llvm::zip(op->getResults(), shapes)) {
    for (auto [dim, size] : llvm::enumerate(sizes)) {
      int64_t declared = cast<ShapedType>(result.getType()).getDimSize(dim);
      size = ShapedType::isStatic(declared)
                 ? getAsIndexOpFoldResult(op->getContext(), declared)
                 : resolve(size);
    }
    known[result] = sizes;
    if (auto loop = dyn_cast<scf::ForOp>(op))
      known[loop.getRegionIterArg(result.getResultNumber())] = sizes;
  }
}

namespace {
struct ResolveSizes final : vox::impl::ResolveSizesPassBase<ResolveSizes> {
  void runOnOperation() override {
    Resolver resolver;
    getOperation().walk<WalkOrder::PreOrder>(
        [&](Operation *op) { resolver.visit(op); });
  }
};
} // namespace
