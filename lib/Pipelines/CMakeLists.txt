vox_library(Pipelines
  SOURCES InitAll.cpp Pipelines.cpp
  LINK Vox::Blocks Vox::Differentiation Vox::Transforms)
