//===- Pool.c - The threads that a library keeps --------------------------===//
//
// A caller reserves idle helpers, offers each a task, and runs one itself. Then
// it takes back the offers that weren't accepted, and waits for the others.
// Each helper has one atomic state:
//
//   Unborn or Idle -> Reserved -> Offered     by a caller
//   Offered -> Running -> Done                by the helper
//   Offered or Done -> Idle                   by that caller
//
// Both may try to leave Offered, and a compare-and-swap decides. Dropping a
// task is safe, since the others steal its work (see Threads.c).
//
// There is no lock, so a caller never waits for another, and a fork leaves
// nothing locked. Of the C library's types, only those appear here that are
// alike on all targets.
//
//===----------------------------------------------------------------------===//

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)

#include "Runtime/Processor.h"
#include "Runtime/Threads.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

/// How long a thread spins before it sleeps. Waking it takes a system call, so
/// this is enough to bridge the gap from one kernel to the next, and little
/// else.
enum { SpinNanoseconds = 100000 };

enum State { Unborn, Idle, Reserved, Offered, Running, Done, Stopped };

typedef struct Helper {
  _Alignas(64) atomic_int state;
  atomic_int sleepers;
  VoxTask *task;
  void *job;
  int64_t index;
  /// The next that the same caller has reserved.
  struct Helper *next;
  pthread_t thread;
} Helper;

enum { MaxHelpers = MaxThreads - 1 };
static Helper helpers[MaxHelpers];
/// The process that the helpers run in; negated while it takes them over.
static atomic_int owner;

static bool move(Helper *helper, int from, int to) {
  return atomic_compare_exchange_strong(&helper->state, &from, to);
}

static void announce(Helper *helper, int state) {
  helper->state = state;
  if (helper->sleepers)
    syscall(__vox_futex_number, &helper->state, (long)FUTEX_WAKE_PRIVATE,
            (long)INT_MAX);
}

static int64_t getNanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void waitWhile(Helper *helper, int state) {
  for (int64_t start = getNanoseconds(); helper->state == state;) {
    if (getNanoseconds() - start < SpinNanoseconds) {
      __vox_relax();
      continue;
    }
    ++helper->sleepers;
    syscall(__vox_futex_number, &helper->state, (long)FUTEX_WAIT_PRIVATE,
            (long)state, NULL);
    --helper->sleepers;
  }
}

static void *serve(void *opaque) {
  Helper *helper = opaque;
  pthread_setname_np(pthread_self(), "vox");
  for (int state; (state = helper->state) != Stopped;) {
    if (state != Offered) {
      waitWhile(helper, state);
    } else if (move(helper, Offered, Running)) {
      helper->task(helper->job, helper->index);
      announce(helper, Done);
    }
  }
  return NULL;
}

/// A new thread inherits the signal mask. All signals are blocked for it, so
/// that the host's go to the host's threads.
static bool start(Helper *helper) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  bool isStarted = pthread_create(&helper->thread, NULL, serve, helper) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return isStarted;
}

/// A fork copies the helpers' states, but not their threads, so the first call
/// in a child resets them. Returns false while another thread is doing that.
static bool takeOwnership(void) {
  int self = getpid(), last = owner;
  if (last == self)
    return true;
  if (last == -self || !atomic_compare_exchange_strong(&owner, &last, -self))
    return false;
  for (Helper *helper = helpers; last && helper < helpers + MaxHelpers;
       ++helper)
    helper->state = helper->sleepers = Unborn;
  owner = self;
  return true;
}

void __vox_run_with_helpers(int64_t count, VoxTask *task, void *job) {
  Helper *team = NULL;
  int64_t index = takeOwnership() ? 1 : count, cores = 0;
  for (Helper *helper = helpers; index < count; ++helper) {
    // Callers that run at once get more helpers, up to one for each core.
    int64_t threads = helper - helpers + 2;
    if (threads > count && !cores)
      cores = __vox_count_cores();
    if (threads > count && threads > cores)
      break;
    if (!move(helper, Idle, Reserved)) {
      if (!move(helper, Unborn, Reserved))
        continue;
      if (!start(helper)) {
        helper->state = Unborn;
        break;
      }
    }
    helper->task = task;
    helper->job = job;
    helper->index = index++;
    helper->next = team;
    team = helper;
    announce(helper, Offered);
  }
  task(job, 0);
  while (team) {
    Helper *helper = team;
    team = helper->next;
    if (move(helper, Offered, Idle))
      continue;
    waitWhile(helper, Running);
    helper->state = Idle;
  }
}

/// No thread may be left in a library that is unloaded.
__attribute__((destructor)) static void stopHelpers(void) {
  if (owner != getpid())
    return;
  for (Helper *helper = helpers; helper < helpers + MaxHelpers; ++helper)
    if (helper->state == Idle && move(helper, Idle, Reserved)) {
      announce(helper, Stopped);
      pthread_join(helper->thread, NULL);
    }
}
