//===- ResultWriter.h - How a kernel's result gets to memory --------------===//
//
// A large result is streamed past the cache, which spares reading its lines
// first. That is fast only if each line is completed at once, by aligned stores
// of 16 bytes or more. Which way a result takes is decided at run time, from
// its size and its address:
//
// - Directly, if the stage's own stores complete the lines.
// - Otherwise each step is collected in scratch, and copied out line by line.
// - On a machine that claims lines, nothing is collected. Whole lines are
//   streamed (LineAligner.h), and the rest goes through the cache.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_CODEGEN_EMIT_CPU_RESULTWRITER_H
#define VOX_LIB_CODEGEN_EMIT_CPU_RESULTWRITER_H

#include "Codegen/Emit/LineAligner.h"
#include "Codegen/Emit/Memory.h"

namespace mlir::vox {

class ResultWriter {
public:
  /// No step writes a box larger than `size`, and its innermost loop
  /// stores `pieceLength` elements. This allocates the workers' scratch.
  ResultWriter(IndexBuilder &ib, const Buffer &result, const Indices &size,
               const Index &pieceLength, const Index &workers);

  void beginWorker();
  void endWorker();
  /// The buffer that `box` is to be stored in, until finish() is called.
  Buffer begin(const Box &box, const Index &worker);
  void finish(const Box &box, const Index &worker);
  void emitDealloc();

private:
  IndexBuilder &ib;
  Buffer result;
  /// Set if boxes may be collected: an i1 that says whether they are.
  Value isCollected;
  Value scratch;
  Index perWorker;
  std::optional<LineAligner> aligner;
};

/// Copies `box`, which may be empty, from one buffer to another.
void copyBox(IndexBuilder &ib, const Buffer &from, const Buffer &to,
             const Box &box);

} // namespace mlir::vox

#endif // VOX_LIB_CODEGEN_EMIT_CPU_RESULTWRITER_H
