// RUN: vox-opt %s --split-input-file --verify-diagnostics

func.func @main(%n: index) {
  // expected-error @+1 {{needs a kernel that takes four indices and the captures}}
  vox_rt.share @main() tiles %n among %n
  return
}
