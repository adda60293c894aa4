//===- ProgramTest.cpp - Compiling in memory ------------------------------===//

#include "vox/Compiler/Program.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include "gtest/gtest.h"

#include <thread>

using namespace mlir;
using namespace mlir::vox;

static std::string scaleBy(int factor) {
  return llvm::formatv(R"(func.func @scale(%x: f32) -> f32 {{
    %c = arith.constant {0}.0 : f32
    %y = arith.mulf %x, %c : f32
    return %y : f32
  })",
                       factor);
}

static std::unique_ptr<Executable> compile(StringRef text,
                                           const CompileOptions &options = {},
                                           const CacheOptions &cache = {}) {
  Program program;
  EXPECT_TRUE(succeeded(program.parse(text, "scale.mlir")));
  return program.compile(options, cache);
}

static float call(const Executable &executable, float x) {
  float y = 0;
  DLTensor in{&x, {kDLCPU, 0}, 0, {kDLFloat, 32, 1}, nullptr, nullptr, 0};
  DLTensor out = in;
  out.data = &y;
  VoxCall call{};
  call.size = sizeof(call);
  EXPECT_EQ(executable.run(&in, &out, &call), 0) << call.error;
  return y;
}

TEST(Program, ThreadsCompileAndCallAtOnce) {
  std::unique_ptr<Executable> shared = compile(scaleBy(10));
  ASSERT_TRUE(shared);
  std::array<float, 6> results{};
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (int i : llvm::seq<int>(results.size()))
    threads.emplace_back(
        [&, i] { results[i] = call(*shared, call(*compile(scaleBy(i)), 2)); });
  for (std::thread &thread : threads)
    thread.join();
  EXPECT_EQ(results, (std::array<float, 6>{0, 20, 40, 60, 80, 100}));
}

TEST(Program, MessagesAreValues) {
  testing::internal::CaptureStderr();
  Program program;
  EXPECT_TRUE(failed(program.parse("\n  oops", "bad.mlir")));
  EXPECT_FALSE(program.compile());
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  ASSERT_EQ(program.getMessages().size(), 2U);
  EXPECT_EQ(program.getMessages()[0].str().substr(0, 21),
            "bad.mlir:2:3: error: ");
  EXPECT_EQ(program.getMessages()[1].str(),
            "error: there is no function to run");
}

TEST(Program, EmitsWhatTheToolWrites) {
  Program program;
  ASSERT_TRUE(succeeded(program.parse(scaleBy(2), "scale.mlir")));
  Artifact artifact = program.emit(OutputKind::LLVM).value_or(Artifact());
  EXPECT_TRUE(StringRef(artifact.code).contains("@vox_scale_signature("));
  EXPECT_TRUE(StringRef(artifact.header).contains("int vox_scale("));
  EXPECT_FALSE(program.compile());
  EXPECT_TRUE(StringRef(program.getMessages().back().text).contains("already"));
}

TEST(Program, TheCacheTellsProgramsAndProcessorsApart) {
  SmallString<128> folder;
  ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("vox", folder));
  CacheOptions cache{(folder + "/cache").str()};
  CompileOptions host, old;
  old.cpu = "generic";
#ifdef __x86_64__
  old.cpu = "x86-64";
#endif
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(call(*compile(scaleBy(2), host, cache), 3), 6);
    EXPECT_EQ(call(*compile(scaleBy(2), old, cache), 3), 6);
    EXPECT_EQ(call(*compile(scaleBy(3), host, cache), 3), 9);
  }
  std::error_code error;
  int files = 0;
  for (llvm::sys::fs::directory_iterator it(cache.folder, error), end;
       it != end; it.increment(error))
    ++files;
  EXPECT_EQ(files, 3);
  EXPECT_FALSE(llvm::sys::fs::remove_directories(folder));
}
