find_path(TensorRT_INCLUDE_DIR NvInferRuntime.h)
find_library(TensorRT_LIBRARY nvinfer)
find_library(TensorRT_PARSER_LIBRARY nvonnxparser)
if(TensorRT_INCLUDE_DIR)
    find_package(CUDAToolkit QUIET)
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(TensorRT
    REQUIRED_VARS TensorRT_LIBRARY TensorRT_PARSER_LIBRARY TensorRT_INCLUDE_DIR CUDAToolkit_FOUND)

if(TensorRT_FOUND AND NOT TARGET TensorRT::TensorRT)
    add_library(TensorRT::TensorRT UNKNOWN IMPORTED)
    set_target_properties(TensorRT::TensorRT PROPERTIES
        IMPORTED_LOCATION "${TensorRT_LIBRARY}"
        INTERFACE_INCLUDE_DIRECTORIES "${TensorRT_INCLUDE_DIR}"
        INTERFACE_LINK_LIBRARIES CUDA::cudart)
endif()
