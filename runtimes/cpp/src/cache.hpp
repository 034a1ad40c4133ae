// What the runtime has learnt about this machine, kept outside the bundle. A cache that cannot be written only
// costs time.
#pragma once

#include <functional>

#include "files.hpp"

namespace snf {

// Runs `check`, which throws if it fails, unless it has passed before with this key.
void check_once(const std::string& kind, const std::string& key, bool again, const std::function<void()>& check);

// A compiled engine. Its file is named after its hash, so that a damaged one is never loaded.
class CachedEngine {
public:
    using Load = std::function<bool(const fs::path&)>;  // False if the file is of no use.

    explicit CachedEngine(const std::string& key);

    // `build` may call `store`. One process builds at a time, and the others then load its result.
    void load_or_build(const Load& load, const std::function<void()>& build);
    bool load(const Load& load) const;

    // Keeps the file that `write` makes, in place of any other. False if the cache cannot be written.
    bool store(const std::function<void(const fs::path&)>& write);

    // Also removes what a killed build has left.
    void forget() const;

    std::string digest;  // Of the one that `load_or_build` ended with.

private:
    fs::path folder_;
};

}  // namespace snf
