// The class that applications embed.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "snf/errors.hpp"
#include "snf/image.hpp"

namespace snf {

struct Options {
    std::string device = "auto";  // auto, cpu, cuda or cuda:N.
    int threads = 0;              // For the engine on a CPU, and for decoding. 0 is every core.
    bool recheck = false;         // Hash the files and run the self-test even if they have passed here before.
};

struct Prediction {
    std::string label;
    double score;               // The softmax probability of the label.
    std::vector<float> logits;  // In the order of Classifier::labels().
    std::string task;
};

// A prediction, or the error that says why an image is unreadable.
using Outcome = std::variant<Prediction, InputError>;

// Runs a bundle. Safe to share between threads, and every result belongs to the caller. Copies share one engine.
class SNF_PUBLIC Classifier {
public:
    // The first load on a new device or runtime version checks the bundle's files and runs its self-test. Of
    // several tasks, the first is tested then, and each other before its first answer.
    explicit Classifier(const std::filesystem::path& bundle, const Options& options = {});

    // With no move constructor, no classifier is ever left empty.
    Classifier(const Classifier&) = default;
    Classifier& operator=(const Classifier&) = default;

    // A classifier on the same engine, whose calls go to this task. A bundle with one task needs none chosen.
    Classifier for_task(const std::string& task) const;

    Prediction predict(const Image& image) const;
    Prediction predict(const Image& image, const std::string& task) const;

    // Asks several tasks about one image, which is decoded once.
    std::vector<Prediction> predict_tasks(const Image& image, const std::vector<std::string>& tasks) const;

    // Any number of images. Decoding overlaps inference. The first unreadable one throws.
    std::vector<Prediction> predict_batch(const std::vector<Image>& images) const;

    // Likewise, with one task for each image.
    std::vector<Prediction> predict_batch(const std::vector<Image>& images,
                                          const std::vector<std::string>& tasks) const;

    // The same, but goes on after an unreadable image and keeps no results. `take` gets each index and outcome
    // in order, on the calling thread.
    void predict_each(const std::vector<Image>& images, const std::function<void(std::size_t, Outcome)>& take) const;

    const std::vector<std::string>& tasks() const;
    bool is_shared() const;  // Whether its tasks can change.
    const std::vector<std::string>& labels() const;
    const std::string& precision() const;
    const std::string& device() const;   // As read back from the vendor's library.
    const std::string& runtime() const;  // That library and its version.

    // Pixels of this size need no resizing.
    int width() const;
    int height() const;

private:
    struct Loaded;
    std::shared_ptr<Loaded> loaded_;
    std::optional<std::size_t> task_;
};

}  // namespace snf
