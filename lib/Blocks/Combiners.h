//===- Combiners.h - How the parts of a reduction are joined --------------===//
//
// The caller combines the parts of a total itself, with its own code. So only a
// reduction that can be described to it, as a sum or a maximum, say, may be
// cut.
//
//===----------------------------------------------------------------------===//

#ifndef VOX_LIB_BLOCKS_COMBINERS_H
#define VOX_LIB_BLOCKS_COMBINERS_H

#include "vox/Compiler/Blocks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::vox {

/// What a caller has to do to repeat `op` on its own arrays. None if it can't.
inline Combiner classifyCombiner(Operation *op) {
  using namespace arith;
  Type type = op->getResult(0).getType();
  bool isPlain =
      isa<BFloat16Type, Float16Type, Float32Type, Float64Type>(type) ||
      llvm::any_of(ArrayRef({8U, 16U, 32U, 64U}),
                   [&](unsigned bits) { return type.isInteger(bits); });
  // To a caller, true is 1. To these ops, it is -1 or wraps.
  if (!isPlain && (!type.isInteger(1) || isa<AddIOp, MaxSIOp, MinSIOp>(op)))
    return Combiner::None;
  return TypeSwitch<Operation *, Combiner>(op)
      .Case<AddFOp, AddIOp>([](auto) { return Combiner::Sum; })
      .Case<MulFOp, MulIOp>([](auto) { return Combiner::Product; })
      .Case<MaximumFOp, MaxSIOp, MaxUIOp>([](auto) { return Combiner::Max; })
      .Case<MinimumFOp, MinSIOp, MinUIOp>([](auto) { return Combiner::Min; })
      .Case([](MaxNumFOp) { return Combiner::MaxNumber; })
      .Case([](MinNumFOp) { return Combiner::MinNumber; })
      .Case([](AndIOp) { return Combiner::And; })
      .Case([](OrIOp) { return Combiner::Or; })
      .Case([](XOrIOp) { return Combiner::Xor; })
      .Default(Combiner::None);
}

/// The type in which a caller holds what `combiner` joins.
inline Type getCombinedType(Operation *combiner) {
  Type type = combiner->getResult(0).getType();
  if (!isa<arith::MaxUIOp, arith::MinUIOp>(combiner) || type.isInteger(1))
    return type;
  return IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth(),
                          IntegerType::Unsigned);
}

} // namespace mlir::vox

#endif // VOX_LIB_BLOCKS_COMBINERS_H
