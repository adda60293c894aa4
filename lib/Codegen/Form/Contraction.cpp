//===- Contraction.cpp - A linalg op that multiplies matrices -------------===//

#include "Codegen/Form/Contraction.h"
#include "Codegen/Analysis/Nest.h"
#include "Codegen/Form/LinalgBody.h"
#include "Codegen/Schedule/Machine.h"
#include "Utils/Structured.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::vox;

/// The elements of `shape`, at typical sizes.
static double estimateVolume(ArrayRef<int64_t> shape) {
  double volume = 1;
  for (int64_t size : shape)
    volume *= static_cast<double>(
        ShapedType::isDynamic(size) ? IndexContext::kTypicalSize : size);
  return volume;
}

static double estimateVolume(Value tensor) {
  return estimateVolume(cast<ShapedType>(tensor.getType()).getShape());
}

/// Whether only a few elements of `tensor` are used, as of a diagonal. Those
/// are better computed where they are read.
static bool isBarelyRead(Value tensor, int depth = 0) {
  constexpr int kMaxDepth = 8;
  double few = estimateVolume(tensor) / 8;
  auto isStatic = [](Value of) {
    return cast<ShapedType>(of.getType()).hasStaticShape();
  };
  auto readsFew = [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (isa<tensor::DimOp>(user))
      return true;
    auto op = dyn_cast<linalg::LinalgOp>(user);
    bool isElementwise = op && op->getNumResults() == 1 &&
                         op.getNumReductionLoops() == 0 &&
                         op.getMatchingIndexingMap(&use).isIdentity();
    if (isElementwise || isa<tensor::CastOp>(user))
      return isBarelyRead(user->getResult(0), depth + 1);
    // A static size can't be compared with a guess at a dynamic one.
    if (isa<tensor::ExtractSliceOp>(user))
      return estimateVolume(user->getResult(0)) <= few &&
             isStatic(user->getResult(0)) == isStatic(tensor);
    if (isa<tensor::ExtractOp>(user) && !user->getParentOfType<scf::ForOp>())
      op = user->getParentOfType<linalg::LinalgOp>();
    return op && estimateVolume(op.getStaticLoopRanges()) <= few;
  };
  return depth < kMaxDepth && llvm::all_of(tensor.getUses(), readsFew);
}

double Contraction::estimate(ArrayRef<unsigned> loops) const {
  return estimateVolume(
      llvm::map_to_vector(loops, [&](unsigned i) { return ranges[i]; }));
}

LogicalResult Contraction::findFactors() {
  auto add = dyn_cast_if_present<arith::AddFOp>(findCombiner(op));
  if (!add || op.hasIndexSemantics())
    return failure();
  Value term = add->getOperand(add.getLhs() == op.getRegionOutputArgs()[0]);
  Value unwidened = getUnwidenedTerm(term);
  multiply = (unwidened ? unwidened : term).getDefiningOp<arith::MulFOp>();
  if (!multiply || !isa<Float32Type, Float64Type>(multiply.getType()))
    return failure();
  for (auto [factor, x] :
       {std::pair(&lhs, multiply.getLhs()), {&rhs, multiply.getRhs()}}) {
    factor->conversion = x.getDefiningOp<CastOpInterface>();
    auto element = dyn_cast<BlockArgument>(
        factor->conversion ? factor->conversion->getOperand(0) : x);
    if (!element || element.getOwner() != op.getBlock())
      return failure();
    OpOperand *input = op.getMatchingOpOperand(element);
    if (!isa<RankedTensorType>(input->get().getType()))
      return failure();
    factor->tensor = input->get();
    factor->map = op.getMatchingIndexingMap(input);
  }
  return success();
}

/// Fails unless the rhs is a matrix for each position of the batch.
LogicalResult Contraction::sortLoops() {
  columns.clear();
  others.clear();
  AffineMap output = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  for (unsigned dim : llvm::seq(output.getNumResults())) {
    unsigned loop = output.getDimPosition(dim);
    (rhs.has(loop) && !lhs.has(loop) ? columns : others).push_back(loop);
  }
  terms.clear();
  op.getReductionDims(terms);
  llvm::erase_if(terms, [&](unsigned loop) { return ranges[loop] == 1; });
  llvm::sort(terms, [&](unsigned x, unsigned y) {
    return std::pair(lhs.findDim(x), x) < std::pair(lhs.findDim(y), y);
  });
  return success(rhs.map.isProjectedPermutation(/*allowZeroInResults=*/true) &&
                 estimate(columns) > 1 && !terms.empty() &&
                 llvm::all_of(terms, [&](unsigned loop) {
                   return lhs.has(loop) && rhs.has(loop);
                 }));
}

/// Either factor may serve as the rhs. The better one has the result's last
/// dimension among its columns, so that vectors go along adjacent elements.
LogicalResult Contraction::chooseSides() {
  AffineMap output = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  if (succeeded(sortLoops()) &&
      columns.back() == output.getDimPosition(output.getNumResults() - 1))
    return success();
  std::swap(lhs, rhs);
  if (succeeded(sortLoops()))
    return success();
  std::swap(lhs, rhs);
  return sortLoops();
}

LogicalResult Contraction::match(bool isForGpu) {
  // Less than this isn't worth the calls, or the copy into panels.
  constexpr double kLeastPanel = 32, kLeastProduct = 4096, kLeastRows = 4;
  if (failed(findFactors()) || llvm::is_contained(ranges, 0) ||
      isBarelyRead(op->getResult(0)) || failed(chooseSides()))
    return failure();
  double rows = estimate(llvm::filter_to_vector(
      others, [&](unsigned loop) { return !rhs.has(loop); }));
  double panel = estimate(columns) * estimate(terms);
  // A GPU's blocks share the results but not the terms, and have tall tiles.
  constexpr double kLeastTileRows = 16;
  if (isForGpu &&
      (rows < kLeastTileRows || estimate(others) * estimate(columns) <
                                    Gpu::kProductDepth * estimate(terms)))
    return failure();
  bool isConstant = matchPattern(getReshapedSource(rhs.tensor), m_Constant());
  return success(panel >= kLeastPanel && rows * panel >= kLeastProduct &&
                 (rows >= kLeastRows || isConstant));
}

bool Contraction::isReadAcrossRows() const {
  constexpr double kFar = 128;
  ArrayRef<int64_t> shape = cast<ShapedType>(lhs.tensor.getType()).getShape();
  if (!lhs.map.isProjectedPermutation() ||
      estimateVolume(shape.drop_front(lhs.findDim(terms.back()) + 1)) < kFar)
    return false;
  unsigned last = lhs.map.getDimPosition(shape.size() - 1);
  return llvm::is_contained(others, last) && !rhs.has(last);
}
