//===- OutputFiles.cpp - Writing several files, or none -------------------===//

#include "Tools/OutputFiles.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::vox;
namespace fs = llvm::sys::fs;

/// Whether `path` is a pipe or a device, which can't be replaced.
static bool isStream(StringRef path) {
  bool isOther = false;
  return path == "-" || (!fs::is_other(path, isOther) && isOther);
}

/// Follows links, so that writing through one doesn't replace it.
static std::string resolve(StringRef path) {
  SmallString<128> real;
  if (!fs::real_path(path, real))
    return std::string(real);
  StringRef folder = llvm::sys::path::parent_path(path);
  if (fs::real_path(folder.empty() ? "." : folder, real))
    return path.str();
  llvm::sys::path::append(real, llvm::sys::path::filename(path));
  return std::string(real);
}

llvm::Error vox::checkOutputPaths(ArrayRef<std::string> outputs,
                                  StringRef source) {
  llvm::StringSet<> seen;
  for (const std::string &path : outputs) {
    if (isStream(path))
      continue;
    if (fs::is_directory(path) || path.empty())
      return llvm::createStringError("the output '" + path +
                                     "' must name a file");
    if (resolve(path) == resolve(source))
      return llvm::createStringError("the output '" + path +
                                     "' would overwrite the program");
    if (!seen.insert(resolve(path)).second)
      return llvm::createStringError("the output '" + path +
                                     "' is given twice");
  }
  return llvm::Error::success();
}

static llvm::Error write(llvm::raw_fd_ostream &stream, const OutputFile &file) {
  for (StringRef piece : file.pieces)
    stream << piece;
  stream.flush();
  std::error_code code = stream.error();
  stream.clear_error();
  return code ? llvm::createFileError(file.path, code) : llvm::Error::success();
}

llvm::Error vox::writeFiles(ArrayRef<OutputFile> files) {
  std::vector<std::pair<fs::TempFile, std::string>> written;
  llvm::scope_exit discard([&] {
    for (auto &[temporary, path] : written)
      llvm::consumeError(temporary.discard());
  });
  for (const OutputFile &file : files) {
    if (isStream(file.path))
      continue;
    std::string path = resolve(file.path);
    if (fs::exists(path))
      if (std::error_code code = fs::access(path, fs::AccessMode::Write))
        return llvm::createFileError(file.path, code);
    SmallString<128> model(llvm::sys::path::parent_path(path));
    llvm::sys::path::append(model, ".vox-%%%%%%%%");
    llvm::Expected<fs::TempFile> temporary = fs::TempFile::create(
        model, file.isExecutable ? fs::all_all : fs::all_read | fs::all_write);
    if (!temporary)
      return llvm::createFileError(file.path, temporary.takeError());
    llvm::raw_fd_ostream stream(temporary->FD, /*shouldClose=*/false);
    written.emplace_back(std::move(*temporary), path);
    if (llvm::Error error = write(stream, file))
      return error;
  }

  for (const OutputFile &file : files) {
    if (!isStream(file.path))
      continue;
    std::error_code code;
    llvm::raw_fd_ostream stream(file.path, code);
    if (llvm::Error error =
            code ? llvm::createFileError(file.path, code) : write(stream, file))
      return error;
  }
  for (auto &[temporary, path] : written)
    if (llvm::Error error = temporary.keep(path))
      return llvm::createFileError(path, std::move(error));
  return llvm::Error::success();
}
