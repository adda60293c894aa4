//===- RunTool.cpp - What vox-run does ------------------------------------===//

#include "Target/ArgShapes.h"
#include "Target/Signature.h"
#include "Tools/CommonFlags.h"
#include "Tools/Device.h"
#include "Tools/Inputs.h"
#include "Tools/Npy.h"
#include "Tools/OutputFiles.h"
#include "Tools/Print.h"
#include "Tools/Report.h"
#include "Tools/Tools.h"
#include "vox/Compiler/Program.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"

#include <chrono>

using namespace mlir;
using namespace mlir::vox;
namespace cl = llvm::cl;

using Clock = std::chrono::steady_clock;

static double getSecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

namespace {
struct RunRequest {
  std::string source;
  EntryOptions entry;
  CompileOptions options;
  std::vector<std::string> inputs, outputs;
  /// 0 for all cores.
  int32_t threads;
  bool isBenchmark;
  /// Whether a large result is printed in full, and not as a summary.
  bool printsAll;
};

class Runner {
public:
  explicit Runner(const RunRequest &request) : request(request) {}

  LogicalResult run();

private:
  LogicalResult checkCounts(func::FuncOp entry) const;
  LogicalResult readArguments(func::FuncOp entry);
  LogicalResult prepareEntry();
  LogicalResult allocateResults();
  /// For a CUDA target, opens the device and uploads what it expects.
  LogicalResult moveArguments();
  /// Calls the program. On a GPU, its work may still be under way afterward.
  LogicalResult enqueue(bool onlyShapes = false);
  /// Calls the program, and waits for its work.
  LogicalResult call(bool onlyShapes = false);
  /// Runs once under the emulator, and prints its counts of memory traffic.
  LogicalResult printCounts();
  LogicalResult benchmark(double compileSeconds);
  LogicalResult writeResults();
  void printResults();

  const RunRequest &request;
  Program program{llvm::errs()};
  std::unique_ptr<Executable> executable;
  /// The declared element types, since the C ABI doesn't tell i64 from index.
  SmallVector<Type> resultElements;
  std::optional<Device> device;
  /// The rank of each argument that has been read, in the syntax of
  /// --arg-shapes: "?x?" for rank 2.
  SmallVector<std::string> ranks;
  SmallVector<Tensor, 0> arguments, results;
  SmallVector<DLTensor> argumentViews, resultViews;
};
} // namespace

LogicalResult Runner::checkCounts(func::FuncOp entry) const {
  auto fail = [&](size_t expected, StringRef what, size_t found,
                  StringRef flag) {
    return emitError(entry.getLoc())
           << "@" << entry.getName() << " needs one " << flag << " for each "
           << what << ", " << expected << " in all, but got " << found;
  };
  if (request.inputs.size() != entry.getNumArguments())
    return fail(entry.getNumArguments(), "argument", request.inputs.size(),
                "--input");
  if (!request.outputs.empty() &&
      request.outputs.size() != entry.getNumResults())
    return fail(entry.getNumResults(), "result", request.outputs.size(),
                "--output");
  return success();
}

/// Reads the arguments that haven't been read yet, and gives each unranked one
/// the rank of its input.
LogicalResult Runner::readArguments(func::FuncOp entry) {
  for (auto [path, argument] : llvm::drop_begin(
           llvm::zip(request.inputs, entry.getArguments()), ranks.size())) {
    TensorType type = asTensor(argument.getType());
    if (!type)
      return Signature::get(entry);
    llvm::Expected<Input> input = readInput(path, type);
    if (!input)
      return emitError(argument.getLoc(), "argument ")
             << argument.getArgNumber() << ": "
             << llvm::toString(input.takeError());
    ranks.push_back(toString(
        SmallVector<int64_t>(input->shape.size(), ShapedType::kDynamic)));
    llvm::move(input->parts, std::back_inserter(arguments));
  }
  if (ranks.empty())
    return success();
  return program.select(
      {entry.getName().str(), llvm::join(ranks, ","), std::nullopt});
}

