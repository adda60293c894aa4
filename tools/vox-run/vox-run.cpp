//===- vox-run.cpp - Compiles a program and runs it -----------------------===//

#include "Tools/Tools.h"

int main(int argc, char **argv) { return mlir::vox::voxRunMain(argc, argv); }
