//===- LowerRuntime.cpp - Errors, memory and threads as calls -------------===//
//
// Code behind the C ABI must never abort its host, and has no exceptions. So
// each function gets one more parameter, the context of Runtime/Context.h, and
// errors travel through that:
//
//   vox_rt.check   if it fails: write the message into the context, and return
//   a call         afterward: return if the context holds an error
//   an allocation  the same; the context lists it, and frees it after an error
//
// Outlined functions neither fail nor allocate, so they need none of this.
// Without the C ABI, a failed check prints its message and exits.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Passes.h"
#include "Dialect/Runtime/Runtime.h"
#include "Utils/Messages.h"
#include "Utils/Size.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::vox {
#define GEN_PASS_DEF_LOWERRUNTIMEPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// Makes `text` stand for itself in a printf format.
static std::string escapeFormat(StringRef text) {
  SmallVector<StringRef> pieces;
  text.split(pieces, '%');
  return llvm::join(pieces, "%%");
}

namespace {
class RuntimeLowering {
public:
  explicit RuntimeLowering(ModuleOp module)
      : module(module), symbols(module),
        builder(module.getLoc(), module.getContext()),
        pointer(LLVM::LLVMPointerType::get(module.getContext())),
        usesCAbi(hasEntries(module)) {}

  void run();

private:
  void lower(rt::CheckOp op);
  void lower(rt::MaxThreadsOp op);
  void lower(LLVM::CallOp op);

  /// Calls an external function, whose parameters end in "..." after `fixed`.
  Value call(StringRef name, Type result, ValueRange arguments,
             std::optional<size_t> fixed = std::nullopt);
  Value getText(StringRef text);
  Value getInteger(unsigned width, int64_t value) {
    return LLVM::ConstantOp::create(builder, builder.getIntegerType(width),
                                    value);
  }
  Value getCallContext() { return function.getArguments().back(); }
  /// Leaves the function here unless `condition` holds, after `report()`.
  void leaveUnless(Value condition, function_ref<void()> report);
  void leaveIfFailed(Operation *op);
  void countDepth(LLVM::CallOp op);

  ModuleOp module;
  SymbolTable symbols;
  ImplicitLocOpBuilder builder;
  Type pointer;
  bool usesCAbi;
  LLVM::LLVMFuncOp function;
  DenseSet<StringAttr> takesContext;
  llvm::StringMap<LLVM::GlobalOp> texts;
};
} // namespace

Value RuntimeLowering::call(StringRef name, Type result, ValueRange arguments,
                            std::optional<size_t> fixed) {
  auto type = LLVM::LLVMFunctionType::get(
      result ? result : LLVM::LLVMVoidType::get(builder.getContext()),
      llvm::to_vector(
          arguments.take_front(fixed.value_or(arguments.size())).getTypes()),
      fixed.has_value());
  if (!symbols.lookup(name)) {
    OpBuilder detached(builder.getContext());
    symbols.insert(
        LLVM::LLVMFuncOp::create(detached, module.getLoc(), name, type));
  }
  return LLVM::CallOp::create(builder, type, name, arguments).getResult();
}

Value RuntimeLowering::getText(StringRef text) {
  LLVM::GlobalOp &global = texts[text];
  if (!global) {
    OpBuilder detached(builder.getContext());
    global = LLVM::GlobalOp::create(
        detached, builder.getLoc(),
        LLVM::LLVMArrayType::get(builder.getI8Type(), text.size() + 1),
        /*isConstant=*/true, LLVM::Linkage::Private, "vox.message",
        builder.getStringAttr(text.str() + '\0'));
    symbols.insert(global);
  }
  return LLVM::AddressOfOp::create(builder, global);
}

void RuntimeLowering::leaveUnless(Value condition,
                                  function_ref<void()> report) {
  Block *before = builder.getInsertionBlock();
  Block *after = before->splitBlock(builder.getInsertionPoint());
  Block *failure =
      builder.createBlock(&function.getBody(), function.getBody().end());
  report();
  SmallVector<Value> results;
  for (Type type : function.getResultTypes())
    results.push_back(LLVM::PoisonOp::create(builder, type));
  LLVM::ReturnOp::create(builder, results);
  builder.setInsertionPointToEnd(before);
  LLVM::CondBrOp::create(builder, condition, after, failure);
}

void RuntimeLowering::leaveIfFailed(Operation *op) {
  builder.setInsertionPointAfter(op);
  Value failed =
      call("__vox_has_failed", builder.getI64Type(), getCallContext());
  leaveUnless(LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::eq, failed,
                                   getInteger(64, 0)),
              [] {});
}

