# The installed tree, its CMake package and the .deb.

include(CMakePackageConfigHelpers)

get_property(libraries GLOBAL PROPERTY VOX_INSTALLED_LIBRARIES)
install(TARGETS VoxHeaders ${libraries} EXPORT VoxTargets)
install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE
  FILES_MATCHING PATTERN *.h PATTERN *.h.inc PATTERN *.td)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Vox)
configure_package_config_file(lib/CMake/VoxConfig.cmake.in package/VoxConfig.cmake
  INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(package/VoxConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_dir})
install(EXPORT VoxTargets NAMESPACE Vox:: DESTINATION ${package_dir})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Vox developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# vox-compile links with clang and lld, and its headers include DLPack's.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libllvm${LLVM_VERSION_MAJOR}, clang-${LLVM_VERSION_MAJOR}, lld-${LLVM_VERSION_MAJOR}, libomp-${LLVM_VERSION_MAJOR}-dev, libdlpack-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "libmlir-${LLVM_VERSION_MAJOR}-dev, mlir-${LLVM_VERSION_MAJOR}-tools, llvm-${LLVM_VERSION_MAJOR}-dev")
include(CPack)
