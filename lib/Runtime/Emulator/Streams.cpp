//===- Streams.cpp - The driver's streams and graphs ----------------------===//

#include "Runtime/Emulator/Api.h"

#include <map>
#include <thread>
#include <utility>
#include <vector>

using namespace mlir::vox;
using namespace mlir::vox::emulator;
using Graph = std::vector<std::function<Error()>>;

static constexpr int kGlobalCapture = 0;

namespace {
struct Stream {
  /// Whether the default stream waits for this one.
  bool isBlocking;
};

struct Capture {
  int mode;
  std::thread::id thread;
  bool isSpoilt;
  Graph graph;
};
} // namespace

static thread_local int threadMode = kGlobalCapture;

static std::map<void *, Capture> &getCaptures() {
  static auto *captures = new std::map<void *, Capture>;
  return *captures;
}

/// Spoils the captures that `isHit(stream, capture)`, and tells if any were.
template <typename Predicate>
static bool spoil(Predicate isHit) {
  bool isAnyHit = false;
  for (auto &[stream, capture] : getCaptures())
    if (isHit(static_cast<Stream *>(stream), capture))
      capture.isSpoilt = isAnyHit = true;
  return isAnyHit;
}

bool emulator::isCapturing(void *stream) { return getCaptures().count(stream); }

Error emulator::submit(void *stream, const std::function<Error()> &work) {
  if (isCapturing(stream)) {
    Capture &capture = getCaptures()[stream];
    capture.graph.push_back(work);
    return capture.isSpoilt ? CaptureInvalidated : Success;
  }
  if (!stream &&
      spoil([](Stream *other, const Capture &) { return other->isBlocking; }))
    return CaptureImplicit;
  return work();
}

Error emulator::checkSafeUnderCapture() {
  auto forbids = [](Stream *, const Capture &capture) {
    if (capture.thread == std::this_thread::get_id())
      return capture.mode != VoxRelaxedCapture &&
             threadMode != VoxRelaxedCapture;
    return capture.mode == kGlobalCapture && threadMode == kGlobalCapture;
  };
  return spoil(forbids) ? CaptureUnsupported : Success;
}

static Error countWait() {
  return ++census.waits, ++census.counts.waits, Success;
}

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
extern "C" {

int cuStreamCreate(void **stream, unsigned flags) {
  return inContext(
      [&] { return *stream = new Stream{flags != VoxNonBlocking}, Success; });
}

int cuStreamDestroy_v2(void *stream) {
  std::scoped_lock lock(mutex);
  getCaptures().erase(stream);
  delete static_cast<Stream *>(stream);
  return Success;
}

int cuStreamSynchronize(void *stream) {
  return inContext([&] {
    if (spoil([&](Stream *other, const Capture &) { return other == stream; }))
      return CaptureUnsupported;
    Error error = checkSafeUnderCapture();
    return error ? error : submit(stream, countWait);
  });
}

int cuCtxSynchronize() {
  return inContext([] {
    return spoil([](Stream *, const Capture &) { return true; })
               ? CaptureUnsupported
               : countWait();
  });
}

int cuThreadExchangeStreamCaptureMode(int *mode) {
  std::swap(*mode, threadMode);
  return Success;
}

int cuStreamIsCapturing(void *stream, int *status) {
  return inContext([&] {
    *status = isCapturing(stream) ? 1 + getCaptures()[stream].isSpoilt
                                  : +VoxNotCapturing;
    return Success;
  });
}

int cuStreamBeginCapture_v2(void *stream, int mode) {
  return inContext([&] {
    if (!stream)
      return CaptureUnsupported;
    Capture capture{mode, std::this_thread::get_id(), false, {}};
    return getCaptures().emplace(stream, capture).second ? Success
                                                         : IllegalState;
  });
}

int cuStreamEndCapture(void *stream, Graph **graph) {
  *graph = nullptr;
  return inContext([&] {
    auto entry = getCaptures().extract(stream);
    if (!entry)
      return IllegalState;
    if (entry.mapped().isSpoilt)
      return CaptureInvalidated;
    *graph = new Graph(std::move(entry.mapped().graph));
    return Success;
  });
}

int cuGraphInstantiateWithFlags(Graph **instance, const Graph *graph,
                                unsigned long long) {
  return inContext([&] {
    return graph ? (*instance = new Graph(*graph), Success) : InvalidValue;
  });
}

int cuGraphLaunch(const Graph *instance, void *stream) {
  return inContext([&] {
    for (const auto &node : *instance)
      if (Error error = submit(stream, node))
        return error;
    return Success;
  });
}

int cuGraphDestroy(Graph *graph) {
  std::scoped_lock lock(mutex);
  delete graph;
  return graph ? Success : InvalidValue;
}

int cuGraphExecDestroy(Graph *instance) { return cuGraphDestroy(instance); }

} // extern "C"
// NOLINTEND(readability-identifier-naming)
