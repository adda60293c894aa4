//===- Vjps.cpp - The functions that give gradients -----------------------===//

#include "Differentiation/Vjps.h"
#include "Dialect/Runtime/Runtime.h"
#include "Differentiation/Passes.h"
#include "Differentiation/Reverse.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;
using namespace mlir::vox;

void Vjps::refuse(Operation *op, const Twine &reason) {
  if (!std::exchange(hasFailed, true))
    op->emitOpError("has no gradient")
        << (reason.isTriviallyEmpty() ? "" : " ") << reason;
}

func::FuncOp Vjps::declare(const Request &request) {
  func::FuncOp function = request.function;
  func::FuncOp &vjp = declared[{function, request.arguments, request.results,
                                request.returnsResults}];
  if (vjp)
    return vjp;
  SmallVector<Type> inputs(function.getArgumentTypes()), outputs;
  for (unsigned result : request.results)
    inputs.push_back(function.getResultTypes()[result]);
  if (request.returnsResults)
    llvm::append_range(outputs, function.getResultTypes());
  for (unsigned argument : request.arguments)
    outputs.push_back(inputs[argument]);

  vjp = func::FuncOp::create(
      function.getLoc(), (function.getName() + kVjpSuffix).str(),
      FunctionType::get(function.getContext(), inputs, outputs));
  vjp.setPrivate();
  for (unsigned i : llvm::seq(function.getNumArguments()))
    vjp.setArgAttrs(i, function.getArgAttrDict(i));
  symbols.insert(vjp, std::next(function->getIterator()));
  pending.emplace_back(vjp, request);
  return vjp;
}

static void requireShapeOf(OpBuilder &builder, Value result, Value cotangent,
                           unsigned number) {
  if (!isa<TensorType>(result.getType()))
    return;
  SizeBuilder sb(builder, cotangent.getLoc(), "", rt::CheckOp::insert);
  // The types are equal, so only a run-time check can fail.
  Shape expected = sb.getShape(result);
  (void)sb.requireSameSizes("the cotangent of result " + Twine(number),
                            expected, sb.getShape(cotangent));
}

/// Rules copy whole bodies and take all operands, and need few of them. This
/// erases the rest from `first` to `last`, and leaves the copy of the function.
static void eraseUnused(Operation *first, Operation *last) {
  IRRewriter rewriter(first->getContext());
  auto erase = [&](Operation *op) {
    auto generic = dyn_cast<linalg::GenericOp>(op);
    if (isOpTriviallyDead(op))
      return op->erase();
    rewriter.setInsertionPoint(op);
    if (generic)
      (void)linalg::deduplicateOperandsAndRemoveDeadResults(
          rewriter, generic, /*removeOutputs=*/false);
  };
  for (Operation *op = last, *end = first->getPrevNode(); op != end;)
    std::exchange(op, op->getPrevNode())
        ->walk<WalkOrder::PostOrder, ReverseIterator>(erase);
}

void Vjps::define(func::FuncOp vjp, const Request &request) {
  func::FuncOp function = request.function;
  Block &body = function.front();
  if (!isa<func::ReturnOp>(body.back()))
    return refuse(&body.back(), "between blocks; use scf.if");
  for (Type type : vjp.getArgumentTypes())
    if (isa<UnrankedTensorType>(type) && hasGradient(type))
      return refuse(function, kNeedsRanks);

  Block *entry = vjp.addEntryBlock();
  for (auto [copy, argument] :
       llvm::zip(entry->getArguments(), body.getArguments()))
    copy.setLoc(argument.getLoc());
  ValueRange arguments =
      entry->getArguments().take_front(body.getNumArguments());
  auto builder = OpBuilder::atBlockEnd(entry);
  Reverse reverse(*this, builder, function.getLoc());
  for (unsigned argument : request.arguments)
    reverse.activate(arguments[argument]);
  SmallVector<Value> results;
  Reverse::Tape tape =
      reverse.record([&] { results = reverse.b.inlineBody(body, arguments); });

  for (auto [number, cotangent] :
       llvm::zip_equal(request.results,
                       entry->getArguments().drop_front(arguments.size()))) {
    requireShapeOf(builder, results[number], cotangent, number);
    reverse.add(results[number], cotangent);
  }
  reverse.pullBack(tape);
  if (!request.returnsResults)
    results.clear();
  for (unsigned argument : request.arguments)
    results.push_back(reverse.getCotangentOrZeros(arguments[argument]));
  auto last = func::ReturnOp::create(builder, body.back().getLoc(), results);
  eraseUnused(tape.empty() ? &entry->front() : tape.back()->getNextNode(),
              last);
}

LogicalResult Vjps::finish() {
  while (!pending.empty() && !hasFailed) {
    auto [vjp, request] = pending.pop_back_val();
    define(vjp, request);
  }
  return failure(hasFailed);
}
