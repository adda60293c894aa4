//===- Cache.h - Compiled code on disk ------------------------------------===//

#ifndef VOX_LIB_COMPILER_CACHE_H
#define VOX_LIB_COMPILER_CACHE_H

#include "vox/Compiler/Options.h"

#include "mlir/IR/BuiltinOps.h"

namespace mlir::vox {

/// The file for one compilation. A cache can only save time, so whatever goes
/// wrong with it is a miss, and nothing is reported.
class CacheEntry {
public:
  CacheEntry(const CacheOptions &cache, ModuleOp module,
             const CompileOptions &options);

  std::optional<std::string> read() const;
  void write(StringRef object) const;

private:
  const CacheOptions &cache;
  /// Both are empty if the cache isn't to be used.
  std::string key, path;
};

} // namespace mlir::vox

#endif // VOX_LIB_COMPILER_CACHE_H
