find_program(VOX_CLANG clang PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_path(VOX_DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)
set(abi ${PROJECT_SOURCE_DIR}/include/vox-c/ABI.h)

# vox_embed(<name> <source> <flag>...)
# Compiles a source, and writes the result to <name>.inc as the elements of an array.
function(vox_embed name source)
  add_custom_command(
    OUTPUT ${name}.inc
    COMMAND ${VOX_CLANG} -std=c11 -O2
      -Wall -Wextra "$<$<BOOL:${VOX_WERROR}>:-Werror>" ${ARGN}
      -I ${PROJECT_SOURCE_DIR}/lib -I ${PROJECT_SOURCE_DIR}/include
      -idirafter ${VOX_DLPACK_INCLUDE_DIR}
      ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${name}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${name} -DOUTPUT=${name}.inc
      -P ${PROJECT_SOURCE_DIR}/lib/CMake/Embed.cmake
    DEPENDS ${source} Context.h Driver.h Pages.h Processor.h Residence.h Runtime.h Threads.h
      ${abi}
    COMMAND_EXPAND_LISTS VERBATIM)
  set(embedded ${embedded} ${name}.inc PARENT_SCOPE)
endfunction()

# Unoptimized, the bitcode assumes nothing of the target but 64-bit pointers.
set(portable -c -emit-llvm -Xclang -disable-llvm-passes -fPIC -fno-stack-protector
  -U_FORTIFY_SOURCE)
foreach(part Call Context Cuda Defaults Strides Threads)
  vox_embed(${part}.bc ${part}.c ${portable})
endforeach()
# These spend their time in the system, and each program would optimize them anew.
foreach(part Cores Pages Pool Stack)
  vox_embed(${part}.bc Linux/${part}.c ${portable} -O0)
endforeach()
vox_embed(Residence.bc Residence.c ${portable} -O0)
foreach(arch aarch64 powerpc64 s390x x86_64)
  vox_embed(${arch}.bc Processor.c ${portable} --target=${arch}-linux-gnu -ffreestanding)
endforeach()
# A driver refuses PTX of a later version than its own.
set(device --target=nvptx64-nvidia-cuda -march=sm_50 --cuda-feature=+ptx70 -nogpulib
  -ffreestanding)
vox_embed(Gather.ptx Device/Gather.c ${device} -S)
vox_embed(Gather.bc Device/Gather.c ${device} -c -emit-llvm)
add_custom_command(
  OUTPUT ABI.h.inc
  COMMAND ${CMAKE_COMMAND} -DINPUT=${abi} -DOUTPUT=ABI.h.inc
    -P ${PROJECT_SOURCE_DIR}/lib/CMake/Embed.cmake
  DEPENDS ${abi} VERBATIM)
add_custom_target(VoxRuntime DEPENDS ${embedded} ABI.h.inc)

# The parts that all executables in a process share.
add_library(VoxSharedRuntime OBJECT Linux/Cores.c Linux/Pages.c Linux/Pool.c Processor.c)
target_include_directories(VoxSharedRuntime PRIVATE ${PROJECT_SOURCE_DIR}/include)
vox_configure(VoxSharedRuntime)

add_library(VoxCudaEmulator SHARED
  Emulator/Allocations.cpp Emulator/Census.cpp Emulator/Contexts.cpp Emulator/Fiber.cpp
  Emulator/Launch.cpp Emulator/Memory.cpp Emulator/Modules.cpp Emulator/Streams.cpp
  Emulator/Traffic.cpp)
vox_configure(VoxCudaEmulator)
if(VOX_SANITIZE)
  # Programs without the sanitizers load it.
  target_compile_options(VoxCudaEmulator PRIVATE -fno-sanitize=all)
endif()
install(TARGETS VoxCudaEmulator LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
