//===- Emulation.cpp - Kernels as functions of the host -------------------===//

#include "Target/Emulation.h"

#include "Runtime/Emulator/Emulator.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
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

static bool isShuffle(Intrinsic::ID id) {
  return is_contained(
      {Intrinsic::nvvm_shfl_sync_bfly_f32, Intrinsic::nvvm_shfl_sync_bfly_f32p,
       Intrinsic::nvvm_shfl_sync_bfly_i32, Intrinsic::nvvm_shfl_sync_bfly_i32p},
      id);
}

namespace {
/// Stands before one instruction, and calls what the running Thread offers.
class ThreadBuilder : public IRBuilder<> {
public:
  ThreadBuilder(Instruction *op, Value *thread)
      : IRBuilder<>(op), thread(thread) {}

  Value *getField(Type *type, size_t offset) {
    Value *fields = CreateLoad(getPtrTy(), thread);
    return CreateLoad(type, CreateConstGEP1_64(getInt8Ty(), fields, offset));
  }

  Value *call(size_t offset, Type *result, ArrayRef<Value *> arguments) {
    SmallVector<Type *> types =
        map_to_vector(arguments, [](Value *v) { return v->getType(); });
    return CreateCall(FunctionType::get(result, types, false),
                      getField(getPtrTy(), offset), arguments);
  }

private:
  Value *thread;
};
} // namespace

template <typename Element>
static Constant *addArray(Module &module, ArrayRef<Element> elements) {
  Constant *array = ConstantDataArray::get(module.getContext(), elements);
  return new GlobalVariable(module, array->getType(), true,
                            GlobalValue::PrivateLinkage, array);
}

static void redirectAccess(ThreadBuilder &b, Instruction *op, uint32_t site) {
  Value *pointer = getLoadStorePointerOperand(op);
  // A parameter that is a struct is read where the launch has it.
  if (auto *parameter = dyn_cast<Argument>(getUnderlyingObject(pointer));
      parameter && parameter->hasByValAttr())
    return;
  uint32_t bytes = op->getDataLayout().getTypeStoreSize(getLoadStoreType(op));
  uint32_t alignment = getLoadStoreAlignment(op).value();
  // An emulator::Access.
  Constant *access = addArray<uint32_t>(
      *op->getModule(), {site, bytes, alignment, isa<StoreInst>(op)});
  Value *real = b.call(offsetof(Thread, access), pointer->getType(),
                       {b.CreatePtrToInt(pointer, b.getInt64Ty()), access});
  op->setOperand(isa<StoreInst>(op), real);
  setLoadStoreAlignment(op, Align(1));
}

static Value *emulateShuffle(ThreadBuilder &b, CallInst *op, uint32_t site) {
  Value *offered = op->getArgOperand(1);
  Value *received = b.CreateBitCast(
      b.call(offsetof(Thread, shuffle), b.getInt32Ty(),
             {op->getArgOperand(0), b.CreateBitCast(offered, b.getInt32Ty()),
              op->getArgOperand(2), op->getArgOperand(3), b.getInt32(site)}),
      offered->getType());
  if (!op->getType()->isStructTy())
    return received;
  // In a whole warp, every lane has a partner.
  return b.CreateInsertValue(
      b.CreateInsertValue(PoisonValue::get(op->getType()), received, 0),
      b.getTrue(), 1);
}

/// Sends what is particular to a GPU through `thread`. Returns whether `kernel`
/// has barriers or shuffles.
static bool instrument(Function &kernel, Value *thread) {
  bool synchronizes = false;
  for (auto [site, op] :
       enumerate(to_vector(make_pointer_range(instructions(kernel))))) {
    ThreadBuilder b(op, thread);
    if (isa<LoadInst, StoreInst>(op))
      redirectAccess(b, op, site);
    auto *call = dyn_cast<CallInst>(op);
    if (!call || !call->getCalledFunction()->isTargetIntrinsic())
      continue;
    if (std::optional<size_t> offset =
            getRegisterOffset(call->getIntrinsicID())) {
      call->replaceAllUsesWith(
          b.CreateTrunc(b.getField(b.getInt64Ty(), *offset), call->getType()));
    } else if (call->getIntrinsicID() == Intrinsic::nvvm_rcp_approx_ftz_f) {
      call->replaceAllUsesWith(b.CreateFDiv(ConstantFP::get(call->getType(), 1),
                                            call->getArgOperand(0)));
    } else if (isShuffle(call->getIntrinsicID())) {
      call->replaceAllUsesWith(emulateShuffle(b, call, site));
      synchronizes = true;
    } else if (call->getCalledFunction()->getName().contains("barrier")) {
      b.call(offsetof(Thread, barrier), b.getVoidTy(), b.getInt32(site));
      synchronizes = true;
    } else if (!call->use_empty()) {
      continue;
    }
    call->eraseFromParent();
  }
  return synchronizes;
}

/// Returns the fields of an emulator::Kernel.
static SmallVector<Constant *>
addEntry(Function &kernel, GlobalVariable *thread, bool hasStaticSharedMemory) {
  StringRef chip = kernel.getFnAttribute("target-cpu").getValueAsString();
  uint64_t arch = 0;
  if (chip.consume_front("sm_"))
    (void)chip.consumeInteger(10, arch);
  bool synchronizes = instrument(kernel, thread);

  IRBuilder<> b(kernel.getContext());
  Function *run = Function::Create(
      FunctionType::get(b.getVoidTy(), {b.getPtrTy(), b.getPtrTy()}, false),
      GlobalValue::InternalLinkage, kernel.getName() + ".run",
      kernel.getParent());
  b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", run));
  b.CreateStore(run->getArg(1), thread);
  SmallVector<Value *> arguments;
  SmallVector<uint64_t> sizes;
  for (Argument &parameter : kernel.args()) {
    Value *slot = b.CreateConstGEP1_64(b.getPtrTy(), run->getArg(0),
                                       parameter.getArgNo());
    Value *address = b.CreateLoad(b.getPtrTy(), slot);
    Type *byValue = parameter.getParamByValType();
    arguments.push_back(byValue ? address
                                : b.CreateLoad(parameter.getType(), address));
    sizes.push_back(kernel.getDataLayout().getTypeAllocSize(
        byValue ? byValue : parameter.getType()));
  }
  sizes.push_back(0);
  kernel.setCallingConv(CallingConv::C);
  kernel.setAttributes({});
  kernel.setLinkage(GlobalValue::InternalLinkage);
  b.CreateCall(&kernel, arguments);
  b.CreateRetVoid();
  return {b.CreateGlobalString(kernel.getName()),
          run,
          b.getInt64(synchronizes),
          addArray<uint64_t>(*kernel.getParent(), sizes),
          b.getInt64(arch),
          b.getInt64(hasStaticSharedMemory)};
}

Constant *mlir::vox::linkEmulatedKernels(Module &host, StringRef bitcode) {
  std::unique_ptr<Module> kernels =
      cantFail(parseBitcodeFile({bitcode, "kernels"}, host.getContext()));
  kernels->setTargetTriple(host.getTargetTriple());
  kernels->setDataLayout(host.getDataLayout());
  for (NamedMDNode &node : make_early_inc_range(kernels->named_metadata()))
    node.eraseFromParent();
  IRBuilder<> b(host.getContext());
  bool hasStaticSharedMemory = false;
  for (GlobalVariable &shared : make_early_inc_range(kernels->globals())) {
    hasStaticSharedMemory |= !shared.isDeclaration();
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
      append_range(fields, addEntry(*function, thread, hasStaticSharedMemory));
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
