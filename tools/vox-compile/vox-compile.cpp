//===- vox-compile.cpp - Compiles a program ahead of time -----------------===//

#include "Tools/Tools.h"

int main(int argc, char **argv) {
  return mlir::vox::voxCompileMain(argc, argv);
}
