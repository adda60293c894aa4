//===- AffineRead.cpp - Where a linalg op reads a tensor ------------------===//

#include "Differentiation/AffineRead.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::vox;

AffineExpr vox::getCoefficient(AffineExpr expr, unsigned variable) {
  if (!expr.isFunctionOfDim(variable) || isa<AffineDimExpr>(expr))
    return getAffineConstantExpr(expr.isFunctionOfDim(variable),
                                 expr.getContext());
  auto binary = cast<AffineBinaryOpExpr>(expr);
  AffineExpr lhs = binary.getLHS(), rhs = binary.getRHS();
  AffineExpr ofLhs = getCoefficient(lhs, variable);
  AffineExpr ofRhs = getCoefficient(rhs, variable);
  if (!ofLhs || !ofRhs)
    return nullptr;
  if (expr.getKind() == AffineExprKind::Add)
    return ofLhs + ofRhs;
  if (expr.getKind() != AffineExprKind::Mul)
    return nullptr;
  if (rhs.isSymbolicOrConstant())
    return ofLhs * rhs;
  return lhs.isSymbolicOrConstant() ? ofRhs * lhs : nullptr;
}

namespace {
/// Builds an AffineRead from the index arithmetic in the body of an op.
class Parser {
public:
  Parser(TensorBuilder &b, linalg::LinalgOp op, Value source)
      : read{source}, b(b), op(op) {
    for (Size extent : b.getLoopSizes(op))
      read.point.push_back(addVariable(extent));
  }

  /// Returns null if `value` is no affine function of the variables.
  AffineExpr parse(Value value);
  /// Takes in the loops and branches around `nested`.
  LogicalResult enter(Operation *nested);
  /// Leaves the position with no division, if it can.
  std::optional<AffineRead> finish();

  AffineRead read;

private:
  AffineExpr addVariable(Size extent) {
    read.extents.push_back(extent);
    return b.builder.getAffineDimExpr(read.extents.size() - 1);
  }
  AffineExpr addSymbol(Size size) {
    if (std::optional<int64_t> constant = size.getConstant())
      return b.builder.getAffineConstantExpr(*constant);
    read.symbols.push_back(size);
    return b.builder.getAffineSymbolExpr(read.symbols.size() - 1);
  }
  Value hoist(Value value);
  AffineExpr parseOp(Operation *inner);
  LogicalResult split(AffineBinaryOpExpr division);

  TensorBuilder &b;
  linalg::LinalgOp op;
  DenseMap<Value, AffineExpr> parsed;
  DenseMap<Value, Value> hoisted;
};
} // namespace

/// Computes `value` outside the op, or returns null if that can't be done.
Value Parser::hoist(Value value) {
  if (!op->isAncestor(value.getParentBlock()->getParentOp()))
    return value;
  if (auto found = hoisted.find(value); found != hoisted.end())
    return found->second;
  Operation *inner = value.getDefiningOp();
  // A read may be safe only behind its guard.
  bool canHoist =
      inner && isPure(inner) && inner->getNumRegions() == 0 &&
      !isa<linalg::IndexOp>(inner) &&
      !(isa<tensor::ExtractOp>(inner) && inner->getNumOperands() > 1);
  IRMapping mapping;
  for (Value operand : canHoist ? inner->getOperands() : ValueRange()) {
    mapping.map(operand, hoist(operand));
    canHoist &= mapping.lookupOrNull(operand) != nullptr;
  }
  if (canHoist)
    b.builder.clone(*inner, mapping);
  return hoisted[value] = mapping.lookupOrNull(value);
}

/// Whether `expr` is a variable plus a constant that isn't negative.
static bool isNonNegative(AffineExpr expr) {
  auto sum = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!sum)
    return isa<AffineDimExpr>(expr);
  auto constant = dyn_cast<AffineConstantExpr>(sum.getRHS());
  return constant && constant.getValue() >= 0 && isNonNegative(sum.getLHS());
}

AffineExpr Parser::parseOp(Operation *inner) {
  auto x = llvm::map_to_vector(inner->getOperands(),
                               [&](Value operand) { return parse(operand); });
  if (llvm::is_contained(x, nullptr))
    return nullptr;
  auto canDivide = [&](bool roundsDown) {
    auto divisor = dyn_cast<AffineConstantExpr>(x[1]);
    return divisor && divisor.getValue() > 0 &&
           (roundsDown || isNonNegative(x[0]));
  };
  return TypeSwitch<Operation *, AffineExpr>(inner)
      .Case([&](linalg::IndexOp index) { return read.point[index.getDim()]; })
      .Case([&](arith::IndexCastOp) { return x[0]; })
      .Case([&](arith::AddIOp) { return x[0] + x[1]; })
      .Case([&](arith::SubIOp) { return x[0] - x[1]; })
      .Case([&](arith::MulIOp) {
        return x[0].isSymbolicOrConstant() || x[1].isSymbolicOrConstant()
                   ? x[0] * x[1]
                   : nullptr;
      })
      .Case<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp>([&](auto) {
        return canDivide(isa<arith::FloorDivSIOp>(inner)) ? x[0].floorDiv(x[1])
                                                          : nullptr;
      })
      .Case<arith::RemSIOp, arith::RemUIOp>(
          [&](auto) { return canDivide(false) ? x[0] % x[1] : nullptr; })
      .Case([&](affine::AffineApplyOp apply) {
        AffineMap map = apply.getMap();
        return map.getResult(0).replaceDimsAndSymbols(
            ArrayRef(x).take_front(map.getNumDims()),
            ArrayRef(x).drop_front(map.getNumDims()));
      })
      .Default(nullptr);
}

