//===- Nest.cpp - A tensor computation in gather form ---------------------===//

#include "Codegen/Analysis/Nest.h"
#include "Dialect/Kernel/Kernel.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::vox;

/// Looks through products, so that a flattened size is seen to be a multiple of
/// its factors. Sums stay symbols, since a product of many sums has very many
/// terms.
static Index getSize(IndexContext &indices, OpFoldResult size, Interval range) {
  if (auto value = dyn_cast<Value>(size))
    if (auto multiply = value.getDefiningOp<arith::MulIOp>()) {
      Index lhs = getSize(indices, multiply.getLhs(), {});
      return lhs * getSize(indices, multiply.getRhs(), {});
    }
  return indices.getSymbol(size, range);
}

SmallVector<OpFoldResult> vox::getSizes(Value shaped) {
  OpBuilder builder(shaped.getContext());
  Operation *op = shaped.getDefiningOp();
  if (isGather(op))
    return getSizes(op->getOperand(0));
  if (auto stage = dyn_cast_if_present<kernel::StageOp>(op))
    return getMixedValues(stage.getShape(), stage.getDynamicSizes(), builder);
  if (auto empty = dyn_cast_if_present<tensor::EmptyOp>(op))
    return empty.getMixedSizes();
  if (auto alloc = dyn_cast_if_present<bufferization::AllocTensorOp>(op);
      alloc && !alloc.getCopy())
    return getMixedValues(alloc.getType().getShape(), alloc.getDynamicSizes(),
                          builder);
  if (auto view = dyn_cast_if_present<memref::ReinterpretCastOp>(op))
    return view.getConstifiedMixedSizes();
  builder.setInsertionPointAfterValue(shaped);
  return llvm::map_to_vector(
      llvm::seq(cast<ShapedType>(shaped.getType()).getRank()),
      [&](int64_t dim) {
        return linalg::createFoldedDimOp(builder, shaped.getLoc(), shaped, dim);
      });
}

Indices vox::getExtents(IndexContext &indices, Value shaped) {
  return llvm::map_to_vector<0>(getSizes(shaped), [&](OpFoldResult size) {
    return getSize(indices, size, {0});
  });
}

Nest::Nest(IndexContext &indices, Operation *op) : indices(indices), op(op) {
  bool isStage = isa<kernel::StageOp>(op);
  assert((isStage || isGather(op)) && "expected a function of the position");
  for (const Index &extent :
       vox::getExtents(indices, isStage ? op->getResult(0) : op->getOperand(0)))
    dims.push_back({indices.createCounter(extent), extent});
  if (isStage)
    for (auto [argument, dim] : llvm::zip_equal(getBody().getArguments(), dims))
      parsed[argument] = dim.index;
  SmallVector<Variable, 0> around;
  analyze(getBody(), around, /*isGuarded=*/false);
  while (propagateDependencies())
    continue;
}

Indices Nest::getPosition() const {
  return llvm::map_to_vector<0>(dims,
                                [](const Variable &dim) { return dim.index; });
}

Indices Nest::getExtents() const {
  return llvm::map_to_vector<0>(dims,
                                [](const Variable &dim) { return dim.extent; });
}

Index Nest::getIndex(Value value) {
  if (auto found = parsed.find(value); found != parsed.end())
    return found->second;
  return isInside(value) ? indices.getSymbol(value)
                         : getSize(indices, value, {});
}

/// Returns nothing if a dividend that could wrap would have to be computed.
std::optional<Index> Nest::floorDiv(const Index &dividend,
                                    const Index &divisor) {
  Index quotient = indices.floorDiv(dividend, divisor);
  for (const Index::Term &term : quotient.getTerms())
    for (Atom atom : term.atoms)
      if (auto parts = indices.getQuotient(atom);
          parts && !indices.canSplit(parts->first))
        return std::nullopt;
  return quotient;
}

std::optional<Index> Nest::mod(const Index &dividend, const Index &divisor) {
  std::optional<Index> quotient = floorDiv(dividend, divisor);
  return quotient ? std::optional(dividend - *quotient * divisor) : quotient;
}

