//===- Reverse.cpp - The walk back over what was computed -----------------===//

#include "Differentiation/Reverse.h"
#include "Differentiation/Rules.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

#include "Differentiation/Interfaces.cpp.inc"

using namespace mlir;
using namespace mlir::vox;

static bool isInteger(Value value) {
  return getElementTypeOrSelf(value).isInteger();
}

static bool isComplex(Value value) {
  return isa<ComplexType>(getElementTypeOrSelf(value));
}

static bool isMemRef(Value value) {
  return isa<BaseMemRefType>(value.getType());
}

static bool isNumeric(Value value) {
  return hasGradient(value.getType()) || isComplex(value);
}

/// Whether `root`, an op in it or a function that it calls casts the bits of a
/// value that passes `filter`.
bool Reverse::castsBits(Operation *root,
                        function_ref<bool(Value)> filter) const {
  llvm::SetVector<Operation *> ops(llvm::from_range, ArrayRef(root));
  bool casts = false;
  for (size_t i = 0; i < ops.size(); ++i)
    ops[i]->walk([&](Operation *op) {
      if (auto call = dyn_cast<func::CallOp>(op))
        ops.insert(vjps.symbols.lookup(call.getCallee()));
      casts |= isa<arith::BitcastOp, tensor::BitcastOp, DecodeRawOp>(op) &&
               filter(op->getOperand(0));
    });
  return casts;
}

/// Upstream's helper can't take an op in a body that is still being built.
static llvm::SetVector<Value> getCaptures(Operation *op) {
  llvm::SetVector<Value> captures;
  for (Region &region : op->getRegions())
    region.walk([&](Operation *nested) {
      for (Value operand : nested->getOperands())
        if (Operation *owner = operand.getParentBlock()->getParentOp();
            !owner || !op->isAncestor(owner))
          captures.insert(operand);
    });
  return captures;
}

static llvm::SetVector<Value> getInputs(Operation *op) {
  llvm::SetVector<Value> inputs = getCaptures(op);
  inputs.insert_range(op->getOperands());
  return inputs;
}

bool Reverse::dependsOnActive(Operation *op,
                              function_ref<bool(Value)> filter) const {
  return llvm::any_of(getInputs(op), [&](Value value) {
    return isActive(value) && filter(value);
  });
}

SmallVector<Value> Reverse::getActiveCaptures(Operation *op) const {
  return llvm::filter_to_vector(getCaptures(op), [&](Value value) {
    return isActive(value) && hasGradient(value.getType());
  });
}

void Reverse::activate(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type || !llvm::is_contained(type.getShape(), 0))
    active.insert(value);
}

/// A result is active if an input is. Integers have no gradient, but one is
/// active if it holds the bits of an active float. Those could become a float
/// again, whose gradient must then be refused, and not be taken for zero.
void Reverse::findActiveResults(Operation *op) {
  // Once an active number is in memory, any memref may hold it.
  for (Value input : getInputs(op))
    if (isMemRef(input) && (isInMemory || dependsOnActive(op, isNumeric))) {
      isInMemory = true;
      activate(input);
    }
  bool hasBits = dependsOnActive(op, isInteger);
  bool hasNumbers = dependsOnActive(op, isNumeric);
  auto depends = [&](Value result) {
    if (isNumeric(result))
      return hasNumbers || (hasBits && castsBits(op, isInteger));
    return isInteger(result) && !getElementTypeOrSelf(result).isInteger(1) &&
           (hasBits || (hasNumbers && castsBits(op, isNumeric)));
  };
  for (Value result : llvm::make_filter_range(op->getResults(), depends))
    activate(result);
}

Reverse::Tape Reverse::record(function_ref<void()> build) {
  Block *block = b.builder.getInsertionBlock();
  assert(b.builder.getInsertionPoint() == block->end() && "expected to append");
  Operation *previous = block->empty() ? nullptr : &block->back();
  build();
  Tape tape(llvm::make_pointer_range(llvm::make_range(
      previous ? std::next(previous->getIterator()) : block->begin(),
      block->end())));
  for (Operation *op : tape)
    findActiveResults(op);
  return tape;
}

