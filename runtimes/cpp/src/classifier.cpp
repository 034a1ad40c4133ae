#include "snf/classifier.hpp"

#include <cmath>
#include <numeric>

#include "parallel.hpp"
#include "text.hpp"
#include "trust.hpp"

namespace snf {
namespace {

// Callers see only this library's errors.
template <class Call>
void as_our_error(const Engine& engine, Call call) {
    try {
        call();
    } catch (const Error&) {
        throw;
    } catch (const std::exception& error) {
        throw UnavailableError(text(engine.runtime, " failed on ", engine.device, ". It said: ", error.what()));
    }
}

Prediction prediction_of(std::vector<float> logits, const Manifest& manifest) {
    if (!std::all_of(logits.begin(), logits.end(), [](float logit) { return std::isfinite(logit); })) {
        throw CheckFailedError("The " + manifest.precision +
                               " engine's output is not finite for this image. Export at a higher precision.");
    }
    const auto best = std::max_element(logits.begin(), logits.end());
    double total = 0;
    for (const double logit : logits) total += std::exp(logit - *best);
    return {manifest.labels[best - logits.begin()], 1 / total, std::move(logits)};
}

struct Batch {
    std::vector<std::uint8_t> pixels;               // Of the readable images only.
    std::vector<std::optional<InputError>> errors;  // One for each image.
};

Batch load_batch(const Image* images, std::size_t count, const Preprocessing& steps, std::size_t workers) {
    Batch batch{std::vector<std::uint8_t>(count * steps.bytes()), std::vector<std::optional<InputError>>(count)};
    parallel_for(count, workers, [&](std::size_t at) {
        try {
            load_image(images[at], steps, &batch.pixels[at * steps.bytes()]);
        } catch (const InputError& error) {
            batch.errors[at] = error;
        }
    });
    for (auto at = count; at--;) {
        const auto slot = batch.pixels.begin() + at * steps.bytes();
        if (batch.errors[at]) batch.pixels.erase(slot, slot + steps.bytes());
    }
    return batch;
}

}  // namespace

struct Classifier::Loaded {
    Bundle bundle;
    int threads;
    std::unique_ptr<Engine> engine;

    std::vector<float> logits(const std::vector<std::uint8_t>& pixels) const {
        const auto count = pixels.size() / bundle.manifest.preprocessing.bytes();
        std::vector<float> result(count * bundle.manifest.labels.size());
        if (count) as_our_error(*engine, [&] { engine->run(pixels.data(), count, result.data()); });
        return result;
    }
};

Classifier::Classifier(const fs::path& path, const Options& options) {
    if (options.threads < 0) {
        throw InputError(text("The thread count is ", options.threads, ". Use 1 or more, or 0 for every core."));
    }
    loaded_ = std::make_shared<Loaded>(Loaded{Bundle(path), options.threads, nullptr});
    const auto& bundle = loaded_->bundle;
    ensure_intact(bundle, options.recheck);
    auto& engine = *(loaded_->engine = open_engine(bundle, options));
    if (!bundle.is_unchanged())
        throw CheckFailedError(text(path, " changed while it was being loaded. Load it again."));
    as_our_error(engine, [&] { ensure_self_test(bundle, engine, options.recheck); });
}

Prediction Classifier::predict(const Image& image) const {
    const auto& manifest = loaded_->bundle.manifest;
    std::vector<std::uint8_t> pixels(manifest.preprocessing.bytes());
    load_image(image, manifest.preprocessing, pixels.data());
    return prediction_of(loaded_->logits(pixels), manifest);
}

std::vector<Prediction> Classifier::predict_batch(const std::vector<Image>& images) const {
    std::vector<Prediction> predictions;
    predict_each(images, [&](std::size_t, Outcome outcome) {
        if (const auto* error = std::get_if<InputError>(&outcome)) throw *error;
        predictions.push_back(std::get<Prediction>(std::move(outcome)));
    });
    return predictions;
}

void Classifier::predict_each(const std::vector<Image>& images,
                              const std::function<void(std::size_t, Outcome)>& take) const {
    const auto& manifest = loaded_->bundle.manifest;
    const auto load_from = [&](std::size_t first) {
        const auto count = std::min(manifest.max_batch, images.size() - first);
        return load_batch(&images[first], count, manifest.preprocessing, worker_count(loaded_->threads));
    };
    std::future<Batch> next;  // Its destructor waits, so no thread outlives the caller's images.
    for (std::size_t index = 0; index < images.size();) {
        const auto batch = index ? next.get() : load_from(0);
        if (const auto after = index + batch.errors.size(); after < images.size()) {
            next = std::async(std::launch::async, load_from, after);
        }
        const auto logits = loaded_->logits(batch.pixels);
        auto row = logits.begin();
        for (const auto& error : batch.errors) {
            const auto start = row;
            if (!error) row += manifest.labels.size();
            take(index++, error ? Outcome(*error) : Outcome(prediction_of({start, row}, manifest)));
        }
    }
}

const std::vector<std::string>& Classifier::labels() const { return loaded_->bundle.manifest.labels; }
const std::string& Classifier::precision() const { return loaded_->bundle.manifest.precision; }
const std::string& Classifier::device() const { return loaded_->engine->device; }
const std::string& Classifier::runtime() const { return loaded_->engine->runtime; }
int Classifier::width() const { return loaded_->bundle.manifest.preprocessing.width; }
int Classifier::height() const { return loaded_->bundle.manifest.preprocessing.height; }

}  // namespace snf
