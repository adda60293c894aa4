//===- Programs.cpp - Building, rewriting and compiling programs ----------===//
//
// Between these functions, Python holds a program as bytecode.
//
//===----------------------------------------------------------------------===//

#include "Binding.h"
#include "Conversion/Passes.h"
#include "Conversion/TFToVox/Export.h"
#include "Dialect/Vox/IR/Elements.h"
#include "Target/Signature.h"
#include "Tracing/Results.h"
#include "Tracing/Trace.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/DebugStringHelper.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::vox;
using namespace mlir::vox::python;

static std::string join(ArrayRef<Message> messages) {
  return llvm::join(llvm::map_range(messages, std::mem_fn(&Message::str)),
                    "\n");
}

static PyObject *raiseMessages(const Program &program) {
  return raiseValueError(join(program.getMessages()));
}

/// Returns (shape, element). The shape is None if it has no rank.
static PyObject *describeType(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  PyObject *shape =
      tensor && !tensor.hasRank()
          ? Py_NewRef(Py_None)
          : toTuple(tensor ? tensor.getShape() : ArrayRef<int64_t>(),
                    [](int64_t size) {
                      return PyLong_FromLongLong(
                          ShapedType::isDynamic(size) ? -1 : size);
                    });
  return Py_BuildValue(
      "NN", shape,
      toText(debugString(tensor ? tensor.getElementType() : type)));
}

/// Returns (bytecode, argument types, result types).
static PyObject *store(Program &program) {
  FailureOr<func::FuncOp> entry = program.select({});
  std::string code;
  llvm::raw_string_ostream stream(code);
  if (failed(entry) || failed(writeBytecodeToFile(program.getModule(), stream)))
    return raiseMessages(program);
  return Py_BuildValue("y#NN", code.data(),
                       static_cast<Py_ssize_t>(code.size()),
                       toTuple(entry->getArgumentTypes(), describeType),
                       toTuple(entry->getResultTypes(), describeType));
}

static PyObject *startTrace(PyObject *, PyObject *) {
  return wrap(std::make_unique<Trace>());
}

static PyObject *applyStep(PyObject *, PyObject *arguments) {
  Trace *trace = nullptr;
  const char *name = nullptr, *element = nullptr;
  Step step;
  if (!PyArg_ParseTuple(arguments, "O&sO&O&sO&(O&II)", unwrap<Trace>, &trace,
                        &name, toIntegers, &step.operands, toIntegers,
                        &step.numbers, &element, toBytes, &step.data, toBytes,
                        &step.file, &step.line, &step.column))
    return nullptr;
  step.name = name;
  step.element = element;
  size_t before = trace->program.getMessages().size();
  FailureOr<SmallVector<int64_t>> results = trace->apply(step);
  if (failed(results))
    return raiseValueError(trace->program.getMessages()[before].text);
  return toTuple(*results, [&](int64_t number) {
    return Py_BuildValue("LN", static_cast<long long>(number),
                         describeType(trace->getType(number)));
  });
}

static PyObject *finishTrace(PyObject *, PyObject *arguments) {
  Trace *trace = nullptr;
  SmallVector<int64_t> results;
  if (!PyArg_ParseTuple(arguments, "O&O&", unwrap<Trace>, &trace, toIntegers,
                        &results))
    return nullptr;
  return failed(trace->finish(results)) ? raiseMessages(trace->program)
                                        : store(trace->program);
}

/// Stores only the entry that `options` select, with its final types.
static PyObject *isolate(StringRef source, StringRef name,
                         const EntryOptions &options) {
  Program program;
  LogicalResult result = withoutGil([&]() -> LogicalResult {
    if (failed(program.parse(source, name)))
      return failure();
    FailureOr<func::FuncOp> entry = program.select(options);
    if (failed(entry))
      return failure();
    program.exportOnly(*entry);
    if (failed(program.prepare()))
      return failure();
    return Signature::get(*program.select({}));
  });
  return failed(result) ? raiseMessages(program) : store(program);
}

static PyObject *declare(PyObject *, PyObject *arguments) {
  StringRef source, name;
  const char *function = nullptr;
  if (!PyArg_ParseTuple(arguments, "O&O&s", toBytes, &source, toBytes, &name,
                        &function))
    return nullptr;
  Program program;
  FailureOr<func::FuncOp> entry = withoutGil([&]() -> FailureOr<func::FuncOp> {
    if (failed(program.parse(source, name)))
      return failure();
    return program.select({function, std::nullopt, std::nullopt});
  });
  return failed(entry) ? raiseMessages(program)
                       : toTuple(entry->getArgumentTypes(), describeType);
}

static PyObject *specialize(PyObject *, PyObject *arguments) {
  StringRef source, name;
  const char *function = nullptr, *shapes = nullptr;
  if (!PyArg_ParseTuple(arguments, "O&O&sz", toBytes, &source, toBytes, &name,
                        &function, &shapes))
    return nullptr;
  EntryOptions options{function, std::nullopt, std::nullopt};
  if (shapes)
    options.argShapes = shapes;
  return isolate(source, name, options);
}

