//===- vox-opt.cpp - mlir-opt with Vox ------------------------------------===//

#include "Tools/Tools.h"

int main(int argc, char **argv) { return mlir::vox::voxOptMain(argc, argv); }
