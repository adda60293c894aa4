//===- Threads.c - Sharing work among threads -----------------------------===//
//
// This is work stealing. The tiles are grouped into chunks, and each worker
// starts with a stretch of neighbouring chunks. It takes them from the front,
// which keeps its reads in order and lets it reuse its rings. When it has none
// left, it takes the second half of what another has:
//
//   worker 0: [3, 8)   worker 1: none   ->   [3, 5) and [5, 8)
//
// So a worker that is late, or never comes, delays nothing, and any one of them
// can do it all. A stretch is one atomic word, so taking and stealing are each
// one compare-and-swap.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Threads.h"
#include "Runtime/Context.h"
#include "Runtime/Processor.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { ChunksPerWorker = 16 };

/// The chunks that a worker has left: the first in the low half, and the end in
/// the high half. No two share a cache line.
typedef struct {
  _Atomic uint32_t chunks;
  char padding[60];
} Stretch;

typedef struct {
  OutlinedFunction *function;
  void *captures;
  int64_t tiles, chunks, workers;
  Stretch *stretches;
} Job;

_Static_assert((MaxThreads * ChunksPerWorker) >> 16 == 0, "a half holds any");

static uint32_t pack(int64_t first, int64_t end) {
  return (uint32_t)(first | end << 16);
}

/// Returns the first chunk of `own`, or -1.
static int64_t claim(Stretch *own) {
  uint32_t chunks = own->chunks;
  while ((chunks & 0xffff) < chunks >> 16)
    if (atomic_compare_exchange_weak(&own->chunks, &chunks, chunks + 1))
      return chunks & 0xffff;
  return -1;
}

/// Moves the second half of `other` to `own`, which is empty.
static bool steal(Stretch *own, Stretch *other) {
  for (uint32_t chunks = other->chunks;;) {
    int64_t first = chunks & 0xffff, end = chunks >> 16;
    int64_t middle = (first + end) / 2;
    if (first == end)
      return false;
    if (atomic_compare_exchange_weak(&other->chunks, &chunks,
                                     pack(first, middle))) {
      own->chunks = pack(middle, end);
      return true;
    }
  }
}

static int64_t findChunk(const Job *job, int64_t worker) {
  Stretch *own = job->stretches + worker;
  for (int64_t distance = 1; distance <= job->workers;) {
    int64_t chunk = claim(own);
    if (chunk >= 0)
      return chunk;
    Stretch *other = job->stretches + (worker + distance) % job->workers;
    distance = steal(own, other) ? 1 : distance + 1;
  }
  return -1;
}

static int64_t getFirstTile(const Job *job, int64_t chunk) {
  int64_t longer = job->tiles % job->chunks;
  return job->tiles / job->chunks * chunk + (chunk < longer ? chunk : longer);
}

static void work(void *opaque, int64_t worker) {
  const Job *job = opaque;
  // A thread of the host's may flush denormals or round otherwise.
  uint64_t modes = __vox_reset_float_modes();
  for (int64_t start = 0, end = 0, chunk;
       (chunk = findChunk(job, worker)) >= 0;) {
    int64_t begin = getFirstTile(job, chunk);
    start = begin == end ? start : begin;
    end = getFirstTile(job, chunk + 1);
    job->function(job->captures, worker, start, begin, end);
  }
  __vox_set_float_modes(modes);
}

static int64_t countDefaultThreads(void) {
  // One more than the value of the variable, once it has been read.
  static _Atomic int64_t requested;
  if (!requested) {
    const char *text = getenv("OMP_NUM_THREADS");
    int64_t count = text ? strtoll(text, NULL, 10) : 0;
    requested = count > 0 && count < INT64_MAX ? count + 1 : 1;
  }
  return requested > 1 ? requested - 1 : __vox_count_cores();
}

int64_t __vox_count_threads(VoxContext *context) {
  if (!context->threads) {
    int64_t threads = context->call->threads;
    threads = threads ? threads : countDefaultThreads();
    context->threads = threads < MaxThreads ? threads : MaxThreads;
  }
  return context->threads;
}

void __vox_share(OutlinedFunction *function, void *captures, int64_t tiles,
                 int64_t workers, VoxContext *context) {
  workers = workers < tiles ? workers : tiles;
  if (workers < 2) {
    function(captures, 0, 0, 0, tiles);
    return;
  }
  int64_t chunks = workers * ChunksPerWorker;
  chunks = chunks < tiles ? chunks : tiles;
  Stretch *stretches =
      __vox_allocate(context, (uint64_t)workers * sizeof(Stretch), "error: ");
  if (!stretches)
    return;
  for (int64_t i = 0; i < workers; ++i)
    atomic_init(&stretches[i].chunks,
                pack(chunks * i / workers, chunks * (i + 1) / workers));
  Job job = {function, captures, tiles, chunks, workers, stretches};

  const VoxCall *call = context->call;
  if (__vox_is_lending(call))
    call->parallel_for(call->pool, workers, work, &job);
  else
    __vox_run_with_helpers(workers, work, &job);
  __vox_free(context, stretches);
}
