//===- VerifyProgram.cpp - What Vox compiles, and what it refuses ---------===//
//
// Every op that Vox accepts has to be compiled right, so ops and types are
// accepted by name, and all others are refused with their location. This is the
// only place that decides. docs/programs.md lists the same.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Passes.h"
#include "Dialect/Runtime/Runtime.h"
#include "Dialect/Vox/IR/Marks.h"
#include "vox/Dialect/Vox/IR/Vox.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::vox {
#define GEN_PASS_DEF_VERIFYPROGRAMPASS
#include "Conversion/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

/// The code for a product grows with the square of the width.
static constexpr unsigned kMaxIntegerWidth = 1024;
/// Forty functions that each call the next twice would fill any memory.
static constexpr double kMaxInlinedOps = 1 << 20;
/// A file that is refused for one op is often refused for thousands.
static constexpr unsigned kMaxErrors = 20;

static bool isAcceptedOp(Operation *op) {
  if (isa<arith::ScalingExtFOp, arith::ScalingTruncFOp, complex::BitcastOp,
          linalg::WinogradFilterTransformOp, linalg::WinogradInputTransformOp,
          linalg::WinogradOutputTransformOp>(op))
    return false;
  return isa_and_present<arith::ArithDialect, complex::ComplexDialect,
                         func::FuncDialect, linalg::LinalgDialect,
                         math::MathDialect, scf::SCFDialect,
                         tensor::TensorDialect, VoxDialect>(op->getDialect()) ||
         isa<affine::AffineApplyOp, affine::AffineDelinearizeIndexOp,
             affine::AffineForOp, affine::AffineIfOp,
             affine::AffineLinearizeIndexOp, affine::AffineMaxOp,
             affine::AffineMinOp, affine::AffineYieldOp,
             bufferization::AllocTensorOp, cf::AssertOp, cf::BranchOp,
             cf::CondBranchOp, rt::CheckOp, ub::PoisonOp>(op);
}

/// What a program for mlir-runner needs around its tensors.
static bool isRunnerOp(Operation *op) {
  return isa_and_present<memref::MemRefDialect>(op->getDialect()) ||
         isa<bufferization::MaterializeInDestinationOp,
             bufferization::ToBufferOp, bufferization::ToTensorOp,
             vector::PrintOp>(op);
}

static bool isAcceptedElement(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return integer.getWidth() > 0 && integer.getWidth() <= kMaxIntegerWidth;
  if (auto complex = dyn_cast<ComplexType>(type))
    return isa<FloatType>(complex.getElementType()) &&
           isAcceptedElement(complex.getElementType());
  return isa<BFloat16Type, Float16Type, Float32Type, Float64Type, IndexType>(
      type);
}

static bool isAcceptedType(Type type, bool isForRunner) {
  if (isa<BaseMemRefType>(type))
    return isForRunner && isAcceptedElement(getElementTypeOrSelf(type));
  auto tensor = dyn_cast<TensorType>(type);
  if (!tensor)
    return isAcceptedElement(type);
  auto ranked = dyn_cast<RankedTensorType>(type);
  return !(ranked && ranked.getEncoding()) &&
         (isAcceptedElement(tensor.getElementType()) ||
          isa<StringType>(tensor.getElementType()));
}

static SmallVector<Type> getTypes(Operation *op) {
  if (isa<func::ConstantOp>(op))
    return {};
  SmallVector<Type> types(op->getResultTypes());
  if (auto function = dyn_cast<func::FuncOp>(op))
    llvm::append_range(types, function.getArgumentTypes());
  for (Region &region : op->getRegions())
    for (Block &block : region)
      llvm::append_range(types, block.getArgumentTypes());
  return types;
}

static StringRef getAdvice(StringRef dialect) {
  return llvm::StringSwitch<StringRef>(dialect)
      .Case("tosa",
            "; convert it first, with mlir-opt --tosa-to-linalg-pipeline "
            "--tosa-to-arith --tosa-to-tensor --tosa-to-scf")
      .Cases({"chlo", "mhlo", "stablehlo", "vhlo"},
             "; convert it first, with stablehlo-opt "
             "--stablehlo-legalize-to-linalg")
      .Cases({"onnx", "torch"},
             "; convert the model to linalg first, with torch-mlir: "
             "torch-mlir-import-onnx for ONNX, then torch-mlir-opt "
             "--torch-onnx-to-torch-backend-pipeline "
             "--torch-backend-to-linalg-on-tensors-backend-pipeline")
      .Case("tf", "; import it first, with --vox-import-tf")
      .Default("");
}

static bool isInCycle(Block *block) {
  for (auto scc = llvm::scc_begin(block); !scc.isAtEnd(); ++scc)
    if (scc.hasCycle() && llvm::is_contained(*scc, block))
      return true;
  return false;
}

