//===- Entries.cpp - The functions behind the C ABI -----------------------===//
//
// A caller of the C ABI allocates the results, so it has to learn their shapes
// first. Each public function is cloned twice: `@f.run` computes the results,
// and `@f.shapes` returns only their sizes. Dead-code elimination then strips
// the second down to what those sizes depend on.
//
//===----------------------------------------------------------------------===//

#include "Codegen/ABI/Entries.h"
#include "Codegen/Passes.h"
#include "Utils/TensorBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::vox {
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

void vox::boxScalars(func::FuncOp function) {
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
} // namespace
