// Prints what `snf predict --json` prints, and exits as it does.
#include <algorithm>
#include <charconv>
#include <iostream>
#include <nlohmann/json.hpp>
#include <snf/classifier.hpp>

namespace {

constexpr auto kUsage = "Usage: snf-classify [--device auto|cpu|cuda:N] [--threads N] [--task NAME]... BUNDLE FILE...";

std::string json(const nlohmann::json& value) {
    return value.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

// As Python spells it: with no "." and no doubled slash.
std::string spelling(const std::filesystem::path& file) {
    std::filesystem::path clean;
    for (const auto& part : file) {
        if (part != "." && !part.empty()) clean /= part;
    }
    return clean.empty() ? "." : clean.string();
}

int classify(const std::vector<std::string>& arguments) {
    snf::Options options;
    std::vector<std::string> paths, tasks;
    for (auto word = arguments.begin(); word != arguments.end(); ++word) {
        const bool has_value = word + 1 != arguments.end();
        if (*word == "--device" && has_value) {
            options.device = *++word;
        } else if (*word == "--task" && has_value) {
            if (!std::count(tasks.begin(), tasks.end(), *++word)) tasks.push_back(*word);
        } else if (*word == "--threads" && has_value) {
            ++word;
            const auto* end = word->data() + word->size();
            const auto read = std::from_chars(word->data(), end, options.threads);
            if (read.ec != std::errc() || read.ptr != end) throw snf::InputError("--threads is not a number: " + *word);
        } else if (*word == "--help") {
            std::cout << kUsage << '\n';
            return 0;
        } else if (word->rfind("--", 0) == 0) {
            throw snf::InputError(kUsage);
        } else {
            paths.push_back(spelling(*word));
        }
    }
    if (paths.size() < 2) throw snf::InputError(kUsage);

    int status = 0;
    snf::Classifier classifier(paths[0], options);
    for (const auto& task : tasks) classifier = classifier.for_task(task);
    const auto print = [&](std::size_t index, const snf::Outcome& outcome) {
        std::cout << "{\"path\": " << json(paths[index + 1]);
        if (const auto* found = std::get_if<snf::Prediction>(&outcome)) {
            if (classifier.is_shared()) std::cout << ", \"task\": " << json(found->task);
            std::cout << ", \"label\": " << json(found->label) << ", \"score\": " << json(found->score) << "}\n";
        } else {
            const auto* cause = std::get<snf::InputError>(outcome).what();
            std::cout << ", \"error\": " << json(cause) << "}\n";
            std::cerr << "Error: " << cause << '\n';
            status = 2;
        }
    };
    if (tasks.size() < 2) classifier.predict_each({paths.begin() + 1, paths.end()}, print);
    for (std::size_t index = 0; tasks.size() > 1 && index + 1 < paths.size(); ++index) {
        try {
            for (const auto& found : classifier.predict_tasks(paths[index + 1], tasks)) print(index, found);
        } catch (const snf::InputError& error) {
            print(index, error);
        }
    }
    if (!std::cout.flush()) throw snf::InputError("The results could not be written.");
    return status;
}

}  // namespace

int main(int count, char** arguments) try {
    return classify({arguments + 1, arguments + count});
} catch (const std::exception& error) {
    std::cerr << "Error: " << error.what() << '\n';
    return dynamic_cast<const snf::CheckFailedError*>(&error) ? 1 : 2;
}
