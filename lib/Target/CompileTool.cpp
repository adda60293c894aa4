//===- CompileTool.cpp - What vox-compile does ----------------------------===//

#include "Target/CompileTool.h"
#include "Target/Header.h"
#include "Target/OutputFiles.h"

using namespace mlir;
using namespace mlir::vox;

LogicalResult vox::compileToFiles(const CompileRequest &request) {
  if (request.kind == OutputKind::Ptx &&
      request.options.backend != Backend::Cuda)
    return report("--emit=ptx needs --target=cuda");
  SmallVector<std::string> paths{request.output};
  if (!request.header.empty())
    paths.push_back(request.header);
  Program program;
  if (failed(report(checkOutputPaths(paths, request.source))) ||
      failed(program.load(request.source)))
    return failure();

  if (!request.function.empty() || request.argShapes || request.vjp) {
    FailureOr<func::FuncOp> entry = program.findEntry(request.function);
    if (failed(entry) ||
        (request.argShapes &&
         failed(program.pinShapes(*entry, *request.argShapes))))
      return failure();
    if (!request.function.empty())
      program.exportOnly(*entry);
    if (request.vjp && failed(program.differentiate(*entry, *request.vjp)))
      return failure();
  }

  std::optional<CompiledProgram> compiled = program.compile(request.options);
  std::string code;
  if (!compiled ||
      failed(report(emitFile(*compiled, request.kind).moveInto(code))))
    return failure();
  std::string header = emitHeader(compiled->signatures, request.options.prefix);
  SmallVector<OutputFile> files{
      {request.output, {code}, request.kind == OutputKind::SharedLibrary}};
  if (!request.header.empty())
    files.push_back({request.header, {header}});
  return report(writeFiles(files));
}
