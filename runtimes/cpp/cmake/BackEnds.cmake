# Adds the vendors' back ends to snf-objects, and their libraries to SNF_DEPENDENCIES.

# Looks for `package` as the option SNF_<PACKAGE> says, and tells the source whether it is there.
macro(snf_find_back_end package)
    string(TOUPPER "SNF_${package}" option)
    set(${option} AUTO CACHE STRING "Build the ${package} back end: ON, OFF, or AUTO if it is found")
    if(${option} STREQUAL "AUTO")
        find_package(${package} QUIET ${ARGN})
    elseif(${option})
        find_package(${package} REQUIRED ${ARGN})
    else()
        set(${package}_FOUND FALSE)
    endif()
    target_compile_definitions(snf-objects PUBLIC ${option}=$<BOOL:${${package}_FOUND}>)
    if(${package}_FOUND)
        list(APPEND SNF_BACK_ENDS ${package})
    endif()
endmacro()

snf_find_back_end(ONNXRuntime)
if(ONNXRuntime_FOUND)
    target_sources(snf-objects PRIVATE src/engines/onnx.cpp)
    list(APPEND SNF_DEPENDENCIES ONNXRuntime::ONNXRuntime)
    # conda's build needs the newer C++ library that comes with it, and only the program can choose that one.
    get_filename_component(folder "${ONNXRuntime_LIBRARY}" DIRECTORY)
    if(EXISTS "${folder}/../conda-meta" AND EXISTS "${folder}/libstdc++.so.6")
        set(SNF_PUBLIC_DEPENDENCIES "${folder}/libstdc++.so.6")
    endif()
endif()

# OpenVINO's wheel has the headers too.
execute_process(
    COMMAND python3 -c "import importlib.util as u; print(u.find_spec('openvino').submodule_search_locations[0])"
    OUTPUT_VARIABLE wheel OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
snf_find_back_end(OpenVINO COMPONENTS Runtime PATHS "${wheel}/cmake")
if(OpenVINO_FOUND)
    target_sources(snf-objects PRIVATE src/engines/openvino.cpp)
    list(APPEND SNF_DEPENDENCIES openvino::runtime)
endif()

snf_find_back_end(TensorRT)
if(TensorRT_FOUND)
    target_sources(snf-objects PRIVATE src/engines/tensorrt.cpp src/engines/tensorrt_child.cpp)
    list(APPEND SNF_DEPENDENCIES TensorRT::TensorRT)
    add_executable(snf-build-engine src/engines/tensorrt_builder.cpp)
    target_link_libraries(snf-build-engine PRIVATE TensorRT::TensorRT "${TensorRT_PARSER_LIBRARY}")
    add_dependencies(snf-objects snf-build-engine)
    install(TARGETS snf-build-engine DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

if(NOT SNF_BACK_ENDS)
    message(FATAL_ERROR "No back end was found. Run `pip install openvino`, or add the folder of ONNX Runtime, "
        "OpenVINO or TensorRT to CMAKE_PREFIX_PATH.")
endif()
message(STATUS "snf back ends: ${SNF_BACK_ENDS}")
