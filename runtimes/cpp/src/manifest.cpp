#include "manifest.hpp"

#include <algorithm>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <set>

#include "files.hpp"
#include "snf/errors.hpp"
#include "text.hpp"

namespace snf {
namespace {

using Json = nlohmann::json;

constexpr int kFolded = 1, kShared = 2;  // The format versions.
constexpr int kMaxDepth = 32;            // Copying and printing JSON recurse.

struct Damage : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// A value and its place in the manifest, which errors name.
struct Field {
    const Json& value;
    std::string place;

    void expect(bool holds, const std::string& what) const {
        if (!holds) throw Damage(text(place, " must be ", what));
    }

    Field operator[](const char* key) const {
        expect(value.contains(key), text("an object with the field ", key));
        return {value.at(key), text(place, '.', key)};
    }

    std::vector<Field> list(std::size_t fewest, std::size_t most = SIZE_MAX) const {
        expect(value.is_array() && value.size() >= fewest && value.size() <= most,
               text("a list of ", fewest, fewest == most ? "" : " or more"));
        std::vector<Field> items;
        for (const auto& item : value) items.push_back({item, place + '[' + std::to_string(items.size()) + ']'});
        return items;
    }

    std::string string() const {
        expect(value.is_string(), "text");
        return value.get<std::string>();
    }

    std::string one_of(std::initializer_list<std::string_view> known) const {
        const auto found = string();
        expect(std::count(known.begin(), known.end(), found), "a value that this version knows, not " + found);
        return found;
    }

    double number() const {
        expect(value.is_number(), "a number");
        return value.get<double>();
    }

    int integer(int least, int most = INT32_MAX) const {
        expect(value.is_number_integer() && number() >= least && number() <= most,
               text("a whole number from ", least, " to ", most));
        return value.get<int>();
    }

