#include "snf/classifier.hpp"

#include <atomic>
#include <cmath>
#include <mutex>
#include <unordered_map>

#include "parallel.hpp"
#include "text.hpp"
#include "trust.hpp"

namespace snf {
namespace {

// Callers see only this library's errors.
template <class Call>
auto as_our_error(const Engine& engine, Call call) {
    try {
        return call();
    } catch (const Error&) {
        throw;
    } catch (const std::exception& error) {
        throw UnavailableError(text(engine.runtime, " failed on ", engine.device, ". It said: ", error.what()));
    }
}

Prediction prediction_of(Logits logits, const Task& task, const Manifest& manifest) {
    if (!std::all_of(logits.begin(), logits.end(), [](float logit) { return std::isfinite(logit); })) {
        throw CheckFailedError("The " + manifest.precision +
                               " engine's output is not finite for this image. Export at a higher precision.");
    }
    const auto best = std::max_element(logits.begin(), logits.end());
    double total = 0;
    for (const double logit : logits) total += std::exp(logit - *best);
    return {task.labels[best - logits.begin()], 1 / total, std::move(logits), task.name};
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
    Loaded(const fs::path& path, const Options& given) : bundle(path), options(given) {
        ensure_intact(bundle, options.recheck);
        engine = open_engine(bundle, options);
        runner.emplace(bundle, *engine);
        if (!bundle.is_unchanged()) {
            throw CheckFailedError(text(path, " changed while it was being loaded. Load it again."));
        }
        for (const auto& task : bundle.manifest.tasks) {
            places[task.name] = names.size();
            names.push_back(task.name);
        }
        trusted = std::vector<std::atomic<bool>>(names.size());
        find(names[0]);
    }

    [[noreturn]] void refuse(const std::string& problem) const {
        constexpr std::size_t kListed = 20;
        std::string list;
        for (std::size_t at = 0; at < std::min(names.size(), kListed); ++at) list += (at ? ", " : "") + names[at];
        if (names.size() > kListed) list += text(" and ", names.size() - kListed, " more");
        throw InputError(text(bundle.path, " has ", problem, ". Choose among ", list, "."));
    }

    // The place of a task that has passed its self-test.
    std::size_t find(const std::string& name) {
        const auto found = places.find(name);
        if (found == places.end()) refuse("no task named " + name);
        if (const auto task = found->second; !trusted[task]) {
            const std::lock_guard lock(testing);
            if (!trusted[task]) as_our_error(*engine, [&] { ensure_self_test(*runner, task, options.recheck); });
            trusted[task] = true;
        }
        return found->second;
    }

    std::vector<std::size_t> find(const std::vector<std::string>& several) {
        std::vector<std::size_t> tasks;
        for (const auto& name : several) tasks.push_back(find(name));
        return tasks;
    }

    std::size_t chosen(std::optional<std::size_t> task) const {
        if (!task && names.size() > 1) refuse("several tasks, and none was chosen");
        return task.value_or(0);
    }

    std::vector<Prediction> predictions(const std::vector<std::uint8_t>& pixels,
                                        const std::vector<std::size_t>& tasks) {
        std::vector<Prediction> found;
        for (auto& row : as_our_error(*engine, [&] { return runner->logits(pixels.data(), tasks); })) {
            found.push_back(prediction_of(std::move(row), bundle.manifest.tasks[tasks[found.size()]], bundle.manifest));
        }
        return found;
    }

    std::vector<Prediction> ask(const Image& image, const std::vector<std::size_t>& tasks) {
        const auto bytes = bundle.manifest.preprocessing.bytes();
        std::vector<std::uint8_t> pixels(std::max<std::size_t>(tasks.size(), 1) * bytes);
        load_image(image, bundle.manifest.preprocessing, pixels.data());
        for (std::size_t at = 1; at < tasks.size(); ++at) std::copy_n(pixels.data(), bytes, &pixels[at * bytes]);
        return predictions(pixels, tasks);
    }

    void each(const std::vector<Image>& images, const std::vector<std::size_t>& tasks,
              const std::function<void(std::size_t, Outcome)>& take) {
        const auto load_from = [&](std::size_t first) {
            const auto count = std::min(bundle.manifest.max_batch, images.size() - first);
            return load_batch(&images[first], count, bundle.manifest.preprocessing, worker_count(options.threads));
        };
        std::future<Batch> next;  // Its destructor waits, so no thread outlives the caller's images.
        for (std::size_t index = 0; index < images.size();) {
            const auto batch = index ? next.get() : load_from(0);
            if (const auto after = index + batch.errors.size(); after < images.size()) {
                next = std::async(std::launch::async, load_from, after);
            }
            std::vector<std::size_t> readable;
            for (std::size_t at = 0; at < batch.errors.size(); ++at) {
                if (!batch.errors[at]) readable.push_back(tasks[index + at]);
            }
            auto found = predictions(batch.pixels, readable);
            auto row = found.begin();
            for (const auto& error : batch.errors) take(index++, error ? Outcome(*error) : Outcome(std::move(*row++)));
        }
    }

    std::vector<Prediction> all(const std::vector<Image>& images, const std::vector<std::size_t>& tasks) {
        std::vector<Prediction> found;
        each(images, tasks, [&](std::size_t, Outcome outcome) {
            if (const auto* error = std::get_if<InputError>(&outcome)) throw *error;
            found.push_back(std::get<Prediction>(std::move(outcome)));
        });
        return found;
    }

    const Bundle bundle;
    const Options options;
    std::unique_ptr<Engine> engine;
    std::optional<Tasks> runner;
    std::vector<std::string> names;
    std::unordered_map<std::string, std::size_t> places;
    std::vector<std::atomic<bool>> trusted;
    std::mutex testing;
};

Classifier::Classifier(const fs::path& path, const Options& options) {
    if (options.threads < 0) {
        throw InputError(text("The thread count is ", options.threads, ". Use 1 or more, or 0 for every core."));
    }
    loaded_ = std::make_shared<Loaded>(path, options);
}

Classifier Classifier::for_task(const std::string& task) const {
    auto view = *this;
    view.task_ = loaded_->find(task);
    return view;
}

Prediction Classifier::predict(const Image& image) const {
    return std::move(loaded_->ask(image, {loaded_->chosen(task_)})[0]);
}

Prediction Classifier::predict(const Image& image, const std::string& task) const {
    return for_task(task).predict(image);
}

std::vector<Prediction> Classifier::predict_tasks(const Image& image, const std::vector<std::string>& tasks) const {
    return loaded_->ask(image, loaded_->find(tasks));
}

std::vector<Prediction> Classifier::predict_batch(const std::vector<Image>& images) const {
    return loaded_->all(images, std::vector(images.size(), loaded_->chosen(task_)));
}

std::vector<Prediction> Classifier::predict_batch(const std::vector<Image>& images,
                                                  const std::vector<std::string>& tasks) const {
    if (images.size() != tasks.size()) {
        throw InputError(text("There are ", images.size(), " images and ", tasks.size(), " tasks. Give one for each."));
    }
    return loaded_->all(images, loaded_->find(tasks));
}

void Classifier::predict_each(const std::vector<Image>& images,
                              const std::function<void(std::size_t, Outcome)>& take) const {
    loaded_->each(images, std::vector(images.size(), loaded_->chosen(task_)), take);
}

const std::vector<std::string>& Classifier::tasks() const { return loaded_->names; }
bool Classifier::is_shared() const { return loaded_->bundle.manifest.flow_values; }
const std::vector<std::string>& Classifier::labels() const {
    return loaded_->bundle.manifest.tasks[loaded_->chosen(task_)].labels;
}
const std::string& Classifier::precision() const { return loaded_->bundle.manifest.precision; }
const std::string& Classifier::device() const { return loaded_->engine->device; }
const std::string& Classifier::runtime() const { return loaded_->engine->runtime; }
int Classifier::width() const { return loaded_->bundle.manifest.preprocessing.width; }
int Classifier::height() const { return loaded_->bundle.manifest.preprocessing.height; }

}  // namespace snf
