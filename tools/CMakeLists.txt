function(vox_tool_target target)
  target_link_libraries(${target} PRIVATE ${ARGN})
  target_compile_definitions(${target} PRIVATE VOX_VERSION="${PROJECT_VERSION}")
  vox_configure(${target})
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()

function(vox_tool name)
  add_executable(${name} ${name}/${name}.cpp)
  vox_tool_target(${name} ${ARGN})
endfunction()

vox_tool(vox-compile Vox::Tools)
vox_tool(vox-lsp-server Vox::Pipelines)
vox_tool(vox-opt Vox::Tools)
vox_tool(vox-run Vox::Tools)

add_library(VoxPlugin MODULE vox-plugin/vox-plugin.cpp)
vox_tool_target(VoxPlugin Vox::Pipelines)
