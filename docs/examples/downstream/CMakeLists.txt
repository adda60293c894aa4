cmake_minimum_required(VERSION 3.21)
project(Downstream LANGUAGES C CXX)

if(VOX_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Vox GIT_REPOSITORY ${VOX_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Vox)
else()
  find_package(Vox 0.1 REQUIRED)
endif()

add_executable(downstream downstream.cpp)
target_link_libraries(downstream PRIVATE Vox::Pipelines)
