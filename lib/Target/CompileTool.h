//===- CompileTool.h - What vox-compile does ------------------------------===//

#ifndef VOX_LIB_TARGET_COMPILETOOL_H
#define VOX_LIB_TARGET_COMPILETOOL_H

#include "Target/MachineCode.h"

namespace mlir::vox {

struct CompileRequest {
  std::string source, output, header;
  /// Empty to export all public functions.
  std::string function;
  std::optional<std::string> argShapes;
  std::optional<AddVjpPassOptions> vjp;
  OutputKind kind = OutputKind::SharedLibrary;
  CompileOptions options;
};

/// Reports any failure on standard error, and then writes no file.
LogicalResult compileToFiles(const CompileRequest &request);

} // namespace mlir::vox

#endif // VOX_LIB_TARGET_COMPILETOOL_H
