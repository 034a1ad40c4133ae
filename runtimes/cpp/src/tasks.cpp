#include "tasks.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "text.hpp"

namespace snf {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Tasks' files are little-endian.");

std::size_t head_size(const Manifest& manifest, const Task& task) {
    return task.labels.size() * (manifest.outputs + 1);
}

std::vector<float> read_weights(const Bundle& bundle, const Task& task) {
    const auto file = bundle.path / ("task-" + task.weights.substr(0, 32) + ".bin");
    const auto subject = text(file, ", of the task ", task.name, ",");
    if (std::error_code error; !fs::is_regular_file(file, error)) {
        throw InputError(subject + " is missing. Copy the bundle or load it again.");
    }
    const auto content = read_file(file);
    if (hash_bytes(content) != task.weights) {
        throw CheckFailedError(subject + " has changed since export. Add the task again.");
    }
    const auto count = content.size() / sizeof(float), head = head_size(bundle.manifest, task);
    if (content.size() % sizeof(float) || count <= head || count - head > bundle.manifest.flow_values) {
        throw InputError(text("The weights of the task ", task.name, " do not fit ", bundle.path, ". Add it again."));
    }
    std::vector<float> values(count);
    std::memcpy(values.data(), content.data(), content.size());
    return values;
}

}  // namespace

Tasks::Tasks(const Bundle& opened, Engine& loaded) : bundle(opened), engine(loaded) {
    if (!bundle.manifest.flow_values) return;
    for (const auto& task : bundle.manifest.tasks) {
        weights_.push_back(read_weights(bundle, task));
        const auto& names = task.self_test.images;
        if (!test_pixels_.count(names)) test_pixels_[names] = read_images(names);
    }
}

std::vector<Logits> Tasks::logits(const std::uint8_t* pixels, const std::vector<std::size_t>& tasks) const {
    const auto& manifest = bundle.manifest;
    std::vector<Logits> rows;
    while (rows.size() < tasks.size()) {
        const auto first = rows.size(), count = std::min(manifest.max_batch, tasks.size() - first);
        std::vector<float> flows(count * manifest.flow_values), outputs(count * manifest.outputs);
        for (std::size_t at = 0; manifest.flow_values && at < count; ++at) {
            const auto task = tasks[first + at];
            const auto end = weights_[task].end() - head_size(manifest, manifest.tasks[task]);
            std::copy(weights_[task].begin(), end, &flows[at * manifest.flow_values]);  // Zeros follow a shorter flow.
        }
        engine.run({pixels + first * manifest.preprocessing.bytes(), flows.data()}, count, outputs.data());
        for (std::size_t at = 0; at < count; ++at) {
            const float* row = &outputs[at * manifest.outputs];
            rows.push_back(manifest.flow_values ? head(tasks[first + at], row) : Logits(row, row + manifest.outputs));
        }
    }
    return rows;
}

std::vector<Logits> Tasks::self_test_logits(std::size_t task) const {
    const auto& names = bundle.manifest.tasks[task].self_test.images;
    const auto pixels = test_pixels_.empty() ? read_images(names) : test_pixels_.at(names);
    // Engines have one path for a single image and another for batches.
    auto rows = logits(&pixels[bundle.manifest.preprocessing.bytes()], std::vector(names.size() - 1, task));
    rows.insert(rows.begin(), logits(pixels.data(), {task})[0]);
    return rows;
}

Logits Tasks::head(std::size_t task, const float* features) const {
    const auto width = bundle.manifest.outputs, classes = bundle.manifest.tasks[task].labels.size();
    const float* row = &weights_[task][weights_[task].size() - classes * (width + 1)];
    Logits logits(row + classes * width, row + classes * width + classes);
    for (auto& logit : logits) {
        logit = std::transform_reduce(row, row + width, features, logit);
        row += width;
    }
    return logits;
}

std::vector<std::uint8_t> Tasks::read_images(const std::vector<std::string>& names) const {
    const auto& steps = bundle.manifest.preprocessing;
    std::vector<std::uint8_t> pixels(names.size() * steps.bytes());
    for (std::size_t at = 0; at < names.size(); ++at) {
        load_image(bundle.file(names[at]), steps, &pixels[at * steps.bytes()]);
    }
    return pixels;
}

}  // namespace snf