/// Leaves the function to run as the only public one, with its arguments read.
LogicalResult Runner::prepareEntry() {
  FailureOr<func::FuncOp> entry = program.select(
      {request.entry.function, request.entry.argShapes, std::nullopt});
  if (failed(entry))
    return failure();
  if (request.entry.vjp) {
    // The ranks of the cotangents follow from those of the arguments.
    if (request.inputs.size() < entry->getNumArguments())
      return checkCounts(*entry);
    if (failed(readArguments(*entry)))
      return failure();
    entry = program.select(
        {entry->getName().str(), std::nullopt, request.entry.vjp});
  }
  if (failed(entry) || failed(checkCounts(*entry)) ||
      failed(readArguments(*entry)))
    return failure();
  program.exportOnly(*entry);
  for (Type type : entry->getResultTypes())
    resultElements.push_back(getElementTypeOrSelf(type));
  for (Tensor &tensor : arguments)
    argumentViews.push_back(tensor.getView());
  return success();
}

LogicalResult Runner::moveArguments() {
  if (!isCuda(request.options.backend))
    return success();
  if (failed(report(device.emplace().open(request.options.backend ==
                                          Backend::CudaEmulated))))
    return failure();
  for (auto [i, tensor, view] : llvm::enumerate(arguments, argumentViews))
    if (executable->getSignature().args[i].device == kDLCUDA &&
        failed(report(device->upload(tensor, view))))
      return failure();
  return success();
}

LogicalResult Runner::enqueue(bool onlyShapes) {
  VoxCall call{};
  call.size = sizeof(call);
  call.threads = request.threads;
  auto function = onlyShapes ? &Executable::getShapes : &Executable::run;
  if (std::invoke(function, *executable, argumentViews.data(),
                  resultViews.data(), &call) == VoxSuccess)
    return success();
  llvm::errs() << call.error << "\n";
  return failure();
}

LogicalResult Runner::call(bool onlyShapes) {
  if (failed(enqueue(onlyShapes)))
    return failure();
  return device ? report(device->wait()) : success();
}

LogicalResult Runner::allocateResults() {
  const VoxSignature &signature = executable->getSignature();
  for (const VoxParameter &result :
       ArrayRef(signature.results, signature.num_results))
    results.push_back(
        {getDLDataType(result), SmallVector<int64_t>(result.rank), nullptr});
  for (Tensor &tensor : results)
    resultViews.push_back(tensor.getView());
  if (failed(call(/*onlyShapes=*/true)))
    return failure();
  for (auto [tensor, view] : llvm::zip_equal(results, resultViews)) {
    if (failed(report(
            Tensor::allocate(tensor.type, tensor.shape).moveInto(tensor))))
      return failure();
    view = tensor.getView();
    if (device && failed(report(device->allocate(tensor, view))))
      return failure();
  }
  return success();
}

LogicalResult Runner::printCounts() {
  LogicalResult result = success();
  emulator::Counts counts = Device::count([&] { result = enqueue(); });
  if (failed(result))
    return failure();
  auto printRatio = [](StringRef title, int64_t part, int64_t whole) {
    if (whole)
      llvm::outs() << llvm::formatv("{0}: {1:F2} ({2} of {3})\n", title,
                                    static_cast<double>(part) / whole, part,
                                    whole);
  };
  llvm::outs() << "launches: " << counts.launches << "\n";
  printRatio("L2 bytes over compulsory bytes", counts.l2Bytes,
             counts.compulsoryBytes);
  printRatio("share of loaded bytes in 16-byte loads", counts.wideLoadedBytes,
             counts.loadedBytes);
  printRatio("shared-memory wavefronts over ideal", counts.wavefronts,
             counts.idealWavefronts);
  llvm::outs() << llvm::formatv(
      "uploaded bytes: {0}\ndownloaded bytes: {1}\nwaits: {2}\n",
      counts.uploadedBytes, counts.downloadedBytes, counts.waits);
  return success();
}

