#include "cache.hpp"

#include <fcntl.h>
#include <pwd.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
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

std::vector<fs::path> entries(const fs::path& folder) {
    std::vector<fs::path> found;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error))
        found.push_back(*entry);
    return found;
}

class FolderLock {
public:
    explicit FolderLock(const fs::path& folder) : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
        while (descriptor_ >= 0 && flock(descriptor_, LOCK_EX) && errno == EINTR) {
        }
    }
    FolderLock(const FolderLock&) = delete;
    ~FolderLock() {
        if (descriptor_ >= 0) close(descriptor_);
    }

private:
    const int descriptor_;
};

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

void CachedEngine::load_or_build(const Load& use, const std::function<void()>& build) {
    const auto noting = [&](const fs::path& file) {
        if (!use(file)) return false;
        digest = file.filename();
        return true;
    };
    if (load(noting)) return;
    std::error_code ignored;
    fs::create_directories(folder_, ignored);
    const FolderLock lock(folder_);
    if (!load(noting)) build();
}

bool CachedEngine::load(const Load& use) const {
    for (const auto& file : entries(folder_)) {
        const auto name = file.filename().string();
        if (name[0] == '.') continue;
        try {
            check_once("intact", name + file_identity(file), false, [&] {
                if (hash_file(file) != name) throw CheckFailedError(name);
            });
        } catch (const Error&) {
            continue;
        }
        std::error_code ignored;
        fs::last_write_time(folder_, fs::file_time_type::clock::now(), ignored);
        return use(file);
    }
    return false;
}

bool CachedEngine::store(const std::function<void(const fs::path&)>& write) {
    if (folder_.empty()) return false;
    forget();
    std::error_code error;
    for (const auto& folder : entries(folder_.parent_path())) {
        const auto used = fs::last_write_time(folder, error);
        if (!error && folder != folder_ && used < fs::file_time_type::clock::now() - kUnused)
            fs::remove_all(folder, error);
    }
    auto pattern = (folder_ / ".XXXXXX").string();
    if (!mkdtemp(pattern.data())) return false;
    const Scratch scratch{pattern};
    const auto file = scratch.path / "engine";
    write(file);
    digest = hash_file(file);
    fs::rename(file, folder_ / digest, error);
    return !error;
}

void CachedEngine::forget() const {
    std::error_code ignored;
    for (const auto& entry : entries(folder_)) fs::remove_all(entry, ignored);
}

}  // namespace snf
