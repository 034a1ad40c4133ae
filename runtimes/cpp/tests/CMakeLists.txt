# These reach into the library, so they link its objects. The checks themselves are in the Python tests.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")  # Beside snf-build-engine.
foreach(name api fuzz pixels tasks threads)
    add_executable(snf-test-${name} ${name}.cpp)
    target_link_libraries(snf-test-${name} PRIVATE snf-objects)
endforeach()
