//===- Processor.c - What differs among processors ------------------------===//
//
// Unlike the rest of the runtime, this is compiled once for each architecture.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Processor.h"
#include "Runtime/Runtime.h"

#include <stdbool.h>
#include <stddef.h>

/// Each program defines the features that it may use: ",avx,avx2,".
extern const char __vox_features[];

/// The name is LLVM's. The feature is present if a word has the bit set.
typedef struct {
  char name[23];
  uint8_t word, bit;
} Feature;

#ifdef __x86_64__

#include <cpuid.h>

const long __vox_futex_number = 202;
enum { DefaultModes = 0x1f80 };

static uint64_t getFloatModes(void) { return __builtin_ia32_stmxcsr(); }
void __vox_set_float_modes(uint64_t modes) {
  uint32_t word = (uint32_t)modes;
  __asm__ volatile("ldmxcsr %0" : : "m"(word) : "memory");
}
void __vox_relax(void) { __asm__ volatile("pause"); }

enum Word { Ecx1, Ebx7, Ecx7, Edx7, Eax71, Edx71, ExtendedEcx, Saved, Words };

/// Those that code is generated for without intrinsics. Wide registers also
/// need a system that saves them.
static const Feature features[] = {{"sse3", Ecx1, 0},
                                   {"ssse3", Ecx1, 9},
                                   {"sse4.1", Ecx1, 19},
                                   {"sse4.2", Ecx1, 20},
                                   {"popcnt", Ecx1, 23},
                                   {"avx", Ecx1, 28},
                                   {"avx", Saved, 2},
                                   {"f16c", Ecx1, 29},
                                   {"fma", Ecx1, 12},
                                   {"movbe", Ecx1, 22},
                                   {"bmi", Ebx7, 3},
                                   {"avx2", Ebx7, 5},
                                   {"bmi2", Ebx7, 8},
                                   {"lzcnt", ExtendedEcx, 5},
                                   {"sse4a", ExtendedEcx, 6},
                                   {"xop", ExtendedEcx, 11},
                                   {"fma4", ExtendedEcx, 16},
                                   {"tbm", ExtendedEcx, 21},
                                   {"avx512f", Ebx7, 16},
                                   {"avx512f", Saved, 7},
                                   {"avx512dq", Ebx7, 17},
                                   {"avx512ifma", Ebx7, 21},
                                   {"avx512cd", Ebx7, 28},
                                   {"avx512bw", Ebx7, 30},
                                   {"avx512vl", Ebx7, 31},
                                   {"avx512vbmi", Ecx7, 1},
                                   {"avx512vbmi2", Ecx7, 6},
                                   {"gfni", Ecx7, 8},
                                   {"avx512vnni", Ecx7, 11},
                                   {"avx512bitalg", Ecx7, 12},
                                   {"avx512vpopcntdq", Ecx7, 14},
                                   {"avx512fp16", Edx7, 23},
                                   {"avxvnni", Eax71, 4},
                                   {"avx512bf16", Eax71, 5},
                                   {"avxifma", Eax71, 23},
                                   {"avxneconvert", Edx71, 5},
                                   {"avx10.2", Edx71, 19},
                                   {"egpr", Saved, 19}};

static void readWords(uint64_t *words) {
  unsigned a = 0, b = 0, c = 0, d = 0;
  if (__get_cpuid(1, &a, &b, &c, &d))
    words[Ecx1] = c;
  if (c & bit_OSXSAVE) {
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    words[Saved] = a;
  }
  if (__get_cpuid_count(7, 0, &a, &b, &c, &d))
    words[Ebx7] = b, words[Ecx7] = c, words[Edx7] = d;
  if (__get_cpuid_count(7, 1, &a, &b, &c, &d))
    words[Eax71] = a, words[Edx71] = d;
  if (__get_cpuid(0x80000001, &a, &b, &c, &d))
    words[ExtendedEcx] = c;
}

#else

enum { DefaultModes = 0 };
enum Word { Hwcap, Hwcap2, Words };

unsigned long getauxval(unsigned long key);

static void readWords(uint64_t *words) {
  words[Hwcap] = getauxval(16);
  words[Hwcap2] = getauxval(26);
}

#endif

#ifdef __aarch64__

const long __vox_futex_number = 98;

static uint64_t getFloatModes(void) { return __builtin_arm_rsr64("fpcr"); }
void __vox_set_float_modes(uint64_t modes) {
  __asm__ volatile("msr fpcr, %0" : : "r"(modes) : "memory");
}
void __vox_relax(void) { __asm__ volatile("yield"); }

static const Feature features[] = {{"lse", Hwcap, 8},    {"fullfp16", Hwcap, 9},
                                   {"rdm", Hwcap, 12},   {"dotprod", Hwcap, 20},
                                   {"sve", Hwcap, 22},   {"sve2", Hwcap2, 1},
                                   {"i8mm", Hwcap2, 13}, {"bf16", Hwcap2, 14},
                                   {"cssc", Hwcap2, 34}, {"mops", Hwcap2, 43}};

#elif defined(__s390x__)

const long __vox_futex_number = 238;

static uint64_t getFloatModes(void) {
  uint32_t modes;
  __asm__ volatile("efpc %0" : "=d"(modes));
  return modes;
}
void __vox_set_float_modes(uint64_t modes) {
  __asm__ volatile("sfpc %0" : : "d"((uint32_t)modes) : "memory");
}
void __vox_relax(void) {}

static const Feature features[] = {{"vector", Hwcap, 11},
                                   {"vector-enhancements-1", Hwcap, 13},
                                   {"vector-enhancements-2", Hwcap, 15}};

#elif defined(__powerpc64__)

const long __vox_futex_number = 221;

static uint64_t getFloatModes(void) {
  uint64_t modes;
  __asm__ volatile("mffs %0" : "=d"(modes));
  return modes;
}
void __vox_set_float_modes(uint64_t modes) {
  __asm__ volatile("mtfsf 255, %0" : : "d"(modes) : "memory");
}
void __vox_relax(void) {}

static const Feature features[] = {{"vsx", Hwcap, 7},
                                   {"power8-vector", Hwcap2, 31},
                                   {"power9-vector", Hwcap2, 23},
                                   {"power10-vector", Hwcap2, 18}};

#endif

uint64_t __vox_reset_float_modes(void) {
  uint64_t modes = getFloatModes();
  __vox_set_float_modes(DefaultModes);
  return modes;
}

static bool isUsed(const char *name) {
  size_t length = __builtin_strlen(name);
  for (const char *found = __vox_features;
       (found = __builtin_strstr(found, name)); ++found)
    if (found[-1] == ',' && found[length] == ',')
      return true;
  return false;
}

VOX_RARE static const char *findMissingFeature(void) {
  uint64_t words[Words] = {0};
  readWords(words);
  for (size_t i = 0; i < sizeof(features) / sizeof(Feature); ++i)
    if (!(words[features[i].word] >> features[i].bit & 1) &&
        isUsed(features[i].name))
      return features[i].name;
  return NULL;
}

const char *__vox_find_missing_feature(void) {
  static _Atomic bool isChecked;
  if (!__vox_features[0] || isChecked)
    return NULL;
  const char *name = findMissingFeature();
  isChecked = !name;
  return name;
}
