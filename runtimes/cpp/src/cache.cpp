#include "cache.hpp"

#include <pwd.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <vector>

#include "snf/errors.hpp"

namespace snf {
namespace {

constexpr std::chrono::hours kUnused{30 * 24};

// Empty if there is nowhere to keep anything.
fs::path cache_path(const std::string& kind, const std::string& key) {
    const auto name = fs::path(kind) / hash_bytes(key);
    const std::pair<const char*, const char*> roots[] = {
        {"SNF_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "snf-deploy"}, {"HOME", ".cache/snf-deploy"}};
    for (const auto& [variable, below] : roots) {
        if (const char* root = std::getenv(variable); root && *root) return fs::path(root) / below / name;
    }
    passwd entry, *user = nullptr;  // A service often has no HOME.
    char strings[4096];
    getpwuid_r(geteuid(), &entry, strings, sizeof strings, &user);
    return user ? fs::path(user->pw_dir) / roots[2].second / name : fs::path();
}

std::vector<fs::path> visible_entries(const fs::path& folder) {
    std::vector<fs::path> entries;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
        if (entry->path().filename().string()[0] != '.') entries.push_back(entry->path());
    }
    return entries;
}

struct Scratch {
    fs::path path;

    ~Scratch() {
        std::error_code ignored;
        fs::remove_all(path, ignored);
    }
};

}  // namespace

void check_once(const std::string& kind, const std::string& key, bool again, const std::function<void()>& check) {
    const auto marker = cache_path(kind, key);
    std::error_code ignored;
    if (!again && fs::exists(marker, ignored)) return;
    fs::remove(marker, ignored);
    check();
    fs::create_directories(marker.parent_path(), ignored);
    std::ofstream{marker};
}

CachedEngine::CachedEngine(const std::string& key) : folder_(cache_path("engines", key)) {}

std::optional<fs::path> CachedEngine::find() const {
    for (const auto& file : visible_entries(folder_)) {
        const auto name = file.filename().string();
        try {
            check_once("intact", name + file_identity(file), false, [&] {
                if (hash_file(file) != name) throw CheckFailedError(name);
            });
        } catch (const Error&) {
            continue;
        }
        std::error_code ignored;
        fs::last_write_time(folder_, fs::file_time_type::clock::now(), ignored);
        return file;
    }
    return std::nullopt;
}

std::optional<fs::path> CachedEngine::store(const std::function<void(const fs::path&)>& write) const {
    std::error_code error;
    fs::create_directories(folder_, error);
    auto pattern = (folder_ / ".XXXXXX").string();
    if (error || !mkdtemp(pattern.data())) return std::nullopt;
    const Scratch scratch{pattern};
    const auto file = scratch.path / "engine";
    write(file);
    const auto kept = folder_ / hash_file(file);
    fs::rename(file, kept, error);
    if (error) return std::nullopt;
    for (const auto& other : visible_entries(folder_)) {
        if (other != kept) fs::remove(other, error);
    }
    for (const auto& folder : visible_entries(folder_.parent_path())) {
        const auto used = fs::last_write_time(folder, error);
        if (!error && used < fs::file_time_type::clock::now() - kUnused) fs::remove_all(folder, error);
    }
    return kept;
}

}  // namespace snf
