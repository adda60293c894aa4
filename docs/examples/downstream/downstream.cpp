// A small compiler that builds a vox op, and lowers it in its own pipeline.
#include "vox/Dialect/Vox/IR/Vox.h"
#include "vox/InitAll.h"
#include "vox/Pipelines/Pipelines.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

int main() {
  DialectRegistry registry;
  vox::registerVox(registry);
  MLIRContext context(registry);
  context.loadDialect<func::FuncDialect, vox::VoxDialect>();

  ImplicitLocOpBuilder b(UnknownLoc::get(&context), &context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(b.getLoc());
  b.setInsertionPointToEnd(module->getBody());
  auto type = RankedTensorType::get({1, 8, 8, 8, 3}, b.getF32Type());
  auto function = func::FuncOp::create(b, "halve", b.getFunctionType(type, {}));
  b.setInsertionPointToEnd(function.addEntryBlock());

  // The builder infers the result's type.
  SmallVector<int64_t> twos{1, 2, 2, 2, 1};
  Value half = vox::AvgPool3DOp::create(b, function.getArgument(0), twos, twos,
                                        vox::Padding::VALID);
  func::ReturnOp::create(b, half);
  function.setType(b.getFunctionType(type, half.getType()));
  module->print(llvm::outs());

  PassManager passes(&context);
  passes.addPass(createCanonicalizerPass());
  vox::buildLowerToCpuPipeline(passes);
  passes.addPass(createCSEPass());
  if (failed(passes.run(*module)))
    return 1;
  module->print(llvm::outs());
}
