//===- vox-plugin.cpp - Vox for a stock mlir-opt --------------------------===//

#include "vox/InitAll.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

extern "C" LLVM_ATTRIBUTE_WEAK mlir::DialectPluginLibraryInfo
mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Vox", VOX_VERSION,
          [](mlir::DialectRegistry *registry) {
            mlir::vox::registerVox(*registry);
          }};
}

extern "C" LLVM_ATTRIBUTE_WEAK mlir::PassPluginLibraryInfo
mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Vox", VOX_VERSION,
          mlir::vox::registerVoxPasses};
}