AffineExpr Parser::parse(Value value) {
  // A position that takes more ops than this is no simple one.
  constexpr size_t kMaxValues = 128;
  if (auto found = parsed.find(value); found != parsed.end())
    return found->second;
  // Narrower integers may wrap.
  if ((!value.getType().isIndex() && !value.getType().isInteger(64)) ||
      parsed.size() > kMaxValues)
    return nullptr;
  parsed[value] = nullptr;
  AffineExpr expr;
  if (Value outside = hoist(value))
    expr = addSymbol(b.toSize(outside));
  else if (Operation *inner = value.getDefiningOp())
    expr = parseOp(inner);
  return parsed[value] = expr;
}

LogicalResult Parser::enter(Operation *nested) {
  Operation *parent = nested->getParentOp();
  if (parent == op)
    return success();
  if (failed(enter(parent)))
    return failure();
  if (auto branch = dyn_cast<scf::IfOp>(parent)) {
    if (Value condition = hoist(branch.getCondition()))
      read.conditions.emplace_back(b.get(condition),
                                   nested->getBlock() == branch.thenBlock());
    return success();
  }
  auto loop = dyn_cast<scf::ForOp>(parent);
  if (!loop || !loop.getInductionVar().getType().isIndex() ||
      loop.getUnsignedCmp())
    return failure();
  Value begin = hoist(loop.getLowerBound()), end = hoist(loop.getUpperBound());
  int64_t step = getConstantIntValue(loop.getStep()).value_or(0);
  if (!begin || !end || step <= 0)
    return failure();
  Size first = b.get(begin);
  AffineExpr iteration = addVariable(ceilDiv(max(b.get(end) - first, 0), step));
  read.innerLoops.push_back(loop);
  read.point.push_back(parsed[loop.getInductionVar()] =
                           iteration * step + addSymbol(first));
  return success();
}

/// For `(i + 3) floordiv 2`, writes `i` as `2 * q + r - 1` with two variables.
/// The division is then `q + 1`, and its remainder `r`.
LogicalResult Parser::split(AffineBinaryOpExpr division) {
  AffineExpr dividend = division.getLHS();
  auto divisor = dyn_cast<AffineConstantExpr>(division.getRHS());
  auto variables = llvm::filter_to_vector(
      llvm::seq<unsigned>(read.extents.size()),
      [&](unsigned i) { return dividend.isFunctionOfDim(i); });
  if (!divisor || divisor.getValue() <= 0 || variables.size() != 1 ||
      division.getKind() == AffineExprKind::CeilDiv ||
      getCoefficient(dividend, variables.front()) !=
          b.builder.getAffineConstantExpr(1))
    return failure();
  int64_t period = divisor.getValue();
  Shape origin(read.extents.size(), 0);
  origin.append(read.symbols);
  Size offset = b.apply(AffineMap::get(read.extents.size(), read.symbols.size(),
                                       dividend),
                        origin)
                    .front();
  Size whole = floorDiv(offset, period), phase = offset - whole * period;

  AffineExpr quotient = b.builder.getAffineDimExpr(variables.front());
  AffineExpr remainder = addVariable(period);
  AffineExpr joined = quotient * period + remainder - addSymbol(phase);
  DenseMap<AffineExpr, AffineExpr> replacements{
      {quotient, joined},
      {getAffineBinaryOpExpr(AffineExprKind::FloorDiv, dividend, divisor),
       quotient + addSymbol(whole)},
      {getAffineBinaryOpExpr(AffineExprKind::Mod, dividend, divisor),
       remainder}};
  for (AffineExpr &expr : llvm::concat<AffineExpr>(read.position, read.point))
    expr = expr.replace(replacements);
  for (AffineExpr &expr : llvm::make_first_range(read.ranges))
    expr = expr.replace(replacements);

  Size &extent = read.extents[variables.front()];
  if (!phase.is(0) || !(extent % period).is(0))
    read.ranges.emplace_back(joined, extent);
  extent = ceilDiv(extent + phase, period);
  read.coversSource = false;
  return success();
}

std::optional<AffineRead> Parser::finish() {
  constexpr size_t kMaxVariables = 32;
  if (llvm::is_contained(read.position, nullptr))
    return std::nullopt;
  while (true) {
    // Inner expressions come first.
    AffineBinaryOpExpr division = nullptr;
    for (AffineExpr index : read.position)
      index.walk([&](AffineExpr expr) {
        if (!division && !expr.isSymbolicOrConstant() &&
            llvm::is_contained({AffineExprKind::CeilDiv,
                                AffineExprKind::FloorDiv, AffineExprKind::Mod},
                               expr.getKind()))
          division = cast<AffineBinaryOpExpr>(expr);
      });
    if (!division)
      break;
    if (read.extents.size() > kMaxVariables || failed(split(division)))
      return std::nullopt;
  }
  for (AffineExpr index : read.position)
    for (unsigned variable : llvm::seq<unsigned>(read.extents.size()))
      if (!getCoefficient(index, variable))
        return std::nullopt;
  return read;
}

std::optional<AffineRead> AffineRead::get(TensorBuilder &b, linalg::LinalgOp op,
                                          OpOperand &operand) {
  Parser parser(b, op, operand.get());
  llvm::append_range(parser.read.position,
                     op.getMatchingIndexingMap(&operand).getResults());
  parser.read.coversSource = true;
  return parser.finish();
}

std::optional<AffineRead> AffineRead::get(TensorBuilder &b, linalg::LinalgOp op,
                                          tensor::ExtractOp extract) {
  Parser parser(b, op, extract.getTensor());
  if (failed(parser.enter(extract)))
    return std::nullopt;
  for (Value index : extract.getIndices())
    parser.read.position.push_back(parser.parse(index));
  return parser.finish();
}
