# ruff: noqa: F821
# lit defines `config`. The first python3 on the PATH needs test/requirements.txt.
import os
import platform
import shutil

import lit.formats

config.name = "Vox"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".py", ".test"]
config.excludes = ["Bundle", "Inputs", "Python", "Support", "lit.cfg.py"]
config.test_source_root = os.path.join(config.source_root, "test")
config.test_exec_root = os.path.join(config.build_root, "test")

python = shutil.which("python3")
cuda = os.environ.get("CUDA_HOME", "/usr/local/cuda")
path = [os.path.join(config.build_root, "bin"), config.llvm_tools, os.environ["PATH"]]
config.environment.update(
    PATH=os.pathsep.join(path),
    PYTHONPATH=os.path.join(config.test_source_root, "Support"),
    PYTHONDONTWRITEBYTECODE="1",
    OPENBLAS_NUM_THREADS="1",
    CUDA_HOME=cuda,
    # MLIR's own libraries aren't instrumented, and share inline allocators with ours.
    ASAN_OPTIONS="allow_user_poisoning=0:detect_container_overflow=0:allocator_may_return_null=1",
)
config.substitutions += [
    ("%python", python),
    ("%{source}", config.source_root),
    ("%{build}", config.build_root),
    ("%{examples}", os.path.join(config.source_root, "docs", "examples")),
    ("%{programs}", os.path.join(config.source_root, "tools", "bench", "programs")),
    ("%{workloads}", os.path.join(config.source_root, "tools", "bench", "workloads")),
    ("%{llvm_libraries}", config.llvm_libraries),
    ("%{cuda}", cuda),
]

config.available_features.add(platform.machine())
if config.sanitize:
    config.available_features.add("sanitizers")
if os.path.exists(f"{cuda}/include/cuda.h"):
    config.available_features.add("cuda-headers")
for tool in ("iree-compile", "ptxas", "qemu-aarch64", "qemu-s390x", "dpkg-shlibdeps", "git"):
    if shutil.which(tool):
        config.available_features.add(tool)
