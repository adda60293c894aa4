vox_library(Utils
  SOURCES
    Entry.cpp
    Scalar.cpp
    ShapeUtils.cpp
    Size.cpp
    Structured.cpp
    TensorBuilder.cpp)
