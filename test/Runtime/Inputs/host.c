// A host with little patience. usage: host LIBRARY SCENARIO
// It exits with 0 if the library has kept the promise that SCENARIO tries.

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)

#include "Runtime/Runtime.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define REQUIRE(condition)                                                     \
  ((condition)                                                                 \
       ? (void)0                                                               \
       : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), _exit(1)))

enum { Count = 1 << 21 };

static const char *path;
static void *library;
static int (*function)(const DLTensor *, DLTensor *, VoxCall *);
static float input[Count], expected[Count];

// The library finds these two in the host, ahead of the C library's.

static enum { Start, Refuse, Hold } starting;
static atomic_int started;
static sem_t held;
static void *(*heldBody)(void *);

static void *holdBack(void *argument) {
  sem_wait(&held);
  return heldBody(argument);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                   void *(*body)(void *), void *argument) {
  if (starting == Refuse)
    return EAGAIN;
  ++started;
  if (starting == Hold)
    heldBody = body, body = holdBack;
  __typeof__(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");
  return real(thread, attributes, body, argument);
}

/// Files about control groups come from the folder that ROOT names.
FILE *fopen(const char *name, const char *mode) {
  char moved[1024];
  const char *root = strstr(name, "cgroup") ? getenv("ROOT") : NULL;
  (void)snprintf(moved, sizeof(moved), "%s%s", root ? root : "", name);
  __typeof__(fopen) *real = dlsym(RTLD_NEXT, "fopen");
  return real(moved, mode);
}

static void load(void) {
  REQUIRE(library = dlopen(path, RTLD_NOW));
  REQUIRE(function = dlsym(library, "vox_main"));
}

/// The program squares each element.
static void callWith(VoxCall *call) {
  float *output = calloc(Count, sizeof(float));
  int64_t shape = Count;
  DLTensor argument = {input,  {kDLCPU, 0}, 1, {kDLFloat, 32, 1},
                       &shape, NULL,        0};
  DLTensor result = argument;
  result.data = output;
  REQUIRE(function(&argument, &result, call) == VoxSuccess);
  REQUIRE(memcmp((char *)output, (char *)expected, sizeof(expected)) == 0);
  free(output);
}

static void call(int threads) {
  callWith(&(VoxCall){.size = sizeof(VoxCall), .threads = threads});
}

static int countThreads(void) {
  int count = 0;
  DIR *tasks = opendir("/proc/self/task");
  REQUIRE(tasks);
  for (struct dirent *task; (task = readdir(tasks));)
    count += task->d_name[0] != '.';
  closedir(tasks);
  return count;
}

static double getProcessorSeconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void printsHelpers(void) {
  call(0);
  printf("%d\n", started);
}

static void sleeps(void) {
  call(4);
  usleep(20000);
  double before = getProcessorSeconds();
  usleep(150000);
  REQUIRE(started == 3 && getProcessorSeconds() - before < 0.01);
  call(4);
  REQUIRE(started == 3);
}

static void keepsAffinity(void) {
  cpu_set_t before, after;
  sched_getaffinity(0, sizeof(before), &before);
  call(4);
  sched_getaffinity(0, sizeof(after), &after);
  REQUIRE(CPU_EQUAL(&before, &after));
}

static void followsAffinity(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof(one), &one);
  call(0);
  REQUIRE(started == 0);
}

static void keepsFloatModes(void) {
  fesetround(FE_UPWARD);
  feenableexcept(FE_UNDERFLOW);
#ifdef __x86_64__
  enum { FlushesDenormals = 0x8040 };
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | FlushesDenormals);
  unsigned before = __builtin_ia32_stmxcsr();
  call(1);
  REQUIRE(__builtin_ia32_stmxcsr() == before);
#endif
  call(4);
  REQUIRE(fegetround() == FE_UPWARD);
}

/// A helper that took the signal would end the process.
static void leavesSignals(void) {
  sigset_t user, mask;
  sigemptyset(&user);
  sigaddset(&user, SIGUSR1);
  call(4);
  pthread_sigmask(SIG_BLOCK, &user, &mask);
  REQUIRE(!sigismember(&mask, SIGUSR1));
  kill(getpid(), SIGUSR1);
  usleep(20000);
  REQUIRE(sigwaitinfo(&user, NULL) == SIGUSR1);
}

static void needsNoThreads(void) {
  starting = Refuse;
  call(4);
  starting = Start;
  call(4);
  REQUIRE(started == 3);
}

static void waitsForNoLatecomer(void) {
  sem_init(&held, 0, 0);
  starting = Hold;
  call(2);
  call(2);
  REQUIRE(started == 1);
  sem_post(&held);
}

static void *callOften(void *unused) {
  for (int i = 0; i < 20; ++i)
    call(1 + i % 5);
  return unused;
}

static void servesManyCallers(void) {
  enum { Callers = 6 };
  pthread_t callers[Callers];
  for (int i = 0; i < Callers; ++i)
    pthread_create(callers + i, NULL, callOften, NULL);
  for (int i = 0; i < Callers; ++i)
    pthread_join(callers[i], NULL);
  long cores = sysconf(_SC_NPROCESSORS_ONLN);
  REQUIRE(started - Callers < (cores > 5 ? cores : 5));
}

/// Another thread is in a call at most of the forks.
static void survivesFork(void) {
  call(3);
  pthread_t busy;
  pthread_create(&busy, NULL, callOften, NULL);
  for (int i = 0; i < 8; ++i) {
    if (fork() == 0) {
      alarm(60);
      call(3);
      REQUIRE(countThreads() == 3);
      exit(0);
    }
    int status;
    wait(&status);
    REQUIRE(status == 0);
  }
  pthread_join(busy, NULL);
}

static void unloads(void) {
  for (int i = 0; i < 10; ++i) {
    call(4);
    dlclose(library);
    REQUIRE(!dlopen(path, RTLD_NOW | RTLD_NOLOAD));
    // The system may list a thread for a moment after it has been joined.
    while (countThreads() > 1)
      usleep(1000);
    load();
  }
}

static void runBackward(void *calls, int64_t count, VoxTask *task, void *job) {
  *(int64_t *)calls += count;
  while (count-- > 0)
    task(job, count);
}

static void borrowsThreads(void) {
  int64_t tasks = 0;
  VoxCall lending = {sizeof(VoxCall),   5,           NULL,  "",
                     VOX_LENDS_THREADS, runBackward, &tasks};
  callWith(&lending);
  REQUIRE(tasks == 5 && started == 0);
  // Neither a caller with the old size nor one that set only the old fields.
  lending.size = 272;
  callWith(&lending);
  lending.size = sizeof(VoxCall);
  lending.lends = ~0ULL;
  callWith(&lending);
  REQUIRE(tasks == 5 && started == 4);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 3);
  alarm(120);
  for (int i = 0; i < Count; ++i) {
    // A few of the squares are denormal, and most are inexact.
    input[i] = (float)i * (i % 4096 ? 0.3F : 1e-26F);
    expected[i] = input[i] * input[i];
  }
  path = argv[1];
  load();
#define TRY(name)                                                              \
  if (strcmp(argv[2], #name) == 0)                                             \
  return name(), 0
  TRY(borrowsThreads);
  TRY(followsAffinity);
  TRY(keepsAffinity);
  TRY(keepsFloatModes);
  TRY(leavesSignals);
  TRY(needsNoThreads);
  TRY(printsHelpers);
  TRY(servesManyCallers);
  TRY(sleeps);
  TRY(survivesFork);
  TRY(unloads);
  TRY(waitsForNoLatecomer);
  return 1;
}
