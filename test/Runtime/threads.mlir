// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: vox-compile %s -o square.so
// RUN: clang -O1 -rdynamic -I %{source}/include -I %{source}/lib %S/Inputs/host.c -lm -o host

// RUN: ./host ./square.so sleeps
// RUN: ./host ./square.so keepsAffinity
// RUN: ./host ./square.so keepsFloatModes
// RUN: ./host ./square.so leavesSignals
// RUN: ./host ./square.so needsNoThreads
// RUN: ./host ./square.so waitsForNoLatecomer
// RUN: ./host ./square.so servesManyCallers
// RUN: ./host ./square.so survivesFork
// RUN: ./host ./square.so unloads
// RUN: ./host ./square.so borrowsThreads

// There is a helper for each core but the caller's.
// DEFINE: %{helpers} = env ROOT=%t ./host ./square.so printsHelpers
// RUN: ./host ./square.so followsAffinity
// RUN: test $(%{helpers}) -lt $(nproc)
// RUN: test $(OMP_NUM_THREADS=5,2 %{helpers}) = 4
// RUN: test $(OMP_NUM_THREADS=1 %{helpers}) = 0

// The quota of a group further out counts, in version 2 and in version 1.
// RUN: mkdir -p proc/self sys/fs/cgroup/outer/inner sys/fs/cgroup/cpu
// RUN: echo 0::/outer/inner > proc/self/cgroup
// RUN: echo max 100000 > sys/fs/cgroup/outer/inner/cpu.max
// RUN: echo 110000 100000 > sys/fs/cgroup/outer/cpu.max
// RUN: test $(%{helpers}) = $(( $(nproc) > 1 ))
// RUN: echo 50000 100000 > sys/fs/cgroup/outer/cpu.max
// RUN: test $(%{helpers}) = 0
// RUN: echo 3:cpu,cpuacct:/container > proc/self/cgroup
// RUN: echo 100000 | tee sys/fs/cgroup/cpu/cpu.cfs_{quota,period}_us
// RUN: test $(%{helpers}) = 0

// No OpenMP is loaded, by a library or by the JIT, that another could clash with.
// RUN: llvm-readelf --needed-libs --dyn-syms square.so | not grep -e omp -e kmp
// RUN: %python -c "import numpy; numpy.save('x.npy', numpy.ones(1 << 21, 'f'))"
// RUN: env LD_DEBUG=files vox-run %s --input=x.npy --output=y.npy --threads=4 2> loaded
// RUN: grep libc.so loaded && not grep libomp loaded

func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = arith.mulf %x, %x : tensor<?xf32>
  return %0 : tensor<?xf32>
}
