vox_library(Arrays
  SOURCES
    ArrayBuilder.cpp
    Broadcast.cpp
    Contract.cpp
    Formulas.cpp
    Layout.cpp
    Reduce.cpp
    Reshape.cpp
    Slice.cpp
  LINK Vox::Dialect Vox::RuntimeDialect)
