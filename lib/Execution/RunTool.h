//===- RunTool.h - What vox-run does --------------------------------------===//

#ifndef VOX_LIB_EXECUTION_RUNTOOL_H
#define VOX_LIB_EXECUTION_RUNTOOL_H

#include "Target/Program.h"

namespace mlir::vox {

struct RunRequest {
  std::string source, function;
  std::optional<std::string> argShapes;
  std::optional<AddVjpPassOptions> vjp;
  std::vector<std::string> inputs, outputs;
  /// 0 for all cores.
  int32_t threads = 0;
  bool isBenchmark = false;
  CompileOptions options;
};

/// Reports any failure on standard error, and then writes no file.
LogicalResult runProgram(const RunRequest &request);

} // namespace mlir::vox

#endif // VOX_LIB_EXECUTION_RUNTOOL_H
