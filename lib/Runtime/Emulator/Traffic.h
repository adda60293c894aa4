//===- Traffic.h - Counting the accesses of one launch --------------------===//

#ifndef VOX_LIB_RUNTIME_EMULATOR_TRAFFIC_H
#define VOX_LIB_RUNTIME_EMULATOR_TRAFFIC_H

#include "Runtime/Emulator/Counts.h"
#include "Runtime/Emulator/Emulator.h"

#include <array>
#include <bitset>
#include <unordered_map>
#include <vector>

namespace mlir::vox::emulator {

class Traffic {
public:
  explicit Traffic(Counts &counts) : counts(counts) {}

  void note(int64_t lane, uint64_t address, const Access &access);
  /// The running warp has come to a barrier, or to its end.
  void endWarp();
  void endBlock() { loadedByBlock.clear(); }

private:
  /// An address for each lane, or 0 if it takes no part.
  using Request = std::array<uint64_t, kWarpSize>;
  struct Site {
    Access access;
    std::array<size_t, kWarpSize> runs{};
    std::vector<Request> requests;
  };
  static constexpr uint64_t kSectorsInGroup = 512;
  using Sectors = std::unordered_map<uint64_t, std::bitset<kSectorsInGroup>>;

  static bool insert(Sectors &sectors, uint64_t sector);
  void countShared(const Request &request, uint64_t bytes);
  void countGlobal(Request request, uint64_t bytes, bool isStore);

  Counts &counts;
  std::unordered_map<uint32_t, Site> sites;
  Sectors touched, loadedByBlock;
};

} // namespace mlir::vox::emulator

#endif // VOX_LIB_RUNTIME_EMULATOR_TRAFFIC_H
