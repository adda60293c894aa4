find_package(GTest CONFIG)
if(NOT GTest_FOUND)
  message(STATUS "GoogleTest was not found, so there is no check-vox target")
  return()
endif()

add_executable(vox-unit-tests
  Unit/IndexTest.cpp Unit/ProgramTest.cpp Unit/ShapeUtilsTest.cpp Unit/WindowTest.cpp)
target_link_libraries(vox-unit-tests PRIVATE Vox::Compiler GTest::gtest_main)
vox_configure(vox-unit-tests)

add_executable(vox-capi-test CAPI/capi.c)
target_link_libraries(vox-capi-test PRIVATE $<TARGET_FILE:MLIRCAPIIR> Vox::CAPI)
vox_configure(vox-capi-test)

add_executable(vox-compiler-capi-test CAPI/compiler.c)
target_link_libraries(vox-compiler-capi-test PRIVATE Vox::Compiler)
vox_configure(vox-compiler-capi-test)

# Without the sanitizers these are only compiled, which keeps them up to date.
foreach(fuzzer ArgShapesFuzzer NpyFuzzer)
  if(VOX_SANITIZE)
    add_executable(${fuzzer} Fuzz/${fuzzer}.cpp)
    target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${fuzzer} OBJECT Fuzz/${fuzzer}.cpp)
  endif()
  target_link_libraries(${fuzzer} PRIVATE Vox::Tools)
  vox_configure(${fuzzer})
endforeach()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
find_program(VOX_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})
add_custom_target(check-vox
  COMMAND ${VOX_LIT} --succinct --verbose ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS vox-capi-test vox-compile vox-compiler-capi-test vox-lsp-server vox-opt vox-run
    vox-unit-tests ArgShapesFuzzer NpyFuzzer VoxPlugin
  USES_TERMINAL)