std::optional<Index> Nest::parse(Operation *op) {
  if (auto dim = dyn_cast<memref::DimOp>(op); dim && dim.getConstantIndex())
    return vox::getExtents(indices, dim.getSource())[*dim.getConstantIndex()];
  if (op->getNumResults() != 1 || !op->getResult(0).getType().isIndex() ||
      !llvm::all_of(op->getOperandTypes(), llvm::IsaPred<IndexType>))
    return std::nullopt;
  Indices x = llvm::map_to_vector<0>(
      op->getOperands(), [&](Value operand) { return getIndex(operand); });
  std::optional<Index> result =
      TypeSwitch<Operation *, std::optional<Index>>(op)
          .Case(
              [&](linalg::IndexOp index) { return dims[index.getDim()].index; })
          .Case(
              [&](arith::ConstantIndexOp constant) { return constant.value(); })
          .Case([&](arith::AddIOp) { return x[0] + x[1]; })
          .Case([&](arith::SubIOp) { return x[0] - x[1]; })
          .Case([&](arith::MulIOp) { return x[0] * x[1]; })
          .Case([&](arith::DivUIOp) { return floorDiv(x[0], x[1]); })
          .Case([&](arith::RemUIOp) { return mod(x[0], x[1]); })
          .Case([&](arith::FloorDivSIOp) {
            return indices.isNonNegative(x[1] - 1) ? floorDiv(x[0], x[1])
                                                   : std::nullopt;
          })
          .Default(std::nullopt);
  // Past this, a value is cheaper to compute than to expand.
  constexpr int64_t kMaxWeight = 128;
  if (result && indices.getWeight(*result) <= kMaxWeight)
    return result;
  hasOpaqueIndices |=
      result || isa<arith::DivUIOp, arith::FloorDivSIOp, arith::RemUIOp>(op);
  return std::nullopt;
}

void Nest::parseCondition(Value condition, Guard &guard) {
  if (auto both = condition.getDefiningOp<arith::AndIOp>();
      both && isInside(condition)) {
    parseCondition(both.getLhs(), guard);
    return parseCondition(both.getRhs(), guard);
  }
  auto compare = condition.getDefiningOp<arith::CmpIOp>();
  if (!compare || !compare.getLhs().getType().isIndex() || !isInside(condition))
    return guard.conditions.push_back(condition);
  Index lhs = getIndex(compare.getLhs());
  Index excess = lhs - getIndex(compare.getRhs());
  switch (compare.getPredicate()) {
  case arith::CmpIPredicate::sge:
    return guard.bounds.push_back(excess);
  case arith::CmpIPredicate::sgt:
    return guard.bounds.push_back(excess - 1);
  case arith::CmpIPredicate::sle:
    return guard.bounds.push_back(excess * -1);
  case arith::CmpIPredicate::slt:
    return guard.bounds.push_back(excess * -1 - 1);
  default:
    return guard.conditions.push_back(condition);
  }
}

/// In instructions, relative to an addition.
static double getOpCost(Operation *op) {
  if (op->hasTrait<OpTrait::IsTerminator>() ||
      op->hasTrait<OpTrait::ConstantLike>() || isa<arith::BitcastOp>(op))
    return 0;
  if (isa<math::MathDialect>(op->getDialect()) &&
      !isa<math::AbsFOp, math::FmaOp>(op))
    return 20;
  return isa<arith::DivFOp, arith::DivSIOp, arith::DivUIOp, arith::RemSIOp,
             arith::RemUIOp, arith::RemFOp>(op)
             ? 8
             : 1;
}

int64_t Nest::analyze(scf::ForOp loop, SmallVector<Variable, 0> &around,
                      bool isGuarded) {
  constexpr int64_t kMaxShortTripCount = 16, kMaxShortOps = 768;
  Index begin = getIndex(loop.getLowerBound()), step = getIndex(loop.getStep());
  Index tripCount =
      indices.ceilDiv(getIndex(loop.getUpperBound()) - begin, step);
  around.push_back({indices.createCounter(tripCount), tripCount});
  loops[loop] = around.back();
  parsed[loop.getInductionVar()] = begin + around.back().index * step;
  int64_t ops = analyze(*loop.getBody(), around, isGuarded);
  around.pop_back();

  int64_t copies = tripCount.getConstant().value_or(kMaxShortTripCount + 1);
  if (copies > kMaxShortTripCount ||
      std::max<int64_t>(copies, 0) * ops > kMaxShortOps)
    return ops;
  shortLoops.insert(loop);
  return std::max<int64_t>(copies, 0) * ops;
}

int64_t Nest::analyze(Block &block, SmallVector<Variable, 0> &around,
                      bool isGuarded) {
  double repeats = 1;
  for (const Variable &loop : around)
    repeats *= indices.estimate(loop.extent);

  int64_t count = 0;
  for (Operation &op : block) {
    if (std::optional<Index> index = parse(&op)) {
      parsed[op.getResult(0)] = *index;
      polynomialOps.insert(&op);
      continue;
    }
    ++count;
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      count += analyze(loop, around, isGuarded);
    } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
      guards[branch].isInLoop = !around.empty();
      parseCondition(branch.getCondition(), guards[branch]);
      for (Region &region : branch->getRegions())
        if (!region.empty())
          count += analyze(region.front(), around, /*isGuarded=*/true);
    } else if (isa<tensor::ExtractOp, memref::LoadOp>(op)) {
      Indices position = llvm::map_to_vector<0>(
          op.getOperands().drop_front(), [&](Value i) { return getIndex(i); });
      accesses.push_back({&op, op.getOperand(0), position, around, isGuarded});
      cost += repeats;
    } else if (getOpCost(&op) > 0) {
      Type type = op.getResultTypes().front();
      computes |= !type.isIndex() && !type.isInteger(1);
      cost += type.isInteger(1) ? 0 : repeats * getOpCost(&op);
      // The last part of a split reduction has `min(rest, size)` iterations,
      // and bounds inference needs to know that this is at most `size`.
      if (isa<arith::MinSIOp>(op) && type.isIndex())
        if (auto most = getConstantIntValue(op.getOperand(1)))
          indices.assumeAtMost(getIndex(op.getResult(0)), *most);
    }
  }
  return count;
}

