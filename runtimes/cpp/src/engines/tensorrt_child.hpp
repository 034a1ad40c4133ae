// TensorRT's builder can crash, so it runs as the program snf-build-engine, which is installed beside this library.
#pragma once

#include "files.hpp"

namespace snf {

// Also writes a log beside `engine`.
void build_in_child(const fs::path& graph, const fs::path& engine, std::size_t max_batch, int gpu);

}  // namespace snf
