//===- Guards.cpp - The branches of a stage, on vectors -------------------===//
//
// The bounds of a pad are solved for the run, so that its interior has no
// branch. At a border, lanes may disagree. Then both branches are computed,
// each under a mask that keeps its loads in bounds, and each lane selects its
// own.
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
  unsigned dim = run->dims.front();
  const Index &position = nest.dims[dim].index, &size = job.box.size[dim];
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
      int64_t step = bound.getCoefficient(*position.getAtom());
      Index first =
          computeEarly(*minimizeOverLoops(nest, bound) - position * step) +
          job.box.low[dim] * step;
      if (step == 0)
        uniform.push_back(first);
      else if (step > 0)
        begin = b.max(begin, b.indices.ceilDiv(first * -1, step));
      else
        end = b.min(end, b.indices.floorDiv(first, -step) + 1);
      origin = step == 1 ? first : origin;
    }
  }
  begin = b.min(begin, size);
  return {begin, b.max(end, begin), origin, uniform};
}

Value BodyEmitter::widenToI32(const Index &index) {
  return b.widen(
      b.createOrFold<arith::IndexCastOp>(b.getI32Type(), b.emit(index)), lanes);
}

Value BodyEmitter::getLaneNumbers() {
  return arith::ConstantOp::create(
      b, b.getI32VectorAttr(llvm::to_vector(llvm::seq<int32_t>(lanes))));
}

void BodyEmitter::computePhases() {
  Index period = 1;
  for (unsigned dim : llvm::reverse(ArrayRef(run->dims).drop_front())) {
    period = period * job.box.size[dim];
    if (b.indices.getInterval(period).high > kMaxOffset)
      return;
    // This takes one division for each vector, and none for each lane.
    Value divisor = widenToI32(period);
    Value phase = b.createOrFold<arith::RemUIOp>(getLaneNumbers(), divisor);
    phase = arith::AddIOp::create(
        b, phase, widenToI32(b.indices.mod(b.pin(start, {0}), period)));
    phases[dim] = arith::MinUIOp::create(
        b, phase, arith::SubIOp::create(b, phase, divisor));
  }
}

/// Whether `base + offsets[i]` is zero or more.
Value BodyEmitter::testLanes(const Index &base, Value offsets) {
  // Taps differ in the constant alone, and share the rest.
  int64_t constant = base.getConstantTerm();
  if (constant <= -kMaxOffset || constant >= kMaxOffset)
    constant = 0;
  Value sum = b.createOrFold<arith::AddIOp>(
      widenToI32(b.clamp(base - constant, -4 * kMaxOffset, 4 * kMaxOffset)),
      offsets);
  return b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::sge, sum,
                                       widenToI32(-constant));
}

Value BodyEmitter::testLanes(const Index &base, ArrayRef<int64_t> offsets) {
  auto [least, most] = std::minmax_element(offsets.begin(), offsets.end());
  if (*least == *most || b.indices.isNonNegative(base + *least))
    return b.areNonNegative(base + *least);
  if (b.indices.getInterval(base + *most).high < 0)
    return b.areNonNegative(base + *most);
  return testLanes(
      base, arith::ConstantOp::create(
                b, b.getI32VectorAttr(llvm::to_vector_of<int32_t>(offsets))));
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
    const Index &position = nest.dims[dim].index, &size = job.box.size[dim];
    int64_t step = bound.getCoefficient(*position.getAtom());
    Index rest = bound - position * step;
    bool isOutermost = dim == run->dims.front();
    if (step == 0 || run->varies(nest.getDependencies(rest)) ||
        !(isOutermost || phases.contains(dim))) {
      inner = inner * size;
      continue;
    }
    Index first = getIndex(rest) + job.box.low[dim] * step;
    Index edge = step > 0 ? b.indices.ceilDiv(first * -1, step)
                          : b.indices.floorDiv(first, -step) + 1;
    edge = b.clamp(edge, 0, size) * inner;
    Value isPast;
    if (isShortRun && lanes > 1) {
      Value places = isOutermost ? arith::AddIOp::create(b, widenToI32(start),
                                                         getLaneNumbers())
                                 : phases[dim];
      isPast = arith::CmpIOp::create(b, arith::CmpIPredicate::sge, places,
                                     widenToI32(edge));
    } else {
      isPast = isOutermost
                   ? testLanes(start - edge, llvm::to_vector(llvm::seq(lanes)))
                   : testLanes(edge * -1, phases[dim]);
    }
    return step > 0 ? isPast : b.negate(isPast);
  }
  Value all = materialize(value);
  return arith::CmpIOp::create(b, arith::CmpIPredicate::sge, all,
                               b.widen(b.emit(0), getLanes(all)));
}

/// Emits a branch that only the lanes of `condition` take.
SmallVector<Value> BodyEmitter::emitMasked(Block &block, Value condition) {
  llvm::SaveAndRestore inside(mask, b.both(mask, condition));
  auto getZeros = [&] {
    return llvm::map_to_vector(
        block.getParentOp()->getResultTypes(), [&](Type type) {
          return b.widen(arith::ConstantOp::create(b, b.getZeroAttr(type)),
                         lanes);
        });
  };
  if (matchPattern(mask, m_Zero()))
    return getZeros();

  // What all lanes share isn't masked, so it has to wait for one that is on.
  WalkResult walk = block.walk([&](Operation *op) {
    bool isSafe = nest.isPolynomial(op) || run->varies(nest, op) ||
                  (!nest.getAccess(op) && isSpeculatable(op));
    if (auto loop = dyn_cast<scf::ForOp>(op))
      isSafe &= nest.isShort(loop);
    return isSafe ? WalkResult::advance() : WalkResult::interrupt();
  });
  if (!walk.wasInterrupted() || matchPattern(mask, m_Constant()))
    return emitBlock(block);
  return b.emitChoice(
      vector::ReductionOp::create(b, vector::CombiningKind::OR, mask),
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
    bool holds = kind == BoundKind::Varying
                     ? zone != Zone::Border || assumed.contains(op)
                     : kind == BoundKind::Uniform && zone == Zone::Clear;
    if (!holds)
      tests.push_back(testBound(bound));
  }
  for (Value condition : guard.conditions)
    tests.push_back(getValue(condition));
  if (tests.empty())
    return emitFirst();

  llvm::SaveAndRestore inside(unrolled, {});
  Value ofAll = arith::ConstantIntOp::create(b, 1, 1), ofEach;
  for (Value test : tests) {
    Value &conjunction = getLanes(test) > 1 ? ofEach : ofAll;
    conjunction = b.both(conjunction, test);
  }
  auto emitLaneByLane = [&] {
    if (!ofEach || matchPattern(ofEach, m_One()))
      return emitFirst();
    if (matchPattern(ofEach, m_Zero()))
      return emitSecond();
    SmallVector<Value> results = emitMasked(*op.thenBlock(), ofEach);
    for (auto [result, other] : llvm::zip_equal(
             results, emitMasked(*op.elseBlock(), b.negate(ofEach))))
      result = arith::SelectOp::create(b, ofEach, result, other);
    return results;
  };
  // A second copy of a long branch at each level would double the code.
  if (ofEach && !op.elseBlock()->without_terminator().empty()) {
    ofEach = b.both(b.widen(ofAll, lanes), ofEach);
    return emitLaneByLane();
  }
  return b.emitChoice(ofAll, emitLaneByLane, emitSecond);
}
