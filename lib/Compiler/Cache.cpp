//===- Cache.cpp - Compiled code on disk ----------------------------------===//
//
// A file is named by its key, and holds a checksum and an object. It appears by
// a rename, so processes need no lock. LLVM's own cache has no checksum, and
// its pruning prints warnings and may end the process.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Cache.h"
#include "Codegen/LLVM/TargetMachine.h"
#include "Codegen/Schedule/Machine.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Target/TargetMachine.h"

#include <dlfcn.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::vox;
namespace fs = llvm::sys::fs;

static constexpr StringLiteral kExtension = ".vox";

static std::string hash(ArrayRef<StringRef> pieces) {
  llvm::BLAKE3 hasher;
  for (StringRef piece : pieces) {
    hasher.update(std::to_string(piece.size()) + ":");
    hasher.update(piece);
  }
  return llvm::toHex(hasher.final(), /*LowerCase=*/true);
}

/// Whoever can write to the cache can run code as its user.
static bool isPrivate(const fs::file_status &status) {
  return status.getUser() == geteuid() &&
         !(status.permissions() & (fs::group_write | fs::others_write));
}

/// Two builds of one version may generate different code, so the size and the
/// time of the file that holds this function count too.
static std::string describeBuild() {
  Dl_info self{};
  fs::file_status file;
  // A program's own name may be relative to the PATH.
  if (!dladdr(reinterpret_cast<void *>(describeBuild), &self) ||
      fs::status(self.dli_fname, file))
    std::ignore = fs::status(fs::getMainExecutable(nullptr, nullptr), file);
  return llvm::formatv(
      "{0} {1} {2} {3}", VOX_VERSION, LLVM_VERSION_STRING, file.getSize(),
      file.getLastModificationTime().time_since_epoch().count());
}

static llvm::Expected<std::string>
describeTarget(const CompileOptions &options) {
  auto machine = createMachine(options.triple, options.cpu);
  if (!machine)
    return machine.takeError();
  Cpu cpu = llvm::cantFail(Cpu::describe(options.triple, options.cpu));
  // The host's features come in the order of a hash table.
  auto features =
      llvm::to_vector(llvm::split((*machine)->getTargetFeatureString(), ','));
  llvm::sort(features);
  return llvm::formatv(
      "{0} {1} {2} {3} {4} {5} {6} {7} {8} {9}",
      (*machine)->getTargetTriple().str(), (*machine)->getTargetCPU(),
      llvm::join(features, ","), cpu.l1Bytes, cpu.l2Bytes,
      static_cast<int>(options.backend), options.useThreads, options.prefix,
      options.gpuArch, isCuda(options.backend) ? findLibdevice() : "");
}

CacheEntry::CacheEntry(const CacheOptions &cache, ModuleOp module,
                       const CompileOptions &options)
    : cache(cache) {
  // A hit would leave out what the passes print.
  if (cache.folder.empty() || options.explain || options.hasPassFlags)
    return;
  fs::file_status folder;
  if (fs::create_directories(cache.folder, true, fs::owner_all) ||
      fs::status(cache.folder, folder) || !isPrivate(folder))
    return;
  std::optional<std::string> target =
      llvm::expectedToOptional(describeTarget(options));
  std::string bytecode;
  llvm::raw_string_ostream stream(bytecode);
  if (!target || failed(writeBytecodeToFile(module, stream)))
    return;
  static const std::string build = describeBuild();
  key = hash({build, *target, bytecode});
  path = (cache.folder + "/" + key + kExtension).str();
}

std::optional<std::string> CacheEntry::read() const {
  int file = -1;
  if (path.empty() || !fs::is_regular_file(path) ||
      fs::openFileForRead(path, file))
    return std::nullopt;
  llvm::scope_exit closing([&] { close(file); });
  fs::file_status status;
  if (fs::status(file, status) || !isPrivate(status) ||
      status.getSize() > cache.maxBytes)
    return std::nullopt;
  // A volatile file is read and not mapped, which is safe if it shrinks.
  auto buffer = llvm::MemoryBuffer::getOpenFile(file, path, status.getSize(),
                                                /*RequiresNullTerminator=*/true,
                                                /*IsVolatile=*/true);
  if (!buffer)
    return std::nullopt;
  auto [checksum, object] = (*buffer)->getBuffer().split('\n');
  if (checksum != hash({key, object}))
    return std::nullopt;
  std::ignore = fs::setLastAccessAndModificationTime(
      file, std::chrono::system_clock::now());
  return object.str();
}

/// Removes the files that were used longest ago, with those that a process left
/// half written.
static void prune(const CacheOptions &cache) {
  std::vector<std::tuple<llvm::sys::TimePoint<>, uint64_t, std::string>> files;
  uint64_t total = 0;
  std::error_code error;
  for (fs::directory_iterator it(cache.folder, error), end; !error && it != end;
       it.increment(error)) {
    StringRef name = llvm::sys::path::filename(it->path());
    StringRef stem = name.take_while(llvm::isHexDigit);
    auto status = it->status();
    if (!status || stem.size() != size_t{2} * LLVM_BLAKE3_OUT_LEN ||
        !name.drop_front(stem.size()).starts_with(kExtension))
      continue;
    files.emplace_back(status->getLastModificationTime(), status->getSize(),
                       it->path());
    total += status->getSize();
  }
  llvm::sort(files);
  for (const auto &[time, size, path] : files) {
    if (total <= cache.maxBytes)
      break;
    std::ignore = fs::remove(path);
    total -= size;
  }
}

void CacheEntry::write(StringRef object) const {
  int file = -1;
  std::string temporary =
      llvm::formatv("{0}.{1}", path, llvm::sys::Process::GetRandomNumber());
  if (path.empty() ||
      fs::openFileForWrite(temporary, file, fs::CD_CreateNew, fs::OF_None,
                           fs::owner_read | fs::owner_write))
    return;
  llvm::raw_fd_ostream stream(file, /*shouldClose=*/true);
  stream << hash({key, object}) << '\n' << object;
  stream.close();
  if (stream.has_error() || fs::rename(temporary, path))
    std::ignore = fs::remove(temporary);
  stream.clear_error();
  prune(cache);
}
