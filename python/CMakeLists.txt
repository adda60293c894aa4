# The wheel's extension module. It holds Vox, the tools, MLIR and LLVM, and exports none of them,
# since TensorFlow, JAX and Triton each bring an LLVM of their own.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(
  COMMAND ${Python_EXECUTABLE} -c "import jaxlib; print(*jaxlib.__path__, end='')"
  OUTPUT_VARIABLE jaxlib COMMAND_ERROR_IS_FATAL ANY)
# pip removes its build environment, and this folder may be built again.
file(COPY ${jaxlib}/include/xla/ffi DESTINATION include/xla)

add_library(VoxPython MODULE EXCLUDE_FROM_ALL
  native/Calls.cpp native/Module.cpp native/Programs.cpp native/StandIns.c native/Xla.cpp)
vox_configure(VoxPython)
set_target_properties(VoxPython PROPERTIES
  PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
target_compile_definitions(VoxPython PRIVATE
  Py_LIMITED_API=0x030b0000 VOX_VERSION="${PROJECT_VERSION}")
target_include_directories(VoxPython PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(VoxPython SYSTEM PRIVATE
  ${PROJECT_BINARY_DIR}/include ${CMAKE_CURRENT_BINARY_DIR}/include
  ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS} ${Python_INCLUDE_DIRS})

# The libraries are named by their files: as targets they would bring the shared MLIR and LLVM.
get_property(libraries GLOBAL PROPERTY VOX_INSTALLED_LIBRARIES)
foreach(library VoxTools VoxTracing ${libraries})
  add_dependencies(VoxPython ${library})
  list(APPEND archives $<TARGET_FILE:${library}>)
endforeach()
file(GLOB upstream ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
find_library(VOX_ZSTD_ARCHIVE libzstd.a REQUIRED)
target_link_libraries(VoxPython PRIVATE ${archives} ${upstream} ${VOX_ZSTD_ARCHIVE} z)
target_link_options(VoxPython PRIVATE
  -static-libstdc++
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map
  LINKER:--gc-sections LINKER:--wrap=arc4random)
# Some of MLIR's passes start every target of LLVM's, and those that Vox lacks take 13 MB.
set(unused ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_ITEM unused AArch64 NVPTX PowerPC SystemZ X86)
foreach(target ${unused})
  foreach(part TargetInfo Target TargetMC AsmPrinter AsmParser)
    target_link_options(VoxPython PRIVATE LINKER:--defsym=LLVMInitialize${target}${part}=voxSkipTarget)
  endforeach()
endforeach()

install(TARGETS VoxPython VoxCudaEmulator LIBRARY DESTINATION vox COMPONENT Python EXCLUDE_FROM_ALL)

# The notices of what is linked in, as Debian ships them.
foreach(package libllvm${LLVM_VERSION_MAJOR} libzstd-dev libdlpack-dev libstdc++6)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} DESTINATION vox/licenses RENAME ${package}.txt
    COMPONENT Python EXCLUDE_FROM_ALL)
endforeach()
file(REAL_PATH /usr/share/common-licenses/Apache-2.0 notice)
install(FILES ${notice} native/NOTICE DESTINATION vox/licenses COMPONENT Python EXCLUDE_FROM_ALL)
