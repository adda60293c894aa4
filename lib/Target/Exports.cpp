//===- Exports.cpp - The functions of the C ABI ---------------------------===//

#include "Target/Exports.h"
#include "Codegen/Passes.h"
#include "Target/LinkRuntime.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace mlir;
using namespace mlir::vox;

static_assert(sizeof(VoxCall::error) == kErrorSize);

static bool isIdentifier(StringRef name) {
  return !name.empty() && !llvm::isDigit(name.front()) &&
         llvm::all_of(name,
                      [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

/// Whether C, C++, their library or the generated header has a use for `name`.
static bool isReserved(StringRef name, const llvm::Module &module) {
  static constexpr StringLiteral words =
      "DLTensor VOX_LENDS_THREADS VoxCall VoxParameter VoxSignature alignas "
      "alignof and asm auto bool break case catch char "
      "class const constexpr continue decltype default delete do double else "
      "enum explicit export extern false float for friend goto if inline int "
      "long main mutable namespace new noexcept not nullptr operator or "
      "private "
      "protected public register restrict return short signed sizeof static "
      "struct switch template this throw true try typedef typeid typename "
      "typeof union unsigned using virtual void volatile while xor";
  llvm::LibFunc function{};
  return llvm::is_contained(llvm::split(words, ' '), name) ||
         llvm::TargetLibraryInfoImpl(module.getTargetTriple())
             .getLibFunc(name, function);
}

namespace {
class Exporter {
public:
  explicit Exporter(llvm::Module &module)
      : module(module), ir(module.getContext()) {}

  /// `setsShapes` has an entry for each argument.
  LogicalResult add(const Signature &signature, StringRef symbol,
                    ArrayRef<bool> setsShapes, bool withSignature);

private:
  llvm::Constant *addTable(ArrayRef<llvm::Constant *> fields);
  llvm::Constant *getInteger(int64_t value) {
    return llvm::ConstantInt::getSigned(ir.getInt64Ty(), value);
  }
  llvm::Function *addThunk(const Twine &name);
  llvm::Constant *addParameters(ArrayRef<Signature::Parameter> parameters,
                                ArrayRef<bool> setsShapes);
  /// Leaves the builder in the new function's body. Null after an error.
  llvm::Function *startExport(const Signature &signature, const Twine &symbol,
                              llvm::FunctionType *type);

  llvm::Module &module;
  llvm::IRBuilder<> ir;
};
} // namespace

llvm::Constant *Exporter::addTable(ArrayRef<llvm::Constant *> fields) {
  llvm::Constant *table =
      llvm::ConstantStruct::getAnon(ir.getContext(), fields);
  auto *global = new llvm::GlobalVariable(
      module, table->getType(), true, llvm::GlobalValue::PrivateLinkage, table);
  global->setAlignment(llvm::Align(8));
  return global;
}

/// Returns a VoxThunk for the function called `name`. The runtime can't call a
/// function of any arity, so the thunk loads the arguments from an array.
llvm::Function *Exporter::addThunk(const Twine &name) {
  llvm::Function *callee = module.getFunction(name.str());
  llvm::Function *thunk = llvm::Function::Create(
      llvm::FunctionType::get(ir.getVoidTy(), {ir.getPtrTy(), ir.getPtrTy()},
                              false),
      llvm::GlobalValue::InternalLinkage, name + ".thunk", module);
  ir.SetInsertPoint(llvm::BasicBlock::Create(ir.getContext(), "", thunk));
  SmallVector<llvm::Value *> arguments;
  for (llvm::Argument &word : llvm::drop_end(callee->args()))
    arguments.push_back(ir.CreateLoad(
        word.getType(), ir.CreateConstGEP1_64(ir.getInt64Ty(), thunk->getArg(0),
                                              word.getArgNo())));
  arguments.push_back(thunk->getArg(1));
  ir.CreateCall(callee, arguments);
  ir.CreateRetVoid();
  return thunk;
}

/// Returns an array of VoxParameter.
llvm::Constant *
Exporter::addParameters(ArrayRef<Signature::Parameter> parameters,
                        ArrayRef<bool> setsShapes) {
  SmallVector<llvm::Constant *> fields;
  for (auto [i, parameter] : llvm::enumerate(parameters)) {
    DLDataType type = *getDLDataType(parameter.type.getElementType());
    auto shape =
        llvm::map_to_vector(parameter.type.getShape(), [&](int64_t size) {
          return getInteger(ShapedType::isDynamic(size) ? -1 : size);
        });
    fields.append({getInteger(parameter.role), getInteger(parameter.device),
                   getInteger(type.code), getInteger(type.bits),
                   getInteger(parameter.type.getRank()), addTable(shape),
                   getInteger(i < setsShapes.size() && setsShapes[i])});
  }
  return addTable(fields);
}

llvm::Function *Exporter::startExport(const Signature &signature,
                                      const Twine &symbol,
                                      llvm::FunctionType *type) {
  std::string name = symbol.str();
  auto fail = [&](StringRef reason) {
    emitError(signature.loc)
        << "@" << signature.name << " would be exported as '" << name << "', "
        << reason;
    return nullptr;
  };
  if (!isIdentifier(name))
    return fail("which is not a C identifier");
  // A static function of the runtime's may have this name, and is renamed.
  if (llvm::GlobalValue *other = module.getNamedValue(name);
      other && other->hasLocalLinkage() &&
      !StringRef(name).starts_with("__vox_"))
    other->setName(name + ".local");
  if (module.getNamedValue(name) || isReserved(name, module))
    return fail("which clashes with another symbol");

  llvm::Function *function = llvm::Function::Create(
      type, llvm::GlobalValue::ExternalLinkage, name, module);
  runOnAnyProcessor(*function);
  ir.SetInsertPoint(llvm::BasicBlock::Create(ir.getContext(), "", function));
  return function;
}

LogicalResult Exporter::add(const Signature &signature, StringRef symbol,
                            ArrayRef<bool> setsShapes, bool withSignature) {
  auto getOptional = [&](StringRef name) -> llvm::Constant * {
    if (llvm::Function *function = module.getFunction(name))
      return function;
    return llvm::ConstantPointerNull::get(ir.getPtrTy());
  };
  auto mayMove = llvm::map_to_vector(signature.arguments,
                                     [&](const Signature::Parameter &argument) {
                                       return getInteger(argument.mayMove);
                                     });
  // A VoxEntry, which starts with a VoxSignature.
  llvm::Constant *entry = addTable(
      {ir.CreateGlobalString(signature.name, "", 0, &module),
       ir.getInt64(signature.arguments.size()),
       ir.getInt64(signature.results.size()),
       addParameters(signature.arguments, setsShapes),
       addParameters(signature.results, {}),
       addThunk(signature.name + kShapesSuffix),
       addThunk(signature.name + kRunSuffix), getOptional("__vox_cuda_finish"),
       getOptional("__vox_cuda_gather"), getOptional("__vox_cuda_move"),
       addTable(mayMove)});

  llvm::Type *pointer = ir.getPtrTy();
  for (bool onlyShapes : {false, true}) {
    llvm::Function *function = startExport(
        signature,
        symbol + (onlyShapes ? kShapesExportSuffix : StringLiteral("")),
        llvm::FunctionType::get(ir.getInt32Ty(), {pointer, pointer, pointer},
                                false));
    if (!function)
      return failure();
    function->addRetAttr(llvm::Attribute::SExt);
    llvm::Value *status =
        ir.CreateCall(module.getFunction("__vox_call"),
                      {entry, function->getArg(0), function->getArg(1),
                       function->getArg(2), getInteger(onlyShapes)});
    ir.CreateRet(ir.CreateTrunc(status, ir.getInt32Ty()));
  }
  if (!withSignature)
    return success();
  if (!startExport(signature, symbol + kSignatureExportSuffix,
                   llvm::FunctionType::get(pointer, false)))
    return failure();
  ir.CreateRet(entry);
  return success();
}

bool vox::isDescribed(const Signature &signature, ArrayRef<Signature> all) {
  std::string name = (signature.name + kSignatureExportSuffix).str();
  return llvm::none_of(
      all, [&](const Signature &other) { return other.name == name; });
}

LogicalResult vox::translateWithExports(ModuleOp module,
                                        const CompileOptions &options,
                                        std::optional<StringRef> exportName,
                                        CompiledProgram &compiled) {
  Builder builder(module);
  const llvm::TargetMachine &machine = *compiled.machine;
  module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                  builder.getStringAttr(machine.getTargetTriple().str()));
  module->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                  builder.getStringAttr(
                      machine.createDataLayout().getStringRepresentation()));
  // The runtime loads the kernels. Upstream would, in a global constructor.
  StringRef kernels;
  for (auto binary :
       llvm::make_early_inc_range(module.getOps<gpu::BinaryOp>())) {
    kernels = cast<gpu::ObjectAttr>(binary.getObjects()[0]).getObject();
    binary.erase();
  }
  if (options.backend == Backend::Cuda)
    compiled.ptx = kernels;
  compiled.module = translateModuleToLLVMIR(module, *compiled.context, "vox");
  if (!compiled.module)
    return failure();
  linkRuntime(*compiled.module, machine, options.backend, kernels);
  // Only the exports are to be visible, so that two programs can share a
  // process.
  llvm::internalizeModule(*compiled.module,
                          [](const llvm::GlobalValue &) { return false; });

  Exporter exporter(*compiled.module);
  for (const Signature &signature : compiled.signatures) {
    Operation *shapes =
        module.lookupSymbol((signature.name + kShapesSuffix).str());
    if (failed(exporter.add(
            signature,
            options.prefix + exportName.value_or(signature.name).str(),
            shapes->getAttrOfType<DenseBoolArrayAttr>(kEntryAttr),
            isDescribed(signature, compiled.signatures))))
      return failure();
  }
  return success();
}