void RuntimeLowering::countDepth(LLVM::CallOp op) {
  builder.setInsertionPointAfter(op);
  call("__vox_leave", nullptr, getCallContext());
  builder.setInsertionPoint(op);
  call("__vox_enter", nullptr,
       {getCallContext(), getText(getErrorPrefix(op.getLoc()))});
  leaveIfFailed(op->getPrevNode());
}

void RuntimeLowering::lower(rt::CheckOp op) {
  std::string format =
      escapeFormat(getErrorPrefix(op.getLoc())) +
      fillPlaceholders(escapeFormat(op.getMessage()), op.getValues().size(),
                       [](unsigned) { return "%lld"; });
  leaveUnless(op.getCondition(), [&] {
    SmallVector<Value> arguments;
    if (usesCAbi)
      arguments = {call("__vox_fail", pointer, getCallContext()),
                   getInteger(64, kErrorSize), getText(format)};
    else
      arguments = {getInteger(32, 2), getText(format + "\n")};
    size_t fixed = arguments.size();
    for (Value value : op.getValues())
      arguments.push_back(UnrealizedConversionCastOp::create(
                              builder, builder.getI64Type(), value)
                              .getResult(0));
    call(usesCAbi ? "snprintf" : "dprintf", builder.getI32Type(), arguments,
         fixed);
    if (!usesCAbi)
      call("exit", nullptr, getInteger(32, 1));
  });
  op.erase();
}

void RuntimeLowering::lower(rt::MaxThreadsOp op) {
  Value threads =
      usesCAbi
          ? call("__vox_count_threads", builder.getI64Type(), getCallContext())
          : LLVM::SExtOp::create(
                builder, builder.getI64Type(),
                call("omp_get_max_threads", builder.getI32Type(), {}));
  op.replaceAllUsesWith(
      UnrealizedConversionCastOp::create(builder, op.getType(), threads)
          .getResult(0));
  op.erase();
}

void RuntimeLowering::lower(LLVM::CallOp op) {
  FlatSymbolRefAttr callee = op.getCalleeAttr();
  if (!usesCAbi || !callee)
    return;
  if (takesContext.contains(callee.getAttr())) {
    op.getCalleeOperandsMutable().append(getCallContext());
    leaveIfFailed(op);
    if (!symbols.lookup<LLVM::LLVMFuncOp>(callee.getAttr()).isExternal())
      countDepth(op);
    return;
  }
  if (callee.getValue() == "_mlir_memref_to_llvm_free") {
    call("__vox_free", nullptr, {getCallContext(), op.getOperand(0)});
    op.erase();
  } else if (callee.getValue() == "_mlir_memref_to_llvm_alloc") {
    Value memory = call("__vox_allocate", pointer,
                        {getCallContext(), op.getOperand(0),
                         getText(getErrorPrefix(op.getLoc()))});
    op.getResult().replaceAllUsesWith(memory);
    op.erase();
    leaveIfFailed(memory.getDefiningOp());
  }
}

void RuntimeLowering::run() {
  SmallVector<LLVM::LLVMFuncOp> functions;
  for (LLVM::LLVMFuncOp op : module.getOps<LLVM::LLVMFuncOp>()) {
    if (op.isExternal() ? !op.getName().starts_with("__vox_")
                        : op->hasAttr(kOutlinedAttr))
      continue;
    functions.push_back(op);
    if (usesCAbi) {
      // insertArgument() fails on a function that returns nothing.
      SmallVector<Type> parameters(op.getArgumentTypes());
      parameters.push_back(pointer);
      op.setFunctionType(LLVM::LLVMFunctionType::get(
          op.getFunctionType().getReturnType(), parameters));
      op.removeArgAttrsAttr();
      if (!op.isExternal())
        op.front().addArgument(pointer, op.getLoc());
      takesContext.insert(op.getSymNameAttr());
    }
  }
  for (LLVM::LLVMFuncOp next : functions) {
    function = next;
    SmallVector<Operation *> ops;
    function.walk([&](Operation *op) { ops.push_back(op); });
    // Splitting a block moves all that follows, so start at the end.
    for (Operation *op : llvm::reverse(ops)) {
      builder.setInsertionPoint(op);
      builder.setLoc(op->getLoc());
      TypeSwitch<Operation *>(op)
          .Case<rt::CheckOp, rt::MaxThreadsOp, LLVM::CallOp>(
              [&](auto op) { lower(op); });
    }
  }
}

namespace {
struct LowerRuntime final : vox::impl::LowerRuntimePassBase<LowerRuntime> {
  void runOnOperation() override { RuntimeLowering(getOperation()).run(); }
};
} // namespace