/// Takes (shape, element, bytes). Null if that raised an error.
static DenseElementsAttr toConstant(PyObject *item, MLIRContext *context) {
  SmallVector<int64_t> shape;
  const char *element = nullptr;
  StringRef data;
  if (!PyArg_ParseTuple(item, "O&sO&", toIntegers, &shape, &element, toBytes,
                        &data))
    return nullptr;
  return getElementsFromBytes(
      RankedTensorType::get(shape, parseType(element, context)), data);
}

/// TensorFlow locates an op by its whole stack of calls. This finds the
/// innermost that isn't in one of `libraries`.
static Location findUsersLine(Location stack, ArrayRef<StringRef> libraries) {
  SmallVector<FileLineColLoc> frames;
  stack->walk([&](Location loc) {
    if (auto frame = dyn_cast<FileLineColLoc>(loc))
      frames.push_back(frame);
    return WalkResult::advance();
  });
  auto isUsers = [&](FileLineColLoc frame) {
    return llvm::none_of(libraries, [&](StringRef folder) {
      return frame.getFilename().strref().starts_with(folder);
    });
  };
  // The innermost is TensorFlow's own, and comes first only in some releases.
  if (!frames.empty() && isUsers(frames.front()))
    std::reverse(frames.begin(), frames.end());
  auto *found = llvm::find_if(frames, isUsers);
  return found == frames.end() ? stack : *found;
}

static PyObject *importTensorFlow(PyObject *, PyObject *arguments) {
  StringRef text, name, folders;
  PyObject *captures = nullptr;
  if (!PyArg_ParseTuple(arguments, "O&O&O!O&", toBytes, &text, toBytes, &name,
                        &PyTuple_Type, &captures, toBytes, &folders))
    return nullptr;
  Program program;
  OwningOpRef<ModuleOp> parsed =
      parseSourceString<ModuleOp>(text, &program.getContext(), name);
  if (!parsed)
    return raiseMessages(program);
  SmallVector<StringRef> libraries(llvm::split(folders, '\0'));
  parsed->walk([&](Operation *op) {
    op->setLoc(findUsersLine(op->getLoc(), libraries));
    for (Region &region : op->getRegions())
      for (BlockArgument argument : region.getArguments())
        argument.setLoc(op->getLoc());
  });
  program.getModule().getBodyRegion().takeBody(parsed->getBodyRegion());
  if (failed(tf::prepareExport(program.getModule())))
    return raiseMessages(program);
  FailureOr<func::FuncOp> entry = program.select({});
  if (failed(entry))
    return raiseMessages(program);
  Py_ssize_t count = PyTuple_Size(captures);
  if (count > entry->getNumArguments())
    return raiseValueError("the export lacks the arguments for its weights");
  SmallVector<DenseElementsAttr> values(entry->getNumArguments() - count);
  for (Py_ssize_t i : llvm::seq(count))
    if (!values.emplace_back(
            toConstant(PyTuple_GetItem(captures, i), &program.getContext())))
      return nullptr;
  tf::bindArguments(*entry, values);
  return failed(withoutGil([&] { return program.prepare(); }))
             ? raiseMessages(program)
             : store(program);
}

static PyObject *differentiate(PyObject *, PyObject *arguments) {
  StringRef code;
  SmallVector<int64_t> wrt;
  int withResults = 0;
  if (!PyArg_ParseTuple(arguments, "O&O&p", toBytes, &code, toIntegers, &wrt,
                        &withResults))
    return nullptr;
  VjpOptions vjp{{wrt.begin(), wrt.end()}, withResults != 0};
  return isolate(code, "", {"", std::nullopt, vjp});
}

/// A function of bytecode, which `Use` gets with its calls inlined.
template <PyObject *(*Use)(Program &, func::FuncOp)>
static PyObject *withEntry(PyObject *, PyObject *bytes) {
  StringRef code;
  if (!toBytes(bytes, &code))
    return nullptr;
  Program program;
  if (failed(program.parse(code, "")) || failed(program.prepare()))
    return raiseMessages(program);
  FailureOr<func::FuncOp> entry = program.select({});
  return failed(entry) ? raiseMessages(program) : Use(program, *entry);
}

static PyObject *sinkTransposes(Program &program, func::FuncOp entry) {
  auto permutations = leaveTranspositionsToCaller(entry);
  if (failed(permutations))
    return raiseMessages(program);
  return Py_BuildValue("NN", store(program), toTuple(*permutations, toInts));
}

static PyObject *deriveSizes(Program &, func::FuncOp entry) {
  auto steps = deriveResultSizes(entry);
  if (failed(steps))
    Py_RETURN_NONE;
  return toTuple(*steps, [](const SizeStep &step) {
    return Py_BuildValue("NN", toText(step.name), toInts(step.operands));
  });
}

