vox_library(CAPI
  SOURCES Vox.cpp
  LINK Vox::Pipelines)
