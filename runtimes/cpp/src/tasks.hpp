// A bundle's tasks on its engine. If they share it, each brings its flows as an input, and its head runs here.
#pragma once

#include "engines/engine.hpp"

namespace snf {

using Logits = std::vector<float>;

// It reads at once all that it will need, since the bundle may change while it serves. Tasks go by their place in
// the manifest.
class Tasks {
public:
    // Both outlive it.
    Tasks(const Bundle& bundle, Engine& engine);

    // For any number of images, each with its task.
    std::vector<Logits> logits(const std::uint8_t* pixels, const std::vector<std::size_t>& tasks) const;
    std::vector<Logits> self_test_logits(std::size_t task) const;

    const Bundle& bundle;
    Engine& engine;

private:
    Logits head(std::size_t task, const float* features) const;
    std::vector<std::uint8_t> read_images(const std::vector<std::string>& names) const;

    std::vector<std::vector<float>> weights_;  // Each task's flows, then its head's matrix and bias.
    std::map<std::vector<std::string>, std::vector<std::uint8_t>> test_pixels_;
};

}  // namespace snf
