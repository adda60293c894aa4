//===- Guards.cpp - The branches of a stage, on vectors -------------------===//
//
// The bounds of a pad are solved for the run. For `x[w + k - 1]` with three
// taps and a width of W, the bounds `w + k - 1 >= 0` and `W - w - k >= 0` hold
// for all `k` if `1 <= w < W - 1`. That is the interior, where the guard is
// dropped.
//
// At a border, lanes may disagree. Then both branches are computed, each under
// a mask that keeps its loads in bounds, and each lane selects its own.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Emit/BodyEmitter.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::vox;

/// Masks are computed in 32 bits, where twice this still fits.
static constexpr int64_t kMaxOffset = int64_t{1} << 28;

bool BodyEmitter::isReachable(Operation *op) const {
  for (; op != nest.op; op = op->getParentOp()) {
    auto assumption = assumed.find(op->getParentOp());
    if (assumption == assumed.end())
      continue;
    bool isInFirstBranch = op->getParentRegion()->getRegionNumber() == 0;
    bool isSettled = nest.guards[assumption->first].conditions.empty() &&
                     llvm::all_equal(run->bounds.lookup(assumption->first));
    if (assumption->second ? !isInFirstBranch && isSettled : isInFirstBranch)
      return false;
  }
  return true;
}

BodyEmitter::Interior BodyEmitter::findInterior(Operation *guard) {
  assert(!run->dims.empty() && "a single element has no interior");
  unsigned dim = run->dims.front();
  const Index &position = nest.dims[dim].index, &size = stage.box.size[dim];
  Index begin = 0, end = size, origin = 0;
  Indices uniform;
  for (const auto &[op, kinds] : run->bounds) {
    if ((guard && op != guard) || !isReachable(op) ||
        !assumed.lookup_or(op, true))
      continue;
    for (auto [bound, kind] : llvm::zip_equal(nest.guards[op].bounds, kinds)) {
      if (kind == BoundKind::Unknown ||
          (kind == BoundKind::Varying && assumed.contains(op)))
        continue;
      int64_t slope = bound.getCoefficient(*position.getAtom());
      Index first =
          computeEarly(*minimizeOverLoops(nest, bound) - position * slope) +
          stage.box.low[dim] * slope;
      if (slope == 0)
        uniform.push_back(first);
      else if (slope > 0)
        begin = ib.max(begin, ib.indices.ceilDiv(first * -1, slope));
      else
        end = ib.min(end, ib.indices.floorDiv(first, -slope) + 1);
      origin = slope == 1 ? first : origin;
    }
  }
  begin = ib.min(begin, size);
  return {begin, ib.max(end, begin), origin, uniform};
}

Value BodyEmitter::broadcastAsI32(const Index &index) {
  return ib.broadcast(
      ib.createOrFold<arith::IndexCastOp>(ib.getI32Type(), ib.emit(index)),
      lanes);
}

Value BodyEmitter::getLaneNumbers() {
  return arith::ConstantOp::create(
      ib, ib.getI32VectorAttr(llvm::to_vector(llvm::seq<int32_t>(lanes))));
}

/// A guard may test an inner dimension of the run, such as the channel. This
/// finds each lane's place within that, as `(start + lane) % period`.
void BodyEmitter::computePhases() {
  Index period = 1;
  for (unsigned dim : llvm::reverse(ArrayRef(run->dims).drop_front())) {
    period = period * stage.box.size[dim];
    if (ib.indices.getInterval(period).high > kMaxOffset)
      return;
    // `lane % period` is the same for each vector, and `start % period` is a
    // scalar. Their sum is under twice the period, so a subtraction reduces it.
    Value divisor = broadcastAsI32(period);
    Value phase = ib.createOrFold<arith::RemUIOp>(getLaneNumbers(), divisor);
    phase = arith::AddIOp::create(
        ib, phase,
        broadcastAsI32(ib.indices.mod(ib.materialize(start, {0}), period)));
    phases[dim] = arith::MinUIOp::create(
        ib, phase, arith::SubIOp::create(ib, phase, divisor));
  }
}

/// Whether `base + offsets[i]` is zero or more.
Value BodyEmitter::testLanes(const Index &base, Value offsets) {
  // Taps differ in the constant alone, and share the rest.
  int64_t constant = base.getConstantTerm();
  if (constant <= -kMaxOffset || constant >= kMaxOffset)
    constant = 0;
  Value sum = ib.createOrFold<arith::AddIOp>(
      broadcastAsI32(
          ib.clamp(base - constant, -4 * kMaxOffset, 4 * kMaxOffset)),
      offsets);
  return ib.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::sge, sum,
                                        broadcastAsI32(-constant));
}

Value BodyEmitter::testLanes(const Index &base, ArrayRef<int64_t> offsets) {
  auto [least, most] = std::minmax_element(offsets.begin(), offsets.end());
  if (*least == *most || ib.indices.isNonNegative(base + *least))
    return ib.areNonNegative(base + *least);
  if (ib.indices.getInterval(base + *most).high < 0)
    return ib.areNonNegative(base + *most);
  return testLanes(
      base, arith::ConstantOp::create(
                ib, ib.getI32VectorAttr(llvm::to_vector_of<int32_t>(offsets))));
}

