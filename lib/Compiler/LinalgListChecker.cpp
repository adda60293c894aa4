//===- LinalgListChecker.cpp - Lists that crash linalg's parsers ----------===//

#include "Compiler/LinalgListChecker.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::vox;

/// Drops the spaces and comments that `text` starts with.
static void skipToToken(StringRef &text) {
  while ((text = text.ltrim()).starts_with("//"))
    text = text.drop_until([](char c) { return c == '\n' || c == '\r'; });
}

static bool consumeToken(StringRef &text, StringRef token) {
  skipToToken(text);
  return text.consume_front(token);
}

/// Consumes what MLIR's parser takes for an `int64_t`.
static bool consumeInteger(StringRef &text) {
  if (consumeToken(text, "true") || consumeToken(text, "false"))
    return true;
  uint64_t limit = uint64_t(INT64_MAX) + consumeToken(text, "-");
  unsigned radix = consumeToken(text, "0x") ? 16 : 10;
  uint64_t magnitude = 0;
  return !text.consumeInteger(radix, magnitude) && magnitude <= limit;
}

/// Consumes a string, or an alias such as `#parallel`, which may stand for one.
static bool consumeString(StringRef &text) {
  if (consumeToken(text, "\"")) {
    text = text.split('"').second;
    return true;
  }
  if (!consumeToken(text, "#"))
    return false;
  // A dialect's attribute goes on with `<`, which no list allows next.
  text = text.drop_while(
      [](char c) { return llvm::isAlnum(c) || StringRef("$._-").contains(c); });
  return true;
}

/// Consumes `a, b, c]`, or as much of it as is well formed.
static bool consumeRestOfList(StringRef &text,
                              function_ref<bool(StringRef &)> consumeElement) {
  if (consumeToken(text, "]"))
    return true;
  do {
    if (!consumeElement(text))
      return false;
  } while (consumeToken(text, ","));
  return consumeToken(text, "]");
}

/// Says what `name` has to be, and quotes the start of its `value`.
static std::string describeMistake(StringRef name, StringRef expected,
                                   StringRef value) {
  StringRef found = value.take_front(40).split('\n').first.rtrim();
  return ("'" + name + "' must be a list of " + expected + ", but is '" +
          found + "'")
      .str();
}

static std::optional<std::string> checkIntegers(StringRef name,
                                                StringRef text) {
  if (!text.consume_front(name) || !consumeToken(text, "="))
    return std::nullopt;
  skipToToken(text);
  StringRef list = text;
  if (consumeToken(list, "[") && consumeRestOfList(list, consumeInteger))
    return std::nullopt;
  return describeMistake(name, "64-bit integers", text);
}

/// What is no list at all may be an alias, and MLIR checks that itself.
static std::optional<std::string> checkStrings(StringRef name, StringRef text) {
  if (!text.consume_front(name) || !consumeToken(text, "="))
    return std::nullopt;
  skipToToken(text);
  StringRef list = text;
  if (!consumeToken(list, "[") || consumeRestOfList(list, consumeString))
    return std::nullopt;
  return describeMistake(name, "strings", text);
}

std::optional<std::string> LinalgListChecker::check(StringRef rest) {
  if (llvm::isSpace(rest.front()))
    return std::nullopt;
  if (std::exchange(followsParenthesis, rest.front() == ')'))
    for (StringRef name : {"permutation", "dimensions"})
      if (std::optional<std::string> error = checkIntegers(name, rest))
        return error;
  if (rest.consume_front("linalg.generic"))
    isInGenericAttributes = consumeToken(rest, "{");
  else if (rest.front() == '}')
    isInGenericAttributes = false;
  else if (isInGenericAttributes)
    return checkStrings("iterator_types", rest);
  return std::nullopt;
}
