//===- KernelsToBinary.cpp - GPU functions to NVVM, and on to PTX ---------===//

#include "Codegen/LLVM/ConvertToLLVM.h"
#include "Codegen/LLVM/TargetMachine.h"
#include "Codegen/Passes.h"

#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Target/LLVM/ModuleToObject.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::vox {
#define GEN_PASS_DEF_KERNELSTOBINARYPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

static constexpr StringLiteral kTriple = "nvptx64-nvidia-cuda";

static void approximateMath(gpu::GPUModuleOp module) {
  RewritePatternSet patterns(module.getContext());
  populateMathPolynomialApproximationPatterns(
      patterns, [](StringRef name) { return name != "math.rsqrt"; });
  math::populateExpansionPatterns(patterns, {"acosh", "asinh", "atanh", "cosh",
                                             "exp2", "powf", "sinh", "tan"});
  (void)applyPatternsGreedily(
      module, std::move(patterns),
      GreedyRewriteConfig().setRegionSimplificationLevel(
          GreedySimplifyRegionLevel::Disabled));
}

/// LLVM's rough reciprocal takes six more instructions, for the subnormals that
/// the reciprocal of a count never meets.
static void useBareReciprocals(gpu::GPUModuleOp module) {
  IRRewriter rewriter(module.getContext());
  module.walk([&](arith::DivFOp op) {
    if (op.getFastmath() != arith::FastMathFlags::afn ||
        !op.getType().isF32() || !matchPattern(op.getLhs(), m_OneFloat()))
      return;
    rewriter.setInsertionPoint(op);
    rewriter.replaceOpWithNewOp<NVVM::RcpApproxFtzF32Op>(op, op.getType(),
                                                         op.getRhs());
  });
}

static LogicalResult convertToNVVM(gpu::GPUModuleOp module, bool hasLibdevice) {
  if (!hasLibdevice)
    approximateMath(module);
  useBareReciprocals(module);
  LLVMTypeConverter converter(module.getContext());
  configureGpuToNVVMTypeConverter(converter);
  RewritePatternSet patterns(module.getContext());
  populateScalarAndMemoryPatterns(converter, patterns);
  // libdevice comes second, for the intrinsics that PTX has no instruction for.
  populateGpuToNVVMConversionPatterns(converter, patterns, /*benefit=*/0);
  ConversionTarget target(*module.getContext());
  target.addLegalDialect<LLVM::LLVMDialect, NVVM::NVVMDialect>();
  target.addLegalOp<gpu::GPUModuleOp, UnrealizedConversionCastOp>();
  target.addIllegalOp<LLVM::ACosOp, LLVM::ASinOp, LLVM::ATan2Op, LLVM::ATanOp,
                      LLVM::CosOp, LLVM::CoshOp, LLVM::Exp2Op, LLVM::ExpOp,
                      LLVM::Log10Op, LLVM::Log2Op, LLVM::LogOp, LLVM::PowIOp,
                      LLVM::PowOp, LLVM::SinOp, LLVM::SinhOp, LLVM::TanOp,
                      LLVM::TanhOp>();
  if (hasLibdevice)
    target.addIllegalOp<LLVM::FRemOp>();
  if (failed(applyFullConversion(module, target, std::move(patterns))))
    return failure();
  replaceBF16(module);
  // Upstream defines dynamic shared memory as a variable of no size, and LLVM
  // and ptxas take any access to that for out of bounds.
  for (auto global : module.getOps<LLVM::GlobalOp>())
    if (global.getAddrSpace() ==
        static_cast<unsigned>(NVVM::NVVMMemorySpace::Shared))
      global.setLinkage(LLVM::Linkage::External);
  SmallVector<UnrealizedConversionCastOp> casts;
  module.walk([&](UnrealizedConversionCastOp op) { casts.push_back(op); });
  reconcileUnrealizedCasts(casts);

  WalkResult walk = module.walk([&](LLVM::CallOp call) -> WalkResult {
    if (hasLibdevice)
      return WalkResult::advance();
    return call.emitError("this function of ")
           << call.getOperand(0).getType()
           << " needs CUDA's libdevice; install the toolkit, and set CUDA_HOME";
  });
  return failure(walk.wasInterrupted());
}

