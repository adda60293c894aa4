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

static void redirectAccess(ThreadBuilder &ir, Instruction *op, uint32_t site) {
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
  Value *real = ir.call(offsetof(Thread, access), pointer->getType(),
                        {ir.CreatePtrToInt(pointer, ir.getInt64Ty()), access});
  op->setOperand(isa<StoreInst>(op), real);
  setLoadStoreAlignment(op, Align(1));
}

static Value *emulateShuffle(ThreadBuilder &ir, CallInst *op, uint32_t site) {
  Value *offered = op->getArgOperand(1);
  Value *received = ir.CreateBitCast(
      ir.call(offsetof(Thread, shuffle), ir.getInt32Ty(),
              {op->getArgOperand(0), ir.CreateBitCast(offered, ir.getInt32Ty()),
               op->getArgOperand(2), op->getArgOperand(3), ir.getInt32(site)}),
      offered->getType());
  if (!op->getType()->isStructTy())
    return received;
  // In a whole warp, every lane has a partner.
  return ir.CreateInsertValue(
      ir.CreateInsertValue(PoisonValue::get(op->getType()), received, 0),
      ir.getTrue(), 1);
}

/// Sends what is particular to a GPU through `thread`. Returns whether `kernel`
/// has barriers or shuffles.
static bool instrument(Function &kernel, Value *thread) {
  bool synchronizes = false;
  for (auto [site, op] :
       enumerate(to_vector(make_pointer_range(instructions(kernel))))) {
    ThreadBuilder ir(op, thread);
    if (isa<LoadInst, StoreInst>(op))
      redirectAccess(ir, op, site);
    auto *call = dyn_cast<CallInst>(op);
    if (!call || !call->getCalledFunction()->isTargetIntrinsic())
      continue;
    if (std::optional<size_t> offset =
            getRegisterOffset(call->getIntrinsicID())) {
      call->replaceAllUsesWith(ir.CreateTrunc(
          ir.getField(ir.getInt64Ty(), *offset), call->getType()));
    } else if (call->getIntrinsicID() == Intrinsic::nvvm_rcp_approx_ftz_f) {
      call->replaceAllUsesWith(ir.CreateFDiv(
          ConstantFP::get(call->getType(), 1), call->getArgOperand(0)));
    } else if (isShuffle(call->getIntrinsicID())) {
      call->replaceAllUsesWith(emulateShuffle(ir, call, site));
      synchronizes = true;
    } else if (call->getCalledFunction()->getName().contains("barrier")) {
      ir.call(offsetof(Thread, barrier), ir.getVoidTy(), ir.getInt32(site));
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

  IRBuilder<> ir(kernel.getContext());
  Function *run = Function::Create(
      FunctionType::get(ir.getVoidTy(), {ir.getPtrTy(), ir.getPtrTy()}, false),
      GlobalValue::InternalLinkage, kernel.getName() + ".run",
      kernel.getParent());
  ir.SetInsertPoint(BasicBlock::Create(ir.getContext(), "", run));
  ir.CreateStore(run->getArg(1), thread);
  SmallVector<Value *> arguments;
  SmallVector<uint64_t> sizes;
  for (Argument &parameter : kernel.args()) {
    Value *slot = ir.CreateConstGEP1_64(ir.getPtrTy(), run->getArg(0),
                                        parameter.getArgNo());
    Value *address = ir.CreateLoad(ir.getPtrTy(), slot);
    Type *byValue = parameter.getParamByValType();
    arguments.push_back(byValue ? address
                                : ir.CreateLoad(parameter.getType(), address));
    sizes.push_back(kernel.getDataLayout().getTypeAllocSize(
        byValue ? byValue : parameter.getType()));
  }
  sizes.push_back(0);
  kernel.setCallingConv(CallingConv::C);
  kernel.setAttributes({});
  kernel.setLinkage(GlobalValue::InternalLinkage);
  ir.CreateCall(&kernel, arguments);
  ir.CreateRetVoid();
  return {ir.CreateGlobalString(kernel.getName()),
          run,
          ir.getInt64(synchronizes),
          addArray<uint64_t>(*kernel.getParent(), sizes),
          ir.getInt64(arch),
          ir.getInt64(hasStaticSharedMemory)};
}

Constant *mlir::vox::linkEmulatedKernels(Module &host, StringRef bitcode) {
  std::unique_ptr<Module> kernels =
      cantFail(parseBitcodeFile({bitcode, "kernels"}, host.getContext()));
  kernels->setTargetTriple(host.getTargetTriple());
  kernels->setDataLayout(host.getDataLayout());
  for (NamedMDNode &node : make_early_inc_range(kernels->named_metadata()))
    node.eraseFromParent();
  IRBuilder<> ir(host.getContext());
  bool hasStaticSharedMemory = false;
  for (GlobalVariable &shared : make_early_inc_range(kernels->globals())) {
    hasStaticSharedMemory |= !shared.isDeclaration();
    shared.replaceAllUsesWith(ConstantExpr::getIntToPtr(
        ir.getInt64(emulator::kSharedAddress), shared.getType()));
    shared.eraseFromParent();
  }

  auto *thread = new GlobalVariable(*kernels, ir.getPtrTy(), false,
                                    GlobalValue::InternalLinkage,
                                    ConstantPointerNull::get(ir.getPtrTy()));
  SmallVector<Constant *> fields;
  for (Function *function : to_vector(make_pointer_range(*kernels))) {
    // The C library stands in for libdevice.
    if (StringRef name = function->getName(); name.consume_front("__nv_"))
      function->setName(name.str());
    if (!function->isDeclaration())
      append_range(fields, addEntry(*function, thread, hasStaticSharedMemory));
  }
  fields.push_back(ConstantPointerNull::get(ir.getPtrTy()));
  Constant *table = ConstantStruct::getAnon(ir.getContext(), fields);
  constexpr StringLiteral kName = "vox.emulated_kernels";
  new GlobalVariable(*kernels, table->getType(), true,
                     GlobalValue::ExternalLinkage, table, kName);
  Linker::linkModules(host, std::move(kernels));
  GlobalVariable *image = host.getNamedGlobal(kName);
  image->setLinkage(GlobalValue::InternalLinkage);
  return image;
}
