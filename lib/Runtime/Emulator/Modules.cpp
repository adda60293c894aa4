//===- Modules.cpp - The driver's modules and launches --------------------===//

#include "Runtime/Emulator/Api.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <vector>

using namespace mlir::vox::emulator;

static constexpr int64_t kMaxSharedBytes = 48 << 10, kMaxParameterBytes = 4096;

namespace {
struct Module;
struct Function {
  const Kernel *kernel;
  Module *module;
};
struct Module : std::enable_shared_from_this<Module> {
  uint64_t contextId;
  std::vector<Function> functions;
};
} // namespace

static std::map<void *, std::shared_ptr<Module>> &getModules() {
  static auto *modules = new std::map<void *, std::shared_ptr<Module>>;
  return *modules;
}

/// The number in the devices' sm_NN.
static int64_t deviceArch = INT64_MAX;

/// Returns what a card's compiler, or Vox's rules, would say against `kernel`.
static std::string findProblem(const Kernel &kernel) {
  int64_t bytes = 0;
  for (const int64_t *size = kernel.parameterBytes; *size; ++size) {
    int64_t alignment = std::min<int64_t>(*size & -*size, 8);
    bytes = (bytes + alignment - 1) / alignment * alignment + *size;
  }
  if (kernel.arch > deviceArch)
    return "is for sm_" + std::to_string(kernel.arch) +
           ", but the device is sm_" + std::to_string(deviceArch);
  if (bytes > kMaxParameterBytes)
    return "has " + std::to_string(bytes) + " bytes of parameters";
  // It would count against the 48 KB that a launch may ask for.
  return kernel.hasStaticSharedMemory ? "has static shared memory" : "";
}

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
extern "C" {

int cuModuleLoadDataEx(void **handle, const void *image, unsigned count,
                       int *options, void **values) {
  auto getOption = [&](int option) {
    int *found = std::find(options, options + count, option);
    return found == options + count ? nullptr : values[found - options];
  };
  return inContext([&] {
    if (Error error = checkSafeUnderCapture())
      return error;
    auto module = std::make_shared<Module>();
    module->contextId = getCurrentContext()->id;
    for (auto *kernel = static_cast<const Kernel *>(image); kernel->name;
         ++kernel) {
      module->functions.push_back({kernel, module.get()});
      std::string problem = findProblem(*kernel);
      if (problem.empty())
        continue;
      if (auto *log = static_cast<char *>(getOption(VoxJitErrorLog)))
        std::snprintf(log,
                      reinterpret_cast<size_t>(getOption(VoxJitErrorLogSize)),
                      "%s\n%s", kernel->name, problem.c_str());
      return InvalidPtx;
    }
    *handle = module.get();
    getModules()[*handle] = module;
    return ++census.modulesLoaded, ++census.liveModules, Success;
  });
}

int cuModuleLoadData(void **handle, const void *image) {
  return cuModuleLoadDataEx(handle, image, 0, nullptr, nullptr);
}

int cuModuleUnload(void *handle) {
  return inContext([&] {
    if (Error error = checkSafeUnderCapture())
      return error;
    if (!getModules().erase(handle))
      return InvalidHandle;
    return --census.liveModules, Success;
  });
}

int cuModuleGetFunction(void **handle, void *module, const char *name) {
  return inContext([&] {
    if (!getModules().count(module))
      return InvalidHandle;
    for (Function &function : static_cast<Module *>(module)->functions)
      if (std::strcmp(function.kernel->name, name) == 0)
        return *handle = &function, Success;
    return NotFound;
  });
}

int cuLaunchKernel(void *handle, unsigned gridX, unsigned gridY, unsigned gridZ,
                   unsigned blockX, unsigned blockY, unsigned blockZ,
                   unsigned sharedBytes, void *stream, void **parameters,
                   void **) {
  if (gridX == 0 || gridX > INT32_MAX || blockX == 0 || blockX > kMaxThreads ||
      sharedBytes > kMaxSharedBytes || gridY != 1 || gridZ != 1 ||
      blockY != 1 || blockZ != 1)
    return InvalidValue;
  auto *function = static_cast<Function *>(handle);
  const Kernel *kernel = function->kernel;
  std::weak_ptr<Module> module = function->module->weak_from_this();
  std::vector<std::vector<char>> values;
  for (const int64_t *size = kernel->parameterBytes; *size; ++size) {
    auto *value = static_cast<char *>(parameters[values.size()]);
    values.emplace_back(value, value + *size);
  }
  auto run = [=]() mutable {
    Context &context = *getCurrentContext();
    if (module.expired() || module.lock()->contextId != context.id)
      return InvalidHandle;
    std::vector<void *> pointers;
    pointers.reserve(values.size());
    for (std::vector<char> &value : values)
      pointers.push_back(value.data());
    ++census.launches, ++census.counts.launches;
    return context.fault =
               launch(*kernel, gridX, blockX, sharedBytes, pointers.data(),
                      census.isCounting ? &census.counts : nullptr);
  };
  return inContext([&] { return submit(census.lastStream = stream, run); });
}

/// For tests: makes the devices of one generation, such as 75. At first they
/// take kernels for any.
void voxEmulatorSetArch(int64_t arch) {
  std::scoped_lock lock(mutex);
  deviceArch = arch;
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
