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

struct Manifest {
    std::string digest;  // Of the whole file, and so of every file that it lists.
    std::string target, precision, built_with;
    std::size_t max_batch;
    Preprocessing preprocessing;
    std::vector<std::string> labels;
    SelfTest self_test;
    std::map<std::string, std::string> files;  // Names, never paths, and their SHA-256.
};

// `file` is for messages. Whatever the content, this returns or throws an snf::Error.
Manifest parse_manifest(std::string_view content, const std::filesystem::path& file);

}  // namespace snf