LogicalResult Runner::benchmark(double compileSeconds) {
  llvm::outs() << llvm::formatv("compile time: {0:F1} ms\n",
                                compileSeconds * 1e3);
  if (request.options.backend == Backend::CudaEmulated)
    return printCounts();
  constexpr double kSeconds = 0.5;
  constexpr size_t kMinRuns = 5;
  std::vector<double> times;
  for (Clock::time_point begin = Clock::now();
       times.size() < kMinRuns || getSecondsSince(begin) < kSeconds;) {
    Clock::time_point start = Clock::now();
    if (failed(call()))
      return failure();
    times.push_back(getSecondsSince(start));
  }
  llvm::sort(times);
  double median = times[times.size() / 2], bytes = 0;
  for (Tensor &tensor : llvm::concat<Tensor>(arguments, results))
    bytes += static_cast<double>(tensor.getBytes().size());
  llvm::outs() << llvm::formatv(
      "run time: {0:F6} ms (median of {1})\n"
      "throughput: {2:F2} GB/s (arguments and results)\n",
      median * 1e3, times.size(), bytes / median / 1e9);
  return success();
}

LogicalResult Runner::writeResults() {
  auto headers = llvm::map_to_vector(results, getNpyHeader);
  SmallVector<OutputFile> files;
  for (auto [path, header, tensor] :
       llvm::zip_equal(request.outputs, headers, results))
    files.push_back({path, {header, llvm::toStringRef(tensor.getBytes())}});
  return report(writeFiles(files));
}

void Runner::printResults() {
  // NumPy starts to abbreviate at the same size.
  constexpr int64_t kMaxPrintedElements = 1000;
  bool hasSummary = false;
  for (auto [element, tensor] : llvm::zip_equal(resultElements, results)) {
    auto type = RankedTensorType::get(tensor.shape, element);
    if (request.printsAll || type.getNumElements() <= kMaxPrintedElements) {
      printElements(llvm::outs(), tensor, type);
    } else {
      printSummary(llvm::outs(), tensor, type);
      hasSummary = true;
    }
  }
  if (hasSummary)
    llvm::outs() << "For all the elements, give --print-all, or "
                    "--output=FILE.npy for each result.\n";
}

LogicalResult Runner::run() {
  if (failed(report(checkOutputPaths(request.outputs, request.source))))
    return failure();
  std::unique_ptr<llvm::MemoryBuffer> source = readSource(request.source);
  if (!source || failed(program.parse(std::move(source))) ||
      failed(prepareEntry()))
    return failure();

  Clock::time_point start = Clock::now();
  executable = program.compile(request.options);
  double compileSeconds = getSecondsSince(start);
  if (!executable || failed(moveArguments()) || failed(allocateResults()) ||
      failed(call()) ||
      (request.isBenchmark && failed(benchmark(compileSeconds))))
    return failure();
  for (auto [tensor, view] : llvm::zip_equal(results, resultViews))
    if (device && failed(report(device->download(tensor, view))))
      return failure();
  if (!request.outputs.empty())
    return writeResults();
  if (!request.isBenchmark)
    printResults();
  return success();
}

int vox::voxRunMain(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  CommonFlags flags;
  cl::list<std::string> inputs(
      "input", cl::value_desc("path"), flags.in,
      cl::desc("An .npy file for each argument. Strings may also be a folder "
               "of files, or any other file"));
  cl::list<std::string> outputs(
      "output", cl::value_desc("path"), flags.in,
      cl::desc("An .npy file for each result (default: print them)"));
  cl::opt<int32_t> threads("threads", cl::value_desc("N"), flags.in,
                           cl::desc("The most threads (default: all cores)"));
  cl::opt<bool> benchmark(
      "benchmark", flags.in,
      cl::desc(
          "Print compile time, run time and GB/s, or the emulator's counts"));
  cl::opt<bool> printAll(
      "print-all", flags.in,
      cl::desc("Print large results in full (default: as a summary)"));
  flags.parse(argc, argv, "Compiles a Vox program and runs it\n");
  if (threads < 0)
    return failed(
        report("--threads must not be negative, but is " + Twine(threads)));

  RunRequest request{flags.source,
                     flags.getEntryOptions(),
                     flags.getCompileOptions(),
                     inputs,
                     outputs,
                     threads,
                     benchmark,
                     printAll};
  request.options.useThreads = threads != 1;
  return failed(Runner(request).run());
}