    std::string file_name(std::string name) const {
        constexpr std::string_view allowed = "._-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
        expect(name.find_first_of(allowed.substr(3)) == 0 && name.find_first_not_of(allowed) == name.npos,
               "inside the bundle's folder, not " + name);
        return name;
    }
};

Preprocessing read_preprocessing(const Field& field) {
    field["orientation"].one_of({"exif"});
    field["crop"].one_of({"none"});
    field["filter"].one_of({"bicubic-antialiased"});
    const auto colour = field["alpha_background"].list(3, 3);
    return {field["height"].integer(1, 4096),
            field["width"].integer(1, 4096),
            field["jpeg_oversampling"].integer(1),
            {colour[0].integer(0, 255), colour[1].integer(0, 255), colour[2].integer(0, 255)}};
}

SelfTest read_self_test(const Field& field, std::size_t labels) {
    SelfTest test{{}, {}, field["tolerance"].number()};
    for (const auto& image : field["images"].list(2)) test.images.push_back(image.file_name(image.string()));
    for (const auto& row : field["logits"].list(test.images.size(), test.images.size())) {
        test.logits.emplace_back();
        for (const auto& logit : row.list(labels, labels)) test.logits.back().push_back(logit.number());
    }
    return test;
}

// Export allows 0.001 in fp32, and otherwise at most a quarter of the logits' range. It works in single precision.
bool is_too_loose(const SelfTest& test) {
    double most = 1e-3;
    for (const auto& row : test.logits) {
        const auto [low, high] = std::minmax_element(row.begin(), row.end());
        most = std::max(most, (*high - *low) / 4);
    }
    return test.tolerance > 1.001 * most;
}

// Objects keep their keys sorted, and print compactly in UTF-8.
std::string seal_of(const Json& content) {
    Json meaning;
    for (const auto key : {"target", "precision", "max_batch", "preprocessing", "files"})
        meaning[key] = content.at(key);
    for (const auto& task : content.at("tasks")) meaning["labels"].push_back(task.at("labels"));
    if (content.at("format_version") == kShared) {
        meaning["sharing"] = content.at("sharing");
        for (const auto& task : content.at("tasks")) {
            meaning["tasks"].push_back(Json::array({task.at("name"), task.at("weights")}));
        }
    }
    return hash_bytes(meaning.dump());
}

// All but its self-test.
Task read_task(const Field& field, bool shared) {
    Task task{hash_bytes(field.value.dump()), field["name"].string(), {}, {}, shared ? field["weights"].string() : ""};
    for (const auto& label : field["labels"].list(2)) task.labels.push_back(label.string());
    const bool is_hash =
        task.weights.size() == 64 && task.weights.find_first_not_of("0123456789abcdef") == task.weights.npos;
    if (shared) field["weights"].expect(is_hash, "a SHA-256");
    return task;
}

Manifest read_fields(const Json& content, const fs::path& file) {
    const bool shared = content.at("format_version") == kShared;
    const Field root{content, "$"}, files = root["files"];
    const auto tasks = root["tasks"].list(1, shared ? SIZE_MAX : 1);
    Manifest manifest;
    manifest.target = root["target"].string();
    manifest.precision = root["precision"].one_of({"fp32", "fp16", "bf16", "int8"});
    manifest.built_with = root["built_with"].string();
    manifest.max_batch = root["max_batch"].integer(1);
    manifest.bf16_around_int8 = content.value("bf16_around_int8", false);
    manifest.preprocessing = read_preprocessing(root["preprocessing"]);
    std::set<std::string> names;
    for (const auto& task : tasks) {
        manifest.tasks.push_back(read_task(task, shared));
        task["name"].expect(names.insert(manifest.tasks.back().name).second, "that of no other task");
    }
    manifest.flow_values = shared ? root["sharing"]["flow_values"].integer(1) : 0;
    manifest.outputs = shared ? root["sharing"]["features"].integer(1) : manifest.tasks[0].labels.size();
    files.expect(files.value.is_object(), "an object");
    for (const auto& entry : files.value.items()) {
        manifest.files[files.file_name(entry.key())] = Field{entry.value(), files.place}.string();
    }
    const CheckFailedError edited(text(file, " has been edited since export. Copy or export the bundle again."));
    if (content.value("seal", Json()) != seal_of(content)) throw edited;
    for (std::size_t at = 0; at < tasks.size(); ++at) {
        auto& task = manifest.tasks[at];
        task.self_test = read_self_test(tasks[at]["self_test"], task.labels.size());
        if (is_too_loose(task.self_test)) throw edited;
    }
    Json engine;
    for (const auto key : {"target", "precision", "max_batch", "built_with", "preprocessing", "files"})
        engine[key] = content.at(key);
    manifest.digest = hash_bytes(engine.dump());
    return manifest;
}

}  // namespace

Manifest parse_manifest(std::string_view content, const fs::path& file) {
    const auto damaged = [&](const char* cause) {
        return InputError(text(file, " is damaged (", cause, "). Copy or export the bundle again."));
    };
    try {
        const auto json = Json::parse(content, [](int depth, Json::parse_event_t, Json&) {
            if (depth > kMaxDepth) throw Damage("it is nested too deeply");
            return true;
        });
        if (!json.is_object() || json.value("format", Json()) != "snf-deploy bundle") {
            throw InputError(
                text(file.parent_path(), " is not a bundle of snf-deploy. Pass the folder that `snf export` wrote."));
        }
        if (const auto version = json.value("format_version", Json()); version != kFolded && version != kShared) {
            throw InputError(text(file.parent_path(), " has format version ", version.dump(),
                                  ", and this snf-deploy reads versions up to ", kShared, ". Upgrade snf-deploy."));
        }
        return read_fields(json, file);
    } catch (const Json::exception& error) {
        throw damaged(error.what());
    } catch (const Damage& error) {
        throw damaged(error.what());
    }
}

}  // namespace snf