void Reverse::applyRule(Operation *op) {
  auto isUnranked = llvm::IsaPred<UnrankedTensorType>;
  if (dependsOnActive(op, isInteger) && castsBits(op, isInteger))
    return vjps.refuse(op, "through the bits of a float");
  if (dependsOnActive(op, isMemRef))
    return vjps.refuse(op, "through memory");
  if (dependsOnActive(op, isComplex))
    return vjps.refuse(op, "through complex numbers");
  if (!isa<tensor::CastOp>(op) &&
      (llvm::any_of(op->getOperandTypes(), isUnranked) ||
       llvm::any_of(op->getResultTypes(), isUnranked)))
    return vjps.refuse(op, kNeedsRanks);
  if (auto differentiable = dyn_cast<DifferentiableOpInterface>(op))
    return differentiable.pullBack(*this);
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return pullBackLinalg(*this, structured);
  for (auto rule : {pullBackElementwise, pullBackTensorOp, pullBackControl})
    if (succeeded(rule(*this, op)))
      return;
  vjps.refuse(op);
}

void Reverse::pullBack(const Tape &tape) {
  Location outer = b.loc;
  for (Operation *op : llvm::reverse(tape)) {
    if (llvm::all_of(op->getResults(),
                     [&](Value result) { return !getCotangent(result); }) ||
        !dependsOnActive(op, [](Value) { return true; }))
      continue;
    b.moveTo(op->getLoc(), "");
    applyRule(op);
  }
  b.moveTo(outer, "");
}

void Reverse::pullBackAs(Value result, function_ref<Value()> build) {
  Value same;
  Tape tape = record([&] { same = build(); });
  add(same, getCotangent(result));
  pullBack(tape);
}

void Reverse::pullBackCopy(Block &block, ValueRange arguments,
                           ArrayRef<Value> seeds) {
  SmallVector<Value> yielded;
  IRMapping mapping;
  Tape tape =
      record([&] { yielded = b.inlineBody(block, arguments, {}, mapping); });
  for (auto [variable, iteration] : llvm::to_vector(onlyIterations))
    onlyIterations[mapping.lookupOrDefault(variable)] = iteration;
  for (auto [value, seed] : llvm::zip_equal(yielded, seeds))
    if (seed)
      add(value, seed);
  pullBack(tape);
}

SmallVector<Value> Reverse::getCotangents(ValueRange values) const {
  return llvm::map_to_vector(values,
                             [&](Value value) { return getCotangent(value); });
}

Value Reverse::getZeros(Value like) {
  Value zero = b.zero(getElementTypeOrSelf(like));
  if (!isa<TensorType>(like.getType()))
    return zero;
  if (isa<RankedTensorType>(like.getType()))
    return b.cast(b.fill(b.getShape(like), zero), like.getType());
  vjps.refuse(b.builder.getBlock()->getParentOp(), kNeedsRanks);
  return like;
}

Value Reverse::getCotangentOrZeros(Value value) {
  Value cotangent = getCotangent(value);
  return cotangent ? cotangent : getZeros(value);
}

void Reverse::add(Value value, Value term) {
  if (!isActive(value) || !hasGradient(value.getType()))
    return;
  term = b.cast(term, value.getType());
  Value &sum = cotangents[value];
  sum = sum ? b.add(sum, term) : term;
}

void Reverse::setCotangents(ValueRange values, ArrayRef<Value> updated) {
  for (auto [value, cotangent] : llvm::zip_equal(values, updated))
    cotangents[value] = cotangent;
}

void Reverse::pullBackInto(Block &body, ValueRange values,
                           ArrayRef<Value> initial,
                           function_ref<void()> build) {
  OpBuilder::InsertionGuard guard(b.builder);
  b.builder.setInsertionPointToEnd(&body);
  DenseMap<Value, Value> outer;
  std::swap(outer, cotangents);
  setCotangents(values, initial);
  build();
  b.create<scf::YieldOp>(llvm::map_to_vector(
      values, [&](Value value) { return getCotangentOrZeros(value); }));
  std::swap(outer, cotangents);
}