/// Text is for users to keep, so it has none of the internal ops.
static PyObject *toMlir(Program &program, func::FuncOp) {
  PassManager pm(&program.getContext());
  pm.addPass(createCSEPass());
  pm.addPass(createChecksToAssertsPass());
  if (failed(pm.run(program.getModule())))
    return raiseMessages(program);
  return toText(debugString(program.getModule()) + "\n");
}

static FailureOr<std::vector<BlockSweep>> cut(Program &program, StringRef code,
                                              StringRef axes) {
  if (failed(program.parse(code, "")))
    return failure();
  FailureOr<func::FuncOp> entry = program.select({});
  if (failed(entry))
    return failure();
  return program.cut(*entry, axes);
}

static PyObject *describeSweep(ModuleOp module, const BlockSweep &sweep) {
  auto describeRead = [](const BlockSweep::Read &read) {
    return Py_BuildValue("IN", read.tensor,
                         toTuple(read.steps, [](auto &steps) {
                           return toTuple(steps, PyFloat_FromDouble);
                         }));
  };
  auto function = module.lookupSymbol<func::FuncOp>(sweep.name);
  auto describeWrite = [&](size_t i) {
    const BlockSweep::Write &write = sweep.writes[i];
    Type element = getElementTypeOrSelf(function.getResultTypes()[i]);
    return Py_BuildValue("IiNN", write.tensor, static_cast<int>(write.combiner),
                         toTuple(write.dims, PyLong_FromLong),
                         toText(debugString(element)));
  };
  return Py_BuildValue("NNINN", toText(sweep.name),
                       toText(sweep.getRegionsName()), sweep.rank,
                       toTuple(sweep.reads, describeRead),
                       toTuple(llvm::seq(sweep.writes.size()), describeWrite));
}

static PyObject *planSweeps(PyObject *, PyObject *arguments) {
  StringRef code;
  const char *axes = nullptr;
  if (!PyArg_ParseTuple(arguments, "O&s", toBytes, &code, &axes))
    return nullptr;
  Program program;
  FailureOr<std::vector<BlockSweep>> sweeps =
      withoutGil([&] { return cut(program, code, axes); });
  if (failed(sweeps))
    return raiseMessages(program);
  return toTuple(*sweeps, [&](const BlockSweep &sweep) {
    return describeSweep(program.getModule(), sweep);
  });
}

static PyObject *compile(PyObject *, PyObject *arguments) {
  StringRef code, folder;
  const char *target = nullptr, *arch = nullptr;
  const char *axes = nullptr, *function = nullptr;
  unsigned long long maxBytes = 0;
  int explains = 0;
  if (!PyArg_ParseTuple(arguments, "O&(ss)O&Kp|(ss)", toBytes, &code, &target,
                        &arch, toBytes, &folder, &maxBytes, &explains, &axes,
                        &function))
    return nullptr;
  CompileOptions options;
  options.backend = llvm::StringSwitch<Backend>(target)
                        .Case("cuda", Backend::Cuda)
                        .Case("cuda-emulated", Backend::CudaEmulated)
                        .Default(Backend::Cpu);
  options.gpuArch = arch;
  options.explain = explains;
  Program program;
  SharedExecutable executable = withoutGil([&]() -> SharedExecutable {
    if (axes
            ? failed(cut(program, code, axes)) ||
                  failed(program.select({function, std::nullopt, std::nullopt}))
            : failed(program.parse(code, "")))
      return nullptr;
    return program.compile(options, {folder.str(), maxBytes});
  });
  if (!executable)
    return raiseMessages(program);
  const VoxSignature &signature = executable->getSignature();
  PyObject *isOnHost = toTuple(ArrayRef(signature.args, signature.num_args),
                               [](const VoxParameter &arg) {
                                 return PyBool_FromLong(arg.device == kDLCPU);
                               });
  return Py_BuildValue("NNN",
                       wrap(std::make_unique<SharedExecutable>(executable)),
                       isOnHost, toText(join(program.getMessages())));
}

bool python::addPrograms(PyObject *module) {
  static PyMethodDef functions[] = {
      {"start_trace", startTrace, METH_NOARGS, nullptr},
      {"apply_step", applyStep, METH_VARARGS, nullptr},
      {"finish_trace", finishTrace, METH_VARARGS, nullptr},
      {"declare", declare, METH_VARARGS, nullptr},
      {"specialize", specialize, METH_VARARGS, nullptr},
      {"import_tensorflow", importTensorFlow, METH_VARARGS, nullptr},
      {"differentiate", differentiate, METH_VARARGS, nullptr},
      {"sink_transposes", withEntry<sinkTransposes>, METH_O, nullptr},
      {"derive_sizes", withEntry<deriveSizes>, METH_O, nullptr},
      {"to_mlir", withEntry<toMlir>, METH_O, nullptr},
      {"plan_sweeps", planSweeps, METH_VARARGS, nullptr},
      {"compile", compile, METH_VARARGS, nullptr},
      {}};
  return PyModule_AddFunctions(module, functions) == 0;
}
