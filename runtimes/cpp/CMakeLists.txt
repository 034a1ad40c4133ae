cmake_minimum_required(VERSION 3.21)
project(snf VERSION 0.1.0 LANGUAGES CXX)

set(SNF_SANITIZE "" CACHE STRING "What to pass to -fsanitize=")
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
file(RELATIVE_PATH library_from_program "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
list(APPEND CMAKE_INSTALL_RPATH "$ORIGIN/${library_from_program}")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
add_compile_options(-Wall -Wextra)
if(SNF_SANITIZE)
    add_compile_options(-fsanitize=${SNF_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${SNF_SANITIZE})
endif()

find_package(JPEG REQUIRED)
find_package(PNG 1.6.32 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(Threads REQUIRED)
set(SNF_DEPENDENCIES JPEG::JPEG PNG::PNG OpenSSL::Crypto nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})

add_library(snf-objects OBJECT
    src/bundle.cpp src/cache.cpp src/classifier.cpp src/files.cpp src/manifest.cpp src/trust.cpp
    src/engines/devices.cpp src/engines/engine.cpp
    src/image/jpeg.cpp src/image/orientation.cpp src/image/png.cpp src/image/preprocessing.cpp src/image/resize.cpp)
include(BackEnds)
target_include_directories(snf-objects PUBLIC include src)
target_link_libraries(snf-objects PUBLIC ${SNF_DEPENDENCIES} ${SNF_PUBLIC_DEPENDENCIES})

# It is shared, so that an application links to no vendor and needs none of their headers.
add_library(snf SHARED $<TARGET_OBJECTS:snf-objects>)
add_library(snf::snf ALIAS snf)
set_target_properties(snf PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(snf PUBLIC cxx_std_17)
target_include_directories(snf PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(snf PRIVATE ${SNF_DEPENDENCIES} PUBLIC ${SNF_PUBLIC_DEPENDENCIES})

add_executable(snf-classify example/snf-classify.cpp)
target_link_libraries(snf-classify PRIVATE snf::snf nlohmann_json::nlohmann_json)

set(package "${CMAKE_INSTALL_LIBDIR}/cmake/snf")
install(TARGETS snf EXPORT snf INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS snf-classify)
install(DIRECTORY include/snf TYPE INCLUDE)
install(EXPORT snf NAMESPACE snf:: FILE snfConfig.cmake DESTINATION ${package})
write_basic_package_version_file(snfConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/snfConfigVersion.cmake" DESTINATION ${package})

if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(tests EXCLUDE_FROM_ALL)
    add_executable(snf-timing EXCLUDE_FROM_ALL benchmark/timing.cpp)
    target_link_libraries(snf-timing PRIVATE snf-objects)
endif()