/// Whether `bound` holds: for each lane, or for all alike.
Value BodyEmitter::testBound(const Index &bound) {
  Index value = getIndex(bound);
  std::optional<SmallVector<int64_t>> offsets = getLaneOffsets(value);
  if (offsets && llvm::all_of(*offsets, [](int64_t offset) {
        return -kMaxOffset < offset && offset < kMaxOffset;
      }))
    return testLanes(atLane(value, 0), *offsets);

  // With C channels, `w >= 3` is `w * C + c >= 3 * C`, which needs no division.
  Index inner = 1;
  for (unsigned dim : llvm::reverse(run->dims)) {
    const Index &position = nest.dims[dim].index, &size = stage.box.size[dim];
    int64_t slope = bound.getCoefficient(*position.getAtom());
    Index rest = bound - position * slope;
    bool isOutermost = dim == run->dims.front();
    if (slope == 0 || run->varies(nest.getDependencies(rest)) ||
        !(isOutermost || phases.contains(dim))) {
      inner = inner * size;
      continue;
    }
    Index first = getIndex(rest) + stage.box.low[dim] * slope;
    Index edge = slope > 0 ? ib.indices.ceilDiv(first * -1, slope)
                           : ib.indices.floorDiv(first, -slope) + 1;
    edge = ib.clamp(edge, 0, size) * inner;
    Value isPast;
    if (isShortRun && lanes > 1) {
      Value places = isOutermost
                         ? arith::AddIOp::create(ib, broadcastAsI32(start),
                                                 getLaneNumbers())
                         : phases[dim];
      isPast = arith::CmpIOp::create(ib, arith::CmpIPredicate::sge, places,
                                     broadcastAsI32(edge));
    } else {
      isPast = isOutermost
                   ? testLanes(start - edge, llvm::to_vector(llvm::seq(lanes)))
                   : testLanes(edge * -1, phases[dim]);
    }
    return slope > 0 ? isPast : ib.emitNot(isPast);
  }
  Value all = emitIndex(value);
  return arith::CmpIOp::create(ib, arith::CmpIPredicate::sge, all,
                               ib.broadcast(ib.emit(0), getLanes(all)));
}

/// Emits a branch that only the lanes of `condition` take.
SmallVector<Value> BodyEmitter::emitMasked(Block &block, Value condition) {
  llvm::SaveAndRestore inside(mask, ib.emitAnd(mask, condition));
  auto getZeros = [&] {
    return llvm::map_to_vector(
        block.getParentOp()->getResultTypes(), [&](Type type) {
          return ib.broadcast(
              arith::ConstantOp::create(ib, ib.getZeroAttr(type)), lanes);
        });
  };
  if (matchPattern(mask, m_Zero()))
    return getZeros();

  // A scalar op in the branch has no mask. If it could fault or take long, the
  // branch has to be skipped when no lane takes it.
  WalkResult walk = block.walk([&](Operation *op) {
    bool isSafe = nest.isPolynomial(op) || run->varies(nest, op) ||
                  (!nest.getAccess(op) && isSpeculatable(op));
    if (auto loop = dyn_cast<scf::ForOp>(op))
      isSafe &= nest.isShort(loop);
    return isSafe ? WalkResult::advance() : WalkResult::interrupt();
  });
  if (!walk.wasInterrupted() || matchPattern(mask, m_Constant()))
    return emitBlock(block);
  return ib.emitIfElse(
      vector::ReductionOp::create(ib, vector::CombiningKind::OR, mask),
      [&] { return emitBlock(block); }, getZeros);
}

SmallVector<Value> BodyEmitter::emitGuard(scf::IfOp op) {
  if (op.getNumResults() == 0)
    return {};
  auto emitFirst = [&] { return emitBlock(*op.thenBlock()); };
  auto emitSecond = [&] { return emitBlock(*op.elseBlock()); };
  if (!assumed.lookup_or(op, true))
    return emitSecond();

  const Nest::Guard &guard = nest.guards[op];
  SmallVector<BoundKind> kinds = run->bounds.lookup(op);
  kinds.resize(guard.bounds.size(), BoundKind::Unknown);
  SmallVector<Value> tests;
  for (auto [bound, kind] : llvm::zip_equal(guard.bounds, kinds)) {
    bool holds =
        kind == BoundKind::Varying
            ? knownBounds != KnownBounds::None || assumed.contains(op)
            : kind == BoundKind::Uniform && knownBounds == KnownBounds::All;
    if (!holds)
      tests.push_back(testBound(bound));
  }
  for (Value condition : guard.conditions)
    tests.push_back(getValue(condition));
  if (tests.empty())
    return emitFirst();

  llvm::SaveAndRestore inside(unrolled, {});
  // Tests that all lanes share become a branch, and the others a mask.
  Value ofAll = arith::ConstantIntOp::create(ib, 1, 1), ofEach;
  for (Value test : tests) {
    Value &conjunction = getLanes(test) > 1 ? ofEach : ofAll;
    conjunction = ib.emitAnd(conjunction, test);
  }
  auto emitLaneByLane = [&] {
    if (!ofEach || matchPattern(ofEach, m_One()))
      return emitFirst();
    if (matchPattern(ofEach, m_Zero()))
      return emitSecond();
    SmallVector<Value> results = emitMasked(*op.thenBlock(), ofEach);
    for (auto [result, other] : llvm::zip_equal(
             results, emitMasked(*op.elseBlock(), ib.emitNot(ofEach))))
      result = arith::SelectOp::create(ib, ofEach, result, other);
    return results;
  };
  // Branching on `ofAll` would emit the second branch twice. In nested guards,
  // that doubles the code at each level, so it goes into the mask instead.
  if (ofEach && !op.elseBlock()->without_terminator().empty()) {
    ofEach = ib.emitAnd(ib.broadcast(ofAll, lanes), ofEach);
    return emitLaneByLane();
  }
  return ib.emitIfElse(ofAll, emitLaneByLane, emitSecond);
}
