//===- Product.cpp - A stage that multiplies matrices ---------------------===//

#include "Codegen/Analysis/Product.h"

#include "Codegen/Analysis/Buffer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::vox;

/// Returns the multiplication whose results the body of `nest` adds up from
/// zero, in loops that do nothing else. The outermost may skip an iteration.
static arith::MulFOp findTerm(const Nest &nest) {
  Value result = nest.getBody().back().getOperand(0), partial;
  while (auto loop = result.getDefiningOp<scf::ForOp>()) {
    bool isOutermost = !partial;
    if (loop.getNumResults() != 1 ||
        (isOutermost ? !matchPattern(loop.getInits().front(), m_AnyZeroFloat())
                     : loop.getInits().front() != partial))
      return nullptr;
    partial = loop.getRegionIterArg(0);
    result = loop.getYieldedValues().front();
    if (auto guard = result.getDefiningOp<scf::IfOp>()) {
      if (!isOutermost || guard->getBlock() != loop.getBody() ||
          guard.getNumResults() != 1 ||
          guard.elseYield().getOperand(0) != partial)
        return nullptr;
      result = guard.thenYield().getOperand(0);
    }
  }
  auto add = dyn_cast_if_present<arith::AddFOp>(
      partial ? findCombiner(partial, result) : nullptr);
  if (!add)
    return nullptr;
  Value term = add->getOperand(add.getLhs() == partial);
  Value unwidened = getUnwidenedTerm(term);
  return (unwidened ? unwidened : term).getDefiningOp<arith::MulFOp>();
}

/// The address of `access`. The strides of a view are taken to be unknown.
static Index getAddress(Nest &nest, const Nest::Access &access) {
  Buffer buffer = Buffer::getRowMajor(getExtents(nest.indices, access.source));
  auto type = dyn_cast<MemRefType>(access.source.getType());
  if (type && !type.getLayout().isIdentity())
    for (Index &stride : buffer.strides)
      stride = nest.indices.createVariable({});
  return buffer.getAddress(nest.indices, access.position);
}

static bool dependsOn(const Nest &nest, const Index &index,
                      ArrayRef<Nest::Variable> variables) {
  Nest::Dependencies all = nest.getDependencies(index);
  return llvm::any_of(variables, [&](const Nest::Variable &variable) {
    return variable.isAmong(all);
  });
}

/// Whether the code around the sum can compute `index`.
static bool isPolynomial(const Nest &nest, const Index &index) {
  return !nest.indices.anyAtom(index, [&](Atom atom) {
    Value symbol = nest.indices.getValue(atom);
    return symbol && nest.isInside(symbol);
  });
}

/// Whether the body takes a remainder by `width`, as a read of panels does. A
/// plain matrix has the addresses of one panel too, but PackProducts has left
/// it because register blocks wouldn't pay.
static bool isPacked(const Nest &nest, int64_t width) {
  return nest.getBody()
      .walk([&](arith::RemUIOp op) {
        return isConstantIntValue(op.getRhs(), width) ? WalkResult::interrupt()
                                                      : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Returns the width of the panels at `address`, or 0 if there are none.
static int64_t findWidth(Nest &nest, const Nest::Access &panels,
                         const Index &address) {
  constexpr int64_t kMaxWidth = 64;
  IndexContext &indices = nest.indices;
  ArrayRef<Nest::Variable> loops = panels.loops;
  int64_t width =
      getSlope(indices, address, loops.back()).getConstant().value_or(0);
  if (width < 2 || width > kMaxWidth || width % 2 != 0 ||
      !isPacked(nest, width))
    return 0;
  const Index &column = nest.dims.back().index;
  Index k = indices.floorDiv(column, width);
  for (const Nest::Variable &loop : loops)
    k = k * loop.extent + loop.index;
  Index start = address - k * width - indices.mod(column, width);
  // The last panel is read whole, even if it has fewer columns.
  bool isWhole =
      start.isMultipleOf(width) &&
      product(getExtents(indices, panels.source)).isMultipleOf(width);
  bool isFixed = !dependsOn(nest, start, loops) &&
                 !dependsOn(nest, start, nest.dims.back());
  return isWhole && isFixed ? width : 0;
}

/// Fails unless the one guard of `nest` can be solved for the outermost loop.
static LogicalResult findBounds(Nest &nest, Product &product) {
  const auto &[op, guard] = nest.guards.front();
  ArrayRef<Nest::Variable> loops = product.getLoops();
  product.bounds = guard.bounds;
  auto isSolvable = [&](const Index &bound) {
    return isPolynomial(nest, bound) &&
           !dependsOn(nest, bound, nest.dims.back()) &&
           getSlope(nest.indices, bound, loops.front())
               .getConstant()
               .value_or(0);
  };
  return success(guard.conditions.empty() && loops.size() > 1 &&
                 op->isAncestor(product.lhs->op) &&
                 !isa<scf::ForOp>(op->getParentOp()->getParentOp()) &&
                 llvm::all_of(guard.bounds, isSolvable));
}

std::optional<Product> Product::match(Nest &nest) {
  if (nest.accesses.size() != 2 || nest.guards.size() > 1 ||
      nest.getResults().size() != 1 || nest.dims.empty() ||
      !nest.dims.back().index.getAtom())
    return std::nullopt;
  arith::MulFOp term = findTerm(nest);
  if (!term || !isa<Float32Type, Float64Type>(term.getType()))
    return std::nullopt;
  Product product{nest.getAccess(term.getLhs().getDefiningOp()),
                  nest.getAccess(term.getRhs().getDefiningOp()),
                  0,
                  {},
                  {},
                  {}};
  if (!product.lhs || !product.panels ||
      product.getLoops().size() != nest.loops.size() ||
      product.panels->loops.size() != nest.loops.size())
    return std::nullopt;

  ArrayRef<Nest::Variable> loops = product.getLoops();
  Index lhs = getAddress(nest, *product.lhs);
  Index panels = getAddress(nest, *product.panels);
  Index inner = lhs - atZero(nest.indices, lhs, loops);
  product.width = findWidth(nest, *product.panels, panels);
  auto isFixed = [&](const Nest::Variable &loop) {
    return isPolynomial(nest, loop.extent) &&
           nest.getDependencies(loop.extent).empty();
  };
  // The loops must be the same for all elements, and the address in the lhs
  // must be f(row) + g(k), where g has a fixed stride in the innermost loop.
  if (product.width == 0 || !isPolynomial(nest, lhs) ||
      !isPolynomial(nest, panels) || !llvm::all_of(loops, isFixed) ||
      dependsOn(nest, lhs, nest.dims.back()) ||
      dependsOn(nest, inner, nest.dims) ||
      dependsOn(nest, getSlope(nest.indices, inner, loops.back()), loops))
    return std::nullopt;
  if (!nest.guards.empty() && failed(findBounds(nest, product)))
    return std::nullopt;
  for (unsigned dim : llvm::seq<unsigned>(nest.dims.size() - 1)) {
    auto moves = [&](const Index &index) {
      return dependsOn(nest, index, nest.dims[dim]);
    };
    bool isBatch = moves(panels) || llvm::any_of(product.bounds, moves);
    (isBatch ? product.batchDims : product.rowDims).push_back(dim);
  }
  return product;
}

bool vox::isProduct(Operation *op) {
  if (!isGather(op) || op->getRegion(0).getOps<scf::ForOp>().empty())
    return false;
  IndexContext indices;
  Nest nest(indices, op);
  return Product::match(nest).has_value();
}
