//===- Entries.cpp - The functions behind the C ABI -----------------------===//

#include "Codegen/Passes.h"
#include "Dialect/Runtime/Runtime.h"
#include "Utils/TensorBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::vox {
#define GEN_PASS_DEF_PASSDESTINATIONSPASS
#define GEN_PASS_DEF_PROTECTARGUMENTSPASS
#define GEN_PASS_DEF_PRUNESHAPEFUNCTIONSPASS
#define GEN_PASS_DEF_SPLITENTRIESPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

static void updateType(func::FuncOp function) {
  function.removeResAttrsAttr();
  TypeRange results;
  for (func::ReturnOp op : function.getOps<func::ReturnOp>())
    results = op.getOperandTypes();
  function.setFunctionType(FunctionType::get(
      function.getContext(), function.front().getArgumentTypes(), results));
}

static void boxScalars(func::FuncOp function) {
  auto builder = OpBuilder::atBlockBegin(&function.front());
  for (BlockArgument argument : function.getArguments()) {
    Type type = argument.getType();
    if (isa<TensorType>(type))
      continue;
    argument.setType(RankedTensorType::get({}, type));
    auto scalar = tensor::ExtractOp::create(builder, argument.getLoc(), type,
                                            argument, ValueRange());
    argument.replaceAllUsesExcept(scalar, scalar);
  }
  for (func::ReturnOp op : function.getOps<func::ReturnOp>()) {
    builder.setInsertionPoint(op);
    for (OpOperand &result : op->getOpOperands())
      if (Type type = result.get().getType(); !isa<TensorType>(type))
        result.set(tensor::FromElementsOp::create(
            builder, op.getLoc(), RankedTensorType::get({}, type),
            result.get()));
  }
  updateType(function);
}

/// Any byte but 0 is true, where an i1 would be the lowest bit.
static void readTruthsAsBytes(func::FuncOp function) {
  for (BlockArgument argument : function.getArguments()) {
    auto builder = OpBuilder::atBlockBegin(&function.front());
    auto type = dyn_cast<RankedTensorType>(argument.getType());
    if (!type || !type.getElementType().isInteger(1))
      continue;
    SmallVector<OpOperand *> uses(llvm::make_pointer_range(argument.getUses()));
    argument.setType(type.clone(builder.getI8Type()));
    TensorBuilder b(builder, argument.getLoc());
    auto isTrue = [&](Value byte) -> Value {
      return b.create<arith::CmpIOp>(arith::CmpIPredicate::ne, byte,
                                     b.zero(byte.getType()));
    };
    Value truths = b.map(argument, type.getElementType(), isTrue);
    for (OpOperand *use : uses)
      use->set(truths);
    // Reading one element still needs no other.
    for (OpOperand *use : uses)
      if (auto read = dyn_cast<tensor::ExtractOp>(use->getOwner())) {
        builder.setInsertionPoint(read);
        Value byte = b.create<tensor::ExtractOp>(argument, read.getIndices());
        b.replace(read, isTrue(byte));
      }
  }
  updateType(function);
}

static void returnShapes(func::FuncOp function) {
  for (func::ReturnOp op : function.getOps<func::ReturnOp>()) {
    OpBuilder builder(op);
    TensorBuilder b(builder, op.getLoc());
    SmallVector<Value> sizes;
    for (Value result : op.getOperands())
      llvm::append_range(sizes, b.getValues(b.getShape(result)));
    auto type = RankedTensorType::get(static_cast<int64_t>(sizes.size()),
                                      builder.getIndexType());
    op->setOperands(b.create<tensor::FromElementsOp>(type, sizes).getResult());
  }
  updateType(function);
}

namespace {
/// What an op, with the ops in it, takes from the rest of its function.
struct Sources {
  explicit Sources(Operation *op) {
    op->walk([&](Operation *user) {
      for (Value operand : user->getOperands()) {
        if (operand.getParentBlock() != op->getBlock())
          continue;
        if (Operation *source = operand.getDefiningOp())
          ops.push_back(source);
        else if (!isa<tensor::DimOp>(user) &&
                 !(isa<tensor::ExtractOp>(user) && user == op))
          arguments.push_back(operand);
      }
    });
  }

  SmallVector<Operation *> ops;
  /// Those of which it reads more than sizes or one element.
  SmallVector<Value> arguments;
};
} // namespace

/// Erases all that reads data which the results don't need. A check of the data
/// that they do need stays, since it may guard an access.
static void pruneChecks(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return;
  DenseSet<Value> atHand;
  for (BlockArgument argument : function.getArguments())
    if (function.getArgAttr(argument.getArgNumber(), kHostAttr))
      atHand.insert(argument);
  llvm::SetVector<Operation *> needed;
  needed.insert(function.front().getTerminator());
  for (size_t i = 0; i < needed.size(); ++i) {
    Sources sources(needed[i]);
    needed.insert_range(sources.ops);
    atHand.insert_range(sources.arguments);
  }

  llvm::SetVector<Operation *> costly;
  for (Operation &op : function.front()) {
    Sources sources(&op);
    if (llvm::any_of(
            sources.ops,
            [&](Operation *source) { return costly.contains(source); }) ||
        llvm::any_of(sources.arguments,
                     [&](Value data) { return !atHand.contains(data); }))
      costly.insert(&op);
  }
  for (Operation *op : llvm::reverse(costly))
    op->erase();
}

