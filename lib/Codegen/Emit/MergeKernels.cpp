//===- MergeKernels.cpp - One copy of identical outlined functions --------===//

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

static llvm::hash_code hashBody(func::FuncOp function) {
  llvm::hash_code hash = hash_value(function.getFunctionType());
  function.getBody().walk([&](Operation *op) {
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
    for (auto function :
         llvm::make_early_inc_range(getOperation().getOps<func::FuncOp>())) {
      if (!function->hasAttr(kOutlinedAttr))
        continue;
      func::FuncOp first =
          firsts.try_emplace(hashBody(function), function).first->second;
      if (first == function || !OperationEquivalence::isRegionEquivalentTo(
                                   &first.getBody(), &function.getBody(),
                                   OperationEquivalence::IgnoreLocations))
        continue;
      replacements[SymbolRefAttr::get(function)] = SymbolRefAttr::get(first);
      function.erase();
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
