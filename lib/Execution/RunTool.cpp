//===- RunTool.cpp - What vox-run does ------------------------------------===//

#include "Execution/RunTool.h"
#include "Execution/Device.h"
#include "Execution/Inputs.h"
#include "Execution/Jit.h"
#include "Execution/Npy.h"
#include "Target/Exports.h"
#include "Target/OutputFiles.h"

#include "mlir/IR/AsmState.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>

using namespace mlir;
using namespace mlir::vox;

using Clock = std::chrono::steady_clock;

static double getSecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

namespace {
class Runner {
public:
  explicit Runner(const RunRequest &request) : request(request) {}

  LogicalResult run();

private:
  LogicalResult checkCounts(func::FuncOp entry) const;
  LogicalResult readArguments(func::FuncOp entry);
  LogicalResult prepareEntry();
  LogicalResult allocateResults(const Signature &signature,
                                Jit::Function *shapes);
  LogicalResult moveArguments(const Signature &signature);
  LogicalResult call(Jit::Function *function);
  LogicalResult benchmark(Jit::Function *function, double compileSeconds);
  LogicalResult writeResults();
  void printResults(const Signature &signature);

  const RunRequest &request;
  Program program;
  std::optional<Device> device;
  /// For --arg-shapes, of each argument that has been read.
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

/// Reads those that haven't been read, and gives each unranked one the rank of
/// its input.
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
  return ranks.empty() ? success()
                       : program.pinShapes(entry, llvm::join(ranks, ","));
}

/// Leaves the function to run as the only public one, with its arguments read.
LogicalResult Runner::prepareEntry() {
  FailureOr<func::FuncOp> entry = program.findEntry(request.function);
  if (failed(entry) || (request.argShapes &&
                        failed(program.pinShapes(*entry, *request.argShapes))))
    return failure();
  program.exportOnly(*entry);
  if (request.vjp) {
    // The ranks of the cotangents follow from those of the arguments.
    if (request.inputs.size() < entry->getNumArguments())
      return checkCounts(*entry);
    if (failed(readArguments(*entry)))
      return failure();
    entry = program.differentiate(*entry, *request.vjp);
  }
  if (failed(entry) || failed(checkCounts(*entry)) ||
      failed(readArguments(*entry)))
    return failure();
  program.exportOnly(*entry);
  for (Tensor &tensor : arguments)
    argumentViews.push_back(tensor.getView());
  return success();
}

LogicalResult Runner::moveArguments(const Signature &signature) {
  if (!isCuda(request.options.backend))
    return success();
  if (failed(report(device.emplace().open(request.options.backend ==
                                          Backend::CudaEmulated))))
    return failure();
  for (auto [parameter, tensor, view] :
       llvm::zip_equal(signature.arguments, arguments, argumentViews))
    if (parameter.device == kDLCUDA &&
        failed(report(device->upload(tensor, view))))
      return failure();
  return success();
}

LogicalResult Runner::call(Jit::Function *function) {
  VoxCall call{};
  call.size = sizeof(call);
  call.threads = request.threads;
  if (function(argumentViews.data(), resultViews.data(), &call) == VoxSuccess)
    return device ? report(device->wait()) : success();
  llvm::errs() << call.error << "\n";
  return failure();
}

LogicalResult Runner::allocateResults(const Signature &signature,
                                      Jit::Function *shapes) {
  for (const Signature::Parameter &result : signature.results)
    results.push_back({*getDLDataType(result.type.getElementType()),
                       SmallVector<int64_t>(result.type.getRank()), nullptr});
  for (Tensor &tensor : results)
    resultViews.push_back(tensor.getView());
  if (failed(call(shapes)))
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

LogicalResult Runner::benchmark(Jit::Function *function,
                                double compileSeconds) {
  constexpr double kSeconds = 0.5;
  constexpr size_t kMinRuns = 5;
  std::vector<double> times;
  for (Clock::time_point begin = Clock::now();
       times.size() < kMinRuns || getSecondsSince(begin) < kSeconds;) {
    Clock::time_point start = Clock::now();
    if (failed(call(function)))
      return failure();
    times.push_back(getSecondsSince(start));
  }
  llvm::sort(times);
  double median = times[times.size() / 2], bytes = 0;
  for (Tensor &tensor : llvm::concat<Tensor>(arguments, results))
    bytes += static_cast<double>(tensor.getBytes().size());
  llvm::outs() << llvm::formatv(
      "compile time: {0:F1} ms\nrun time: {1:F6} ms (median of {2})\n"
      "throughput: {3:F2} GB/s (arguments and results)\n",
      compileSeconds * 1e3, median * 1e3, times.size(), bytes / median / 1e9);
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

void Runner::printResults(const Signature &signature) {
  AsmState state(&program.getContext(),
                 OpPrintingFlags().printLargeElementsAttrWithHex(-1));
  for (auto [result, tensor] : llvm::zip_equal(signature.results, results)) {
    RankedTensorType type = result.type.clone(tensor.shape);
    ArrayRef<char> bytes = tensor.getBytes();
    DenseElementsAttr elements =
        tensor.type.code == VoxBoolCode
            ? DenseElementsAttr::get(
                  type, llvm::map_to_vector(
                            bytes, [](char byte) { return byte != 0; }))
            : DenseElementsAttr::getFromRawBuffer(type, bytes);
    elements.print(llvm::outs(), state);
    llvm::outs() << "\n";
  }
}

LogicalResult Runner::run() {
  if (failed(report(checkOutputPaths(request.outputs, request.source))) ||
      failed(program.load(request.source)) || failed(prepareEntry()))
    return failure();

  Clock::time_point start = Clock::now();
  CompileOptions options = request.options;
  options.useThreads = request.threads != 1;
  options.exportName = "main";
  std::optional<CompiledProgram> compiled = program.compile(options);
  Jit jit;
  Jit::Function *shapes = nullptr, *function = nullptr;
  std::string symbol = options.prefix + *options.exportName;
  if (!compiled || failed(report(jit.load(*compiled))) ||
      failed(
          report(jit.lookup(symbol + kShapesExportSuffix).moveInto(shapes))) ||
      failed(report(jit.lookup(symbol).moveInto(function))))
    return failure();
  double compileSeconds = getSecondsSince(start);

  const Signature &signature = compiled->signatures.front();
  if (failed(moveArguments(signature)) ||
      failed(allocateResults(signature, shapes)) || failed(call(function)) ||
      (request.isBenchmark && failed(benchmark(function, compileSeconds))))
    return failure();
  for (auto [tensor, view] : llvm::zip_equal(results, resultViews))
    if (device && failed(report(device->download(tensor, view))))
      return failure();
  if (!request.outputs.empty())
    return writeResults();
  if (!request.isBenchmark)
    printResults(signature);
  return success();
}

LogicalResult vox::runProgram(const RunRequest &request) {
  if (request.threads < 0)
    return report("--threads must not be negative, but is " +
                  Twine(request.threads));
  return Runner(request).run();
}
