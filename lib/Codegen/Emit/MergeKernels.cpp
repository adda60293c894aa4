//===- MergeKernels.cpp - One function for identical kernels --------------===//

#include "Codegen/Passes.h"
#include "Dialect/Vox/IR/Marks.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/AttrTypeSubElements.h"

namespace mlir::vox {
#define GEN_PASS_DEF_MERGEKERNELSPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::vox

using namespace mlir;
using namespace mlir::vox;

static llvm::hash_code hashBody(func::FuncOp kernel) {
  llvm::hash_code hash = hash_value(kernel.getFunctionType());
  kernel.getBody().walk([&](Operation *op) {
    hash =
        llvm::hash_combine(hash, OperationEquivalence::computeHash(
                                     op, OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::IgnoreLocations));
  });
  return hash;
}

namespace {
struct MergeKernels final : vox::impl::MergeKernelsPassBase<MergeKernels> {
  void runOnOperation() override {
    DenseMap<llvm::hash_code, func::FuncOp> firsts;
    DenseMap<Attribute, FlatSymbolRefAttr> replacements;
    for (auto kernel :
         llvm::make_early_inc_range(getOperation().getOps<func::FuncOp>())) {
      if (!kernel->hasAttr(kKernelAttr))
        continue;
      func::FuncOp first =
          firsts.try_emplace(hashBody(kernel), kernel).first->second;
      if (first == kernel || !OperationEquivalence::isRegionEquivalentTo(
                                 &first.getBody(), &kernel.getBody(),
                                 OperationEquivalence::IgnoreLocations))
        continue;
      replacements[SymbolRefAttr::get(kernel)] = SymbolRefAttr::get(first);
      kernel.erase();
    }
    if (replacements.empty())
      return;
    AttrTypeReplacer replacer;
    replacer.addReplacement([&](FlatSymbolRefAttr name) {
      return replacements.lookup_or(name, name);
    });
    replacer.recursivelyReplaceElementsIn(getOperation());
  }
};
} // namespace
