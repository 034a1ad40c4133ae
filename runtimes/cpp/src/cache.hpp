// What the runtime has learnt about this machine, kept outside the bundle. A cache that cannot be written only
// costs time.
#pragma once

#include <functional>
#include <optional>

#include "files.hpp"

namespace snf {

// Runs `check`, which throws if it fails, unless it has passed before with this key.
void check_once(const std::string& kind, const std::string& key, bool again, const std::function<void()>& check);

// A compiled engine. Its file is named after its hash, so that a damaged one is never loaded.
class CachedEngine {
public:
    explicit CachedEngine(const std::string& key);

    std::optional<fs::path> find() const;

    // Calls `write` with a new file's name, unless the cache cannot be written, and keeps that file in
    // place of any other.
    std::optional<fs::path> store(const std::function<void(const fs::path&)>& write) const;

private:
    fs::path folder_;
};

}  // namespace snf
