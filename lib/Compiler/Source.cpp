//===- Source.cpp - What is looked at before a program is parsed ----------===//

#include "Compiler/Source.h"
#include "Compiler/LinalgListChecker.h"
#include "Conversion/TFToVox/Export.h"

#include "mlir/Bytecode/BytecodeReader.h"

#include "llvm/Support/ConvertUTF.h"

using namespace mlir;
using namespace mlir::vox;

/// MLIR's parser recurses, and would run out of stack far past this.
static constexpr int64_t kMaxNesting = 256;

/// Returns where the parser would fail with no useful message, and why.
static std::optional<std::pair<size_t, std::string>>
findProblem(StringRef text) {
  int64_t depth = 0;
  LinalgListChecker lists;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with("//")) {
      i = std::min(text.find('\n', i), text.size());
    } else if (std::optional<std::string> error = lists.check(text.substr(i))) {
      return {{i, *error}};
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
      return {{i, "brackets nest past the limit of " +
                      std::to_string(kMaxNesting)}};
    } else if (text.substr(i).starts_with("tf_executor.graph")) {
      return {{i, tf::kExecutorAdvice.str()}};
    }
  }
  return std::nullopt;
}

std::optional<Message>
vox::prepareSource(std::unique_ptr<llvm::MemoryBuffer> &source) {
  Message error;
  error.file = source->getBufferIdentifier();
  StringRef text = source->getBuffer();
  if (llvm::hasUTF16ByteOrderMark({text.begin(), text.end()})) {
    error.text = "'" + error.file + "' is in UTF-16; save it as UTF-8";
    return error;
  }
  if (text.consume_front("\xEF\xBB\xBF"))
    source = llvm::MemoryBuffer::getMemBufferCopy(text, error.file);
  text = source->getBuffer();
  auto problem = isBytecode(*source) ? std::nullopt : findProblem(text);
  if (!problem)
    return std::nullopt;
  StringRef before = text.take_front(problem->first);
  error.text = problem->second;
  error.line = before.count('\n') + 1;
  error.column = before.size() - before.rfind('\n');
  return error;
}
