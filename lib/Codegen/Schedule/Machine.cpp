//===- Machine.cpp - What schedules are chosen for ------------------------===//

#include "Codegen/Schedule/Machine.h"
#include "Codegen/LLVM/TargetMachine.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

#include <unistd.h>

using namespace mlir;
using namespace mlir::vox;

static void describeVectors(const llvm::TargetMachine &machine, Cpu &cpu) {
  // LLVM answers only for a function, and by default holds back on AVX-512.
  llvm::LLVMContext context;
  llvm::Module module("", context);
  llvm::Function *probe = llvm::Function::Create(
      llvm::FunctionType::get(llvm::Type::getVoidTy(context), false),
      llvm::Function::ExternalLinkage, "", module);
  probe->addFnAttr("prefer-vector-width", "512");
  llvm::TargetTransformInfo target = machine.getTargetTransformInfo(*probe);
  uint64_t bits =
      target
          .getRegisterBitWidth(llvm::TargetTransformInfo::RGK_FixedWidthVector)
          .getFixedValue();
  cpu.vectorBytes = std::max<int64_t>(static_cast<int64_t>(bits) / 8, 8);
  cpu.vectorRegisters = target.getNumberOfRegisters(
      target.getRegisterClassForType(/*Vector=*/true));
}

/// This goes by features, since a virtual machine may pass for any model.
static void describeX86Memory(const llvm::MCSubtargetInfo &info, Cpu &cpu) {
  cpu.streams = true;
  bool isXeon = info.checkFeatures("+avx512f,+clwb,-sse4a");
  if (!isXeon)
    return;
  // Memory is far away, and a core has few lines under way unless it asks.
  cpu.claims = true;
  cpu.busyStreams = Cpu::kStreams;
  cpu.maxPrefetchBytes = 8 << 10;
  // Before Sapphire Rapids, streaming takes up to twice as long as that.
  cpu.streams = info.checkFeatures("+avx512fp16");
  if (cpu.streams)
    cpu.sharedCacheBytes = 32 << 20;
}

llvm::Expected<Cpu> Cpu::describe(StringRef triple, StringRef name) {
  auto machine = createMachine(triple, name);
  if (!machine)
    return machine.takeError();
  Cpu cpu;
  describeVectors(**machine, cpu);
  cpu.hasFma = vox::hasFma(**machine);
  if ((*machine)->getTargetTriple().isX86())
    describeX86Memory(*(*machine)->getMCSubtargetInfo(), cpu);
#ifdef _SC_LEVEL2_CACHE_SIZE
  // LLVM gives every x86 the same caches.
  if (triple.empty() && (name.empty() || name == "native")) {
    cpu.l1Bytes = std::max(cpu.l1Bytes, sysconf(_SC_LEVEL1_DCACHE_SIZE));
    cpu.l2Bytes = std::max(cpu.l2Bytes, sysconf(_SC_LEVEL2_CACHE_SIZE));
  }
#endif
  return cpu;
}

int64_t Cpu::countRegisterRows(int64_t vectors) const {
  // Each row takes a general register for its address too, and those are few.
  constexpr int64_t kMaxRows = 8;
  int64_t spare = hasFma ? 1 : 2;
  return std::clamp<int64_t>((vectorRegisters - vectors - spare) / vectors, 1,
                             kMaxRows);
}

Cpu::RegisterBlock Cpu::chooseRegisterBlock(int64_t elementBytes,
                                            int64_t columns) const {
  constexpr int64_t kMaxVectors = 4;
  // Two FMA units with a latency of five cycles need ten independent sums.
  constexpr int64_t kSumsInFlight = 10;
  int64_t lanes = std::max<int64_t>(vectorBytes / elementBytes, 2);
  auto blocks = llvm::map_to_vector(
      llvm::seq_inclusive<int64_t>(1, kMaxVectors), [&](int64_t vectors) {
        return RegisterBlock{countRegisterRows(vectors), vectors, lanes};
      });
  auto getTime = [&](const RegisterBlock &block) {
    int64_t sums = block.rows * block.vectors;
    int64_t loads = block.rows + block.vectors;
    // A vector of a panel comes from further away than an element of a row.
    double iteration =
        static_cast<double>(std::max({sums, loads, kSumsInFlight})) +
        0.25 * static_cast<double>(block.vectors);
    return static_cast<double>(
               llvm::divideCeilSigned(columns, block.getWidth())) *
           iteration / static_cast<double>(block.rows);
  };
  return *llvm::min_element(blocks, [&](const auto &a, const auto &b) {
    return getTime(a) < getTime(b);
  });
}

double Gpu::overlap(ArrayRef<double> times) {
  double cubes = 0;
  for (double time : times)
    cubes += time * time * time;
  return std::cbrt(cubes);
}
