//===- AddVjp.cpp - The pass that differentiates --------------------------===//

#include "Dialect/Runtime/Runtime.h"
#include "Differentiation/Passes.h"
#include "Differentiation/Rules.h"
#include "Utils/Entry.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::vox {
#define GEN_PASS_DEF_ADDVJPPASS
#include "Differentiation/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

static SmallVector<unsigned> findFloats(TypeRange types) {
  return llvm::filter_to_vector(
      llvm::seq<unsigned>(types.size()),
      [&](unsigned i) { return hasGradient(types[i]); });
}

static LogicalResult verifyRequest(const Vjps::Request &request) {
  func::FuncOp function = request.function;
  auto fail = [&] {
    return emitError(function.getLoc(), "can't differentiate @")
           << function.getName() << ": ";
  };
  if (request.results.empty())
    return fail() << "it has no float result";
  if (request.arguments.empty())
    return fail() << "it has no float argument";
  for (unsigned i : request.arguments) {
    if (i >= function.getNumArguments())
      return fail() << "wrt must be below the number of arguments, "
                    << function.getNumArguments() << ", but has " << i;
    if (Type type = function.getArgumentTypes()[i]; !hasGradient(type))
      return fail() << "only floats have gradients, but argument " << i
                    << " is " << type;
  }
  return success();
}

namespace {
struct AddVjp final : vox::impl::AddVjpPassBase<AddVjp> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, linalg::LinalgDialect,
                    math::MathDialect, rt::RuntimeDialect, scf::SCFDialect,
                    tensor::TensorDialect, VoxDialect>();
    registerVoxRules(registry);
  }

  void runOnOperation() override {
    FailureOr<func::FuncOp> entry =
        findEntry(getOperation(), function, "the option 'function'");
    if (failed(entry))
      return signalPassFailure();
    Vjps vjps(getOperation());
    std::string name = (entry->getName() + kVjpSuffix).str();
    if (Operation *other = vjps.symbols.lookup(name)) {
      emitError(other->getLoc(), "can't add @")
          << name << ": it exists already";
      return signalPassFailure();
    }

    Vjps::Request request{*entry, llvm::to_vector(wrt),
                          findFloats(entry->getResultTypes()), withResults};
    if (wrt.empty())
      request.arguments = findFloats(entry->getArgumentTypes());
    if (failed(verifyRequest(request)))
      return signalPassFailure();
    vjps.declare(request).setPublic();
    if (failed(vjps.finish()))
      signalPassFailure();
  }
};
} // namespace