bool Nest::onlyFeedsBounds(Operation *op) const {
  return isa<arith::AndIOp, arith::CmpIOp>(op) &&
         llvm::all_of(op->getUsers(),
                      [&](Operation *user) {
                        if (isa<arith::AndIOp>(user))
                          return onlyFeedsBounds(user);
                        return isa<scf::IfOp>(user);
                      }) &&
         llvm::none_of(guards, [&](const auto &guard) {
           return llvm::is_contained(guard.second.conditions, op->getResult(0));
         });
}

const Nest::Access *Nest::getAccess(Operation *op) const {
  const Access *found = llvm::find_if(
      accesses, [&](const Access &access) { return access.op == op; });
  return found == accesses.end() ? nullptr : found;
}

Index Nest::getRowMajorAddress(const Access &access) const {
  return linearize(access.position, vox::getExtents(indices, access.source));
}

SmallVector<Nest::Variable, 0> Nest::getVariables(const Access &access) const {
  SmallVector<Variable, 0> variables = dims;
  llvm::append_range(variables, access.loops);
  return variables;
}

const Nest::Variable *Nest::findInnermostDim() const {
  for (const Variable &dim : llvm::reverse(dims))
    if (dim.index.getAtom())
      return &dim;
  return nullptr;
}

SmallVector<Nest::Window> Nest::getWindows(const Access &access) const {
  SmallVector<Window> windows;
  for (const Variable &tap : access.loops)
    for (const Index &index : access.position) {
      int64_t dilation = tap.getCoefficientIn(index);
      for (auto [dim, variable] : llvm::enumerate(dims))
        if (int64_t stride = variable.getCoefficientIn(index);
            stride != 0 && dilation != 0)
          windows.push_back(
              {static_cast<unsigned>(dim), &tap, stride, dilation});
    }
  return windows;
}

std::optional<Nest::Window> Nest::findSlidingWindow() const {
  for (const Access &access : accesses)
    for (const Window &window : getWindows(access))
      if (!hasLongLoop() &&
          std::abs(window.stride) == std::abs(window.dilation))
        return window;
  return std::nullopt;
}

Nest::Dependencies Nest::getDependencies(const Index &index) const {
  Dependencies all;
  indices.anyAtom(index, [&](Atom atom) {
    if (Value symbol = indices.getValue(atom))
      llvm::set_union(all, dependencies.lookup(symbol));
    else
      all.insert(atom);
    return false;
  });
  return all;
}

Nest::Dependencies Nest::getDependencies(Value value) const {
  auto found = parsed.find(value);
  return found == parsed.end() ? dependencies.lookup(value)
                               : getDependencies(found->second);
}

bool Nest::propagateDependencies() {
  bool changed = false;
  getBody().walk([&](Operation *nested) {
    if (isPolynomial(nested))
      return;
    SmallVector<Value> inputs(nested->getOperands());
    SmallVector<Value> outputs(nested->getResults());
    for (Region &region : nested->getRegions())
      if (!region.empty())
        llvm::append_range(inputs, region.front().back().getOperands());
    Dependencies all;
    for (Value input : inputs)
      llvm::set_union(all, getDependencies(input));
    if (auto loop = dyn_cast<scf::ForOp>(nested)) {
      llvm::append_range(outputs, loop.getRegionIterArgs());
      llvm::set_union(all, getDependencies(loop.getInductionVar()));
    }
    for (Value output : outputs)
      changed |= llvm::set_union(dependencies[output], all);
  });
  return changed;
}

std::optional<std::pair<SmallVector<int64_t>, Index>>
Nest::decompose(const Index &index, ArrayRef<Variable> variables) const {
  SmallVector<int64_t> coefficients;
  Index rest = index;
  for (const Variable &variable : variables) {
    coefficients.push_back(variable.getCoefficientIn(index));
    rest = rest - variable.index * coefficients.back();
  }
  if (indices.anyAtom(rest, [&](Atom atom) {
        Value symbol = indices.getValue(atom);
        return !symbol || isInside(symbol);
      }))
    return std::nullopt;
  return std::pair(coefficients, rest);
}

Index vox::atZero(IndexContext &indices, const Index &index,
                  ArrayRef<Nest::Variable> variables) {
  IndexContext::Substitution zeros;
  for (const Nest::Variable &variable : variables)
    variable.bind(0, zeros);
  return indices.substitute(index, zeros);
}

Index vox::getSlope(IndexContext &indices, const Index &index,
                    const Nest::Variable &variable) {
  std::optional<Atom> atom = variable.index.getAtom();
  return atom ? indices.substitute(index, {{*atom, variable.index + 1}}) - index
              : 0;
}
