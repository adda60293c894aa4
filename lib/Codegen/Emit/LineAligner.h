//===- LineAligner.h - Whole cache lines from unaligned vectors -----------===//
//
// Only whole cache lines bypass the cache at full speed. In a buffer that
// starts 16 bytes into a line, each vector straddles two. So its end is held
// back in a variable until the next vector comes, and they are stored as one
// line:
//
//   vectors    a a a a b b b b c c c c
//   lines    . a a a|a b b b|b c c c|c . . .
//            masked  streamed streamed masked
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_LINEALIGNER_H
#define VOX_LIB_CODEGEN_EMIT_LINEALIGNER_H

#include "Codegen/Emit/IndexBuilder.h"

namespace mlir::vox {

/// One worker's last vector of `flat`, of which the end is not yet stored.
class LineAligner {
public:
  LineAligner(IndexBuilder &ib, Value flat);

  /// `vector` is as long as a line, and starts 16, 32 or 48 bytes into one.
  void store(IndexBuilder &ib, const Index &address, Value vector) const;
  /// Stores what is held back, if anything.
  void flush(IndexBuilder &ib) const;

private:
  /// The elements of its line that come before `address`.
  Index getLead(IndexBuilder &ib, const Index &address) const;
  /// The last `lead` elements of `first`, and then `second`.
  Value join(IndexBuilder &ib, Value first, Value second,
             const Index &lead) const;
  Index loadEnd(IndexBuilder &ib) const;

  Value flat;
  VectorType type;
  /// Variables for the vector, and for the address past it, which starts at -1.
  Value held, end;
};

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_LINEALIGNER_H
