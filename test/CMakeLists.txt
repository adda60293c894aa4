find_package(GTest CONFIG)
if(NOT GTest_FOUND)
  message(STATUS "GoogleTest was not found, so there is no check-vox target")
  return()
endif()

add_executable(vox-unit-tests
  Unit/IndexTest.cpp Unit/ShapeUtilsTest.cpp Unit/WindowTest.cpp)
target_link_libraries(vox-unit-tests PRIVATE Vox::Pipelines GTest::gtest_main)
vox_configure(vox-unit-tests)

add_executable(vox-capi-test CAPI/capi.c)
target_link_libraries(vox-capi-test PRIVATE $<TARGET_FILE:MLIRCAPIIR> Vox::CAPI)
vox_configure(vox-capi-test)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
find_program(VOX_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})
add_custom_target(check-vox
  COMMAND ${VOX_LIT} --succinct --verbose ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS vox-capi-test vox-compile vox-lsp-server vox-opt vox-run vox-unit-tests
    VoxPlugin
  USES_TERMINAL)