namespace {
/// Upstream's NVVM serializer insists on a toolkit wherever CUDA_HOME is set,
/// and writes timings into its output.
class Serializer final : public LLVM::ModuleToObject {
public:
  /// Without `toPtx`, the result is bitcode as it was translated.
  Serializer(gpu::GPUModuleOp module, StringRef chip, StringRef libdevice,
             bool toPtx)
      : ModuleToObject(*module, kTriple, chip), libdevice(libdevice),
        toPtx(toPtx) {}

private:
  std::optional<SmallVector<std::unique_ptr<llvm::Module>>>
  loadBitcodeFiles(llvm::Module &kernels) override {
    SmallVector<std::unique_ptr<llvm::Module>> files;
    if (toPtx && !libdevice.empty() &&
        !files.emplace_back(loadBitcodeFile(kernels.getContext(), libdevice)))
      return std::nullopt;
    return files;
  }

  LogicalResult optimizeModule(llvm::Module &kernels, int) override {
    if (toPtx)
      runOptimizer(kernels, **getOrCreateTargetMachine());
    return success();
  }

  FailureOr<SmallVector<char, 0>>
  moduleToObject(llvm::Module &kernels) override {
    if (!toPtx) {
      for (llvm::Function &kernel : kernels)
        if (!kernel.isDeclaration())
          kernel.addFnAttr("target-cpu", chip);
      return ModuleToObject::moduleToObject(kernels);
    }
    FailureOr<SmallString<0>> ptx =
        translateModuleToISA(kernels, **getOrCreateTargetMachine(),
                             [&] { return getOperation().emitError(); });
    if (failed(ptx))
      return failure();
    return SmallVector<char, 0>(ptx->begin(), ptx->end());
  }

  StringRef libdevice;
  bool toPtx;
};

struct KernelsToBinary final
    : vox::impl::KernelsToBinaryPassBase<KernelsToBinary> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<LLVM::LLVMDialect, NVVM::NVVMDialect, math::MathDialect>();
    registerGPUDialectTranslation(registry);
    registerLLVMDialectTranslation(registry);
    registerNVVMDialectTranslation(registry);
  }

  LogicalResult verifyArch() {
    initializeTargets();
    std::string problem;
    llvm::Triple triple(kTriple);
    std::unique_ptr<llvm::MCSubtargetInfo> info(
        llvm::TargetRegistry::lookupTarget(triple, problem)
            ->createMCSubtargetInfo(triple, "", ""));
    if (info->isCPUStringValid(arch))
      return success();
    return emitError(getOperation().getLoc(),
                     "the GPU architecture must be one such as sm_80, but is '")
           << arch << "'";
  }

  LogicalResult serialize(gpu::GPUModuleOp module) {
    std::string libdevice = findLibdevice();
    if (failed(verifyArch()) ||
        failed(convertToNVVM(module, !libdevice.empty())))
      return failure();
    bool callsMath =
        module.walk([](LLVM::CallOp) { return WalkResult::interrupt(); })
            .wasInterrupted();
    std::optional<SmallVector<char, 0>> bytes =
        Serializer(module, arch, callsMath ? libdevice : "", !emulate).run();
    if (!bytes)
      return failure();
    OpBuilder builder(module);
    Attribute object = gpu::ObjectAttr::get(
        NVVM::NVVMTargetAttr::get(&getContext(), 3, kTriple, arch),
        emulate ? gpu::CompilationTarget::Offload
                : gpu::CompilationTarget::Assembly,
        builder.getStringAttr(StringRef(bytes->data(), bytes->size())));
    gpu::BinaryOp::create(builder, module.getLoc(), module.getName(), nullptr,
                          ArrayRef(object));
    module.erase();
    return success();
  }

  void runOnOperation() override {
    for (auto module :
         llvm::make_early_inc_range(getOperation().getOps<gpu::GPUModuleOp>()))
      if (failed(serialize(module)))
        return signalPassFailure();
  }
};
} // namespace
