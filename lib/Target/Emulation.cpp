//===- Emulation.cpp - Kernels as functions of the host -------------------===//

#include "Target/Emulation.h"

#include "Runtime/Emulator/Emulator.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"

using namespace llvm;
using mlir::vox::emulator::Thread;

static std::optional<size_t> getRegisterOffset(Intrinsic::ID id) {
  switch (id) {
  case Intrinsic::nvvm_read_ptx_sreg_tid_x:
    return offsetof(Thread, threadId);
  case Intrinsic::nvvm_read_ptx_sreg_ntid_x:
    return offsetof(Thread, blockSize);
  case Intrinsic::nvvm_read_ptx_sreg_ctaid_x:
    return offsetof(Thread, blockId);
  case Intrinsic::nvvm_read_ptx_sreg_nctaid_x:
    return offsetof(Thread, gridSize);
  default:
    return std::nullopt;
  }
}

/// Sends what is particular to a GPU through `thread`. Returns whether `kernel`
/// has barriers.
static bool instrument(Function &kernel, Value *thread) {
  const DataLayout &layout = kernel.getDataLayout();
  bool hasBarriers = false;
  for (Instruction *op : to_vector(make_pointer_range(instructions(kernel)))) {
    IRBuilder<> b(op);
    auto getField = [&](Type *type, size_t offset) {
      Value *fields = b.CreateLoad(b.getPtrTy(), thread);
      return b.CreateLoad(type,
                          b.CreateConstGEP1_64(b.getInt8Ty(), fields, offset));
    };
    Type *i64 = b.getInt64Ty();
    if (Value *pointer = getLoadStorePointerOperand(op)) {
      Value *real = b.CreateCall(
          FunctionType::get(pointer->getType(), {i64, i64, i64}, false),
          getField(b.getPtrTy(), offsetof(Thread, access)),
          {b.CreatePtrToInt(pointer, i64),
           b.getInt64(layout.getTypeStoreSize(getLoadStoreType(op))),
           b.getInt64(getLoadStoreAlignment(op).value())});
      op->setOperand(isa<StoreInst>(op), real);
      setLoadStoreAlignment(op, Align(1));
    }
    auto *call = dyn_cast<CallInst>(op);
    if (!call || !call->getCalledFunction()->isTargetIntrinsic())
      continue;
    if (std::optional<size_t> offset =
            getRegisterOffset(call->getIntrinsicID())) {
      call->replaceAllUsesWith(
          b.CreateTrunc(getField(i64, *offset), call->getType()));
    } else if (call->getCalledFunction()->getName().contains("barrier")) {
      b.CreateCall(FunctionType::get(b.getVoidTy(), false),
                   getField(b.getPtrTy(), offsetof(Thread, barrier)));
      hasBarriers = true;
    } else if (!call->use_empty()) {
      continue;
    }
    call->eraseFromParent();
  }
  return hasBarriers;
}

/// Returns the fields of an emulator::Kernel.
static SmallVector<Constant *> addEntry(Function &kernel,
                                        GlobalVariable *thread) {
  kernel.setCallingConv(CallingConv::C);
  kernel.setAttributes({});
  kernel.setLinkage(GlobalValue::InternalLinkage);
  bool hasBarriers = instrument(kernel, thread);

  IRBuilder<> b(kernel.getContext());
  Function *run = Function::Create(
      FunctionType::get(b.getVoidTy(), {b.getPtrTy(), b.getPtrTy()}, false),
      GlobalValue::InternalLinkage, kernel.getName() + ".run",
      kernel.getParent());
  b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", run));
  b.CreateStore(run->getArg(1), thread);
  SmallVector<Value *> arguments;
  for (Argument &parameter : kernel.args()) {
    Value *slot = b.CreateConstGEP1_64(b.getPtrTy(), run->getArg(0),
                                       parameter.getArgNo());
    arguments.push_back(
        b.CreateLoad(parameter.getType(), b.CreateLoad(b.getPtrTy(), slot)));
  }
  b.CreateCall(&kernel, arguments);
  b.CreateRetVoid();
  return {b.CreateGlobalString(kernel.getName()), run, b.getInt64(hasBarriers)};
}

Constant *mlir::vox::linkEmulatedKernels(Module &host, StringRef bitcode) {
  std::unique_ptr<Module> kernels =
      cantFail(parseBitcodeFile({bitcode, "kernels"}, host.getContext()));
  kernels->setTargetTriple(host.getTargetTriple());
  kernels->setDataLayout(host.getDataLayout());
  for (NamedMDNode &node : make_early_inc_range(kernels->named_metadata()))
    node.eraseFromParent();
  IRBuilder<> b(host.getContext());
  for (GlobalVariable &shared : make_early_inc_range(kernels->globals())) {
    shared.replaceAllUsesWith(ConstantExpr::getIntToPtr(
        b.getInt64(emulator::kSharedAddress), shared.getType()));
    shared.eraseFromParent();
  }

  auto *thread = new GlobalVariable(*kernels, b.getPtrTy(), false,
                                    GlobalValue::InternalLinkage,
                                    ConstantPointerNull::get(b.getPtrTy()));
  SmallVector<Constant *> fields;
  for (Function *function : to_vector(make_pointer_range(*kernels))) {
    // The C library stands in for libdevice.
    if (StringRef name = function->getName(); name.consume_front("__nv_"))
      function->setName(name.str());
    if (!function->isDeclaration())
      append_range(fields, addEntry(*function, thread));
  }
  fields.push_back(ConstantPointerNull::get(b.getPtrTy()));
  Constant *table = ConstantStruct::getAnon(b.getContext(), fields);
  constexpr StringLiteral kName = "vox.emulated_kernels";
  new GlobalVariable(*kernels, table->getType(), true,
                     GlobalValue::ExternalLinkage, table, kName);
  Linker::linkModules(host, std::move(kernels));
  GlobalVariable *image = host.getNamedGlobal(kName);
  image->setLinkage(GlobalValue::InternalLinkage);
  return image;
}