/// Returns the allocation that `result` is all of, if `entry` always makes it.
static memref::AllocOp findAllocation(Value result, func::FuncOp entry) {
  while (isa_and_present<memref::CastOp, memref::CollapseShapeOp,
                         memref::ExpandShapeOp>(result.getDefiningOp()))
    result = result.getDefiningOp()->getOperand(0);
  auto alloc = result.getDefiningOp<memref::AllocOp>();
  return alloc && alloc->getParentOp() == entry && entry.getBody().hasOneBlock()
             ? alloc
             : nullptr;
}

static void writeInto(OpOperand &result, Value destination,
                      func::FuncOp entry) {
  memref::AllocOp alloc = findAllocation(result.get(), entry);
  OpBuilder builder(alloc ? alloc : result.getOwner());
  if (!alloc) {
    memref::CopyOp::create(builder, result.getOwner()->getLoc(), result.get(),
                           destination);
    return;
  }
  SizeBuilder sizes(builder, alloc.getLoc());
  Shape shape = sizes.get(alloc.getMixedSizes()), strides(shape.size(), 1);
  for (size_t i = shape.size(); i-- > 1;)
    strides[i - 1] = strides[i] * shape[i];
  alloc.replaceAllUsesWith(memref::ReinterpretCastOp::create(
                               builder, alloc.getLoc(), alloc.getType(),
                               destination, builder.getIndexAttr(0),
                               alloc.getMixedSizes(), sizes.getMixed(strides))
                               .getResult());
  alloc.erase();
}

namespace {

struct SplitEntries final : vox::impl::SplitEntriesPassBase<SplitEntries> {
  void runOnOperation() override {
    auto functions = llvm::to_vector(getOperation().getOps<func::FuncOp>());
    for (func::FuncOp function : functions) {
      if (!function.isPublic())
        continue;
      OpBuilder builder(function);
      for (StringRef suffix : {kRunSuffix, kShapesSuffix}) {
        auto entry = cast<func::FuncOp>(builder.clone(*function));
        entry.setName((function.getName() + suffix).str());
        entry->setAttr(kEntryAttr, builder.getUnitAttr());
        boxScalars(entry);
        readTruthsAsBytes(entry);
        if (suffix == kShapesSuffix)
          returnShapes(entry);
      }
      // It may still call itself.
      function.setPrivate();
      for (unsigned i : llvm::seq(function.getNumArguments()))
        function.removeArgAttr(i, kHostAttr);
    }
    // No function of the program is to be taken for one of the C library's.
    SymbolTable symbols(getOperation());
    for (func::FuncOp function : functions)
      if (failed(
              symbols.rename(function, (function.getName() + ".body").str())))
        return signalPassFailure();
  }
};

struct PruneShapeFunctions final
    : vox::impl::PruneShapeFunctionsPassBase<PruneShapeFunctions> {
  void runOnOperation() override {
    for (func::FuncOp function : getOperation().getOps<func::FuncOp>()) {
      if (function->hasAttr(kEntryAttr) &&
          function.getName().ends_with(kShapesSuffix))
        pruneChecks(function);
    }
  }
};

struct ProtectArguments final
    : vox::impl::ProtectArgumentsPassBase<ProtectArguments> {
  void runOnOperation() override {
    StringRef writable = bufferization::BufferizationDialect::kWritableAttrName;
    for (func::FuncOp function : getOperation().getOps<func::FuncOp>())
      for (BlockArgument argument : function.getArguments())
        if (isa<TensorType>(argument.getType()) &&
            (function->hasAttr(kEntryAttr) ||
             !function.getArgAttr(argument.getArgNumber(), writable)))
          function.setArgAttr(argument.getArgNumber(), writable,
                              BoolAttr::get(&getContext(), false));
  }
};

struct PassDestinations final
    : vox::impl::PassDestinationsPassBase<PassDestinations> {
  void runOnOperation() override {
    for (func::FuncOp entry : getOperation().getOps<func::FuncOp>()) {
      if (!entry->hasAttr(kEntryAttr))
        continue;

      auto isRead =
          llvm::map_to_vector(entry.getArguments(), [](Value argument) {
            return !llvm::all_of(argument.getUsers(),
                                 llvm::IsaPred<memref::DimOp>);
          });
      entry->setAttr(kEntryAttr,
                     DenseBoolArrayAttr::get(&getContext(), isRead));
      SmallVector<Value> destinations;
      for (Type type : entry.getResultTypes()) {
        (void)entry.insertArgument(entry.getNumArguments(), type, nullptr,
                                   entry.getLoc());
        destinations.push_back(entry.getArguments().back());
      }
      for (func::ReturnOp op : entry.getOps<func::ReturnOp>()) {
        for (auto [result, destination] :
             llvm::zip_equal(op->getOpOperands(), destinations))
          writeInto(result, destination, entry);
        op->setOperands({});
      }
      updateType(entry);
    }
  }
};

} // namespace
