//===- Traffic.cpp - Counting the accesses of one launch ------------------===//

#include "Runtime/Emulator/Traffic.h"

#include <algorithm>

using namespace mlir::vox::emulator;

static constexpr uint64_t kSectorBytes = 32, kWidestAccess = 16;
static constexpr uint64_t kBanks = 32, kBankBytes = 4;

void Traffic::note(int64_t lane, uint64_t address, const Access &access) {
  Site &site = sites[access.site];
  site.access = access;
  if (site.runs[lane] == site.requests.size())
    site.requests.emplace_back();
  site.requests[site.runs[lane]++][lane] = address;
}

bool Traffic::insert(Sectors &sectors, uint64_t sector) {
  auto bit = sectors[sector / kSectorsInGroup][sector % kSectorsInGroup];
  bool isNew = !bit;
  bit = true;
  return isNew;
}

/// The banks serve 32 lanes together, or 16 of 8 bytes, or 8 of 16 bytes. Lanes
/// that want the same word share it.
void Traffic::countShared(const Request &request, uint64_t bytes) {
  uint64_t lanes = kBanks * kBankBytes / std::max(bytes, kBankBytes);
  for (const uint64_t *group = request.data();
       group != request.data() + kWarpSize; group += lanes) {
    std::array<int64_t, kBanks> turns{};
    for (const uint64_t *lane = group; lane != group + lanes; ++lane) {
      uint64_t word = *lane / kBankBytes;
      if (word && std::none_of(group, lane, [&](uint64_t earlier) {
            return earlier / kBankBytes == word;
          }))
        ++turns[word % kBanks];
    }
    int64_t most = *std::max_element(turns.begin(), turns.end());
    counts.wavefronts += most;
    counts.idealWavefronts += most > 0;
  }
}

void Traffic::countGlobal(Request request, uint64_t bytes, bool isStore) {
  std::sort(request.begin(), request.end());
  uint64_t previous = 0;
  for (uint64_t address : request) {
    if (address && !isStore) {
      counts.loadedBytes += bytes;
      counts.wideLoadedBytes += bytes == kWidestAccess ? bytes : 0;
    }
    uint64_t sector = address / kSectorBytes;
    if (sector == previous)
      continue;
    previous = sector;
    if (insert(touched, sector))
      counts.compulsoryBytes += kSectorBytes;
    if (isStore || insert(loadedByBlock, sector))
      counts.l2Bytes += kSectorBytes;
  }
}

void Traffic::endWarp() {
  for (auto &[number, site] : sites)
    for (Request &request : site.requests) {
      bool isShared =
          getSlot(*std::max_element(request.begin(), request.end())) == 0;
      // An instruction moves no more than its alignment promises.
      uint64_t bytes = std::min<uint64_t>(site.access.alignment, kWidestAccess);
      for (uint64_t left = site.access.bytes; left > 0; left -= bytes) {
        while (bytes > left)
          bytes /= 2;
        if (isShared)
          countShared(request, bytes);
        else
          countGlobal(request, bytes, site.access.isStore);
        for (uint64_t &address : request)
          address += address ? bytes : 0;
      }
    }
  sites.clear();
}
