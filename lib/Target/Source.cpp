//===- Source.cpp - Reading a program -------------------------------------===//

#include "Target/Source.h"
#include "Target/Program.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/ConvertUTF.h"

using namespace mlir;
using namespace mlir::vox;

/// MLIR's parser recurses, and would run out of stack far past this.
static constexpr int64_t kMaxNesting = 256;

/// Returns the first bracket in `text` that is nested too deeply, if any.
static const char *findDeepNesting(StringRef text) {
  int64_t depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with("//")) {
      i = std::min(text.find('\n', i), text.size());
    } else if (text.substr(i).starts_with("->") ||
               text.substr(i).starts_with(">=")) {
      ++i;
    } else if (text[i] == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i)
        i += text[i] == '\\';
    } else if (StringRef(")]}>").contains(text[i])) {
      depth = std::max<int64_t>(depth - 1, 0);
    } else if (StringRef("([{<").contains(text[i]) &&
               !text.substr(i).starts_with("<=") && ++depth > kMaxNesting) {
      return text.data() + i;
    }
  }
  return nullptr;
}

OwningOpRef<ModuleOp>
vox::readSource(StringRef path, const std::shared_ptr<llvm::SourceMgr> &sources,
                MLIRContext &context) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file) {
    (void)report(llvm::createFileError(path, file.getError()));
    return nullptr;
  }
  StringRef text = (*file)->getBuffer();
  if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()})) {
    (void)report("'" + path + "' is in UTF-16; save it as UTF-8");
    return nullptr;
  }
  if (text.consume_front("\xEF\xBB\xBF"))
    file = llvm::MemoryBuffer::getMemBufferCopy(text, path);
  const char *tooDeep =
      isBytecode(**file) ? nullptr : findDeepNesting((*file)->getBuffer());
  sources->AddNewSourceBuffer(std::move(*file), SMLoc());
  if (tooDeep) {
    auto [line, column] =
        sources->getLineAndColumn(SMLoc::getFromPointer(tooDeep));
    llvm::errs() << path << ":" << line << ":" << column << ": ";
    (void)report("brackets nest past the limit of " + Twine(kMaxNesting));
    return nullptr;
  }
  return parseSourceFile<ModuleOp>(sources, &context);
}
