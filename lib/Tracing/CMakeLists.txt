vox_library(Tracing INTERNAL
  SOURCES
    ArrayRules.cpp
    ProgramRules.cpp
    Results.cpp
    Trace.cpp
    UfuncRules.cpp
  LINK Vox::Compiler)