/// Refuses the few forms of accepted ops that can't be compiled.
static LogicalResult verifyForm(Operation *op) {
  auto refuse = [&] { return op->emitOpError("is not supported "); };
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<cf::BranchOp, cf::CondBranchOp>([&](auto) -> LogicalResult {
        if (isInCycle(op->getBlock()))
          return refuse() << "in a loop; use scf.for or scf.while";
        return success();
      })
      .Case([&](func::ConstantOp) -> LogicalResult {
        if (!llvm::all_of(op->getUsers(), llvm::IsaPred<func::CallIndirectOp>))
          return refuse() << "as a value; it can only be called";
        return success();
      })
      .Case([&](arith::TruncFOp truncate) -> LogicalResult {
        constexpr auto kUsual = arith::RoundingMode::to_nearest_even;
        if (auto mode = truncate.getRoundingmode(); mode && mode != kUsual)
          return refuse() << "with the rounding mode " << stringifyEnum(*mode);
        return success();
      })
      .Case([&](ub::PoisonOp poison) -> LogicalResult {
        if (isa<ShapedType>(poison.getType()))
          return refuse() << "on tensors; use tensor.empty";
        return success();
      })
      .Default(success());
}

/// Whether `op` computes with a tensor of no rank, rather than passing it on.
static bool lacksRank(Operation *op) {
  auto isUnranked = llvm::IsaPred<UnrankedTensorType>;
  return !isa<tensor::CastOp, tensor::DimOp, tensor::RankOp>(op) &&
         isa<arith::ArithDialect, math::MathDialect, tensor::TensorDialect,
             VoxDialect>(op->getDialect()) &&
         (llvm::any_of(op->getOperandTypes(), isUnranked) ||
          llvm::any_of(op->getResultTypes(), isUnranked));
}

static LogicalResult verifyOp(Operation *op, bool isForRunner,
                              bool needsRanks) {
  if (!isAcceptedOp(op) && !(isForRunner && isRunnerOp(op)))
    return op->emitOpError("is not supported")
           << getAdvice(op->getName().getDialectNamespace());
  for (Type type : getTypes(op))
    if (!isAcceptedType(type, isForRunner))
      return op->emitOpError("is not supported with the type ") << type;
  for (StringRef mark : kInternalMarks)
    if (op->hasAttr(mark))
      return op->emitOpError("has the attribute '")
             << mark << "', which only Vox's own passes may set";
  if (needsRanks && lacksRank(op))
    return op->emitOpError("needs ranked tensors, and their ranks can't be "
                           "inferred; give the arguments theirs");
  return verifyForm(op);
}

static LogicalResult verifyInlinedSizes(ModuleOp module) {
  CallGraph graph(module);
  SymbolTableCollection symbols;
  DenseMap<const CallGraphNode *, double> sizes;
  // Callees come first.
  for (const CallGraphNode *node : llvm::post_order(&std::as_const(graph))) {
    if (node->isExternal())
      continue;
    double size = 0;
    node->getCallableRegion()->walk([&](Operation *op) {
      auto call = dyn_cast<CallOpInterface>(op);
      size +=
          1 + (call ? sizes.lookup(graph.resolveCallable(call, symbols)) : 0);
    });
    if (size > kMaxInlinedOps)
      return node->getCallableRegion()->getParentOp()->emitOpError("has ")
             << static_cast<int64_t>(size)
             << " ops once its calls are inlined, which exceeds the limit of "
                "2^20; use a loop";
    sizes[node] = size;
  }
  return success();
}

namespace {
struct VerifyProgram final : vox::impl::VerifyProgramPassBase<VerifyProgram> {
  using Base::Base;

  void runOnOperation() override {
    // Each kind of op is reported once. A function's body comes before the
    // function itself: an op of another dialect has advice, and also explains
    // why the function's types are foreign.
    llvm::SetVector<OperationName> refused;
    auto verify = [&](Operation *op) {
      if (!refused.contains(op->getName()) &&
          failed(verifyOp(op, isForRunner, needsRanks)))
        refused.insert(op->getName());
      if (refused.size() == kMaxErrors)
        return WalkResult::interrupt();
      return refused.contains(op->getName()) ? WalkResult::skip()
                                             : WalkResult::advance();
    };
    for (Operation &op : getOperation().getOps()) {
      for (Region &region : op.getRegions())
        if (isa<func::FuncOp>(op) && refused.size() < kMaxErrors)
          region.walk<WalkOrder::PreOrder>(verify);
      if (refused.empty())
        verify(&op);
    }
    if (!refused.empty() || failed(verifyInlinedSizes(getOperation())))
      signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
