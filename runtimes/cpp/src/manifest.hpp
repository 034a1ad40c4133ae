// What the runtime needs of a bundle's manifest.json.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "image/preprocessing.hpp"

namespace snf {

struct SelfTest {
    std::vector<std::string> images;
    std::vector<std::vector<double>> logits;
    double tolerance;  // On the largest absolute error of any logit.
};

struct Task {
    std::string digest;  // Of all its fields.
    std::string name;
    std::vector<std::string> labels;
    SelfTest self_test;
    std::string weights;  // The SHA-256 of its file, if the engine is shared.
};

struct Manifest {
    std::string digest;  // Stands for the engine and its files, whichever tasks it has.
    std::string target, precision, built_with;
    std::size_t max_batch;
    bool bf16_around_int8;  // Whether OpenVINO computes the float parts in bf16, on a CPU that has it.
    Preprocessing preprocessing;
    // For each image, a shared engine takes its task's flows and gives features. Any other takes none and gives logits.
    std::size_t flow_values, outputs;
    std::vector<Task> tasks;
    std::map<std::string, std::string> files;  // Names, never paths, and their SHA-256.
};

// `file` is for messages. Whatever the content, this returns or throws an snf::Error.
Manifest parse_manifest(std::string_view content, const std::filesystem::path& file);

}  // namespace snf
