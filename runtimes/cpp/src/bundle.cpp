#include "bundle.hpp"

#include "snf/errors.hpp"
#include "text.hpp"

namespace snf {
namespace {

std::string identity_of(const Bundle& bundle) {
    std::string identity;
    for (const auto& entry : bundle.manifest.files) identity += file_identity(bundle.path / entry.first) + '\n';
    return identity;
}

}  // namespace

Bundle::Bundle(const fs::path& folder) {
    std::error_code error;
    path = fs::absolute(folder, error);
    const auto json = path / "manifest.json";
    if (error || !fs::is_regular_file(json, error)) {
        const auto found = fs::exists(path, error) ? " is not a bundle: it has no manifest.json" : " does not exist";
        throw InputError(text(folder, found, ". Pass the folder that `snf export` wrote."));
    }
    manifest = parse_manifest(read_file(json, 256 << 20), json);
    for (const auto& entry : manifest.files) {
        if (!fs::is_regular_file(path / entry.first, error)) {
            throw InputError(text(path / entry.first, " is missing. Copy or export the bundle again."));
        }
    }
    identity = identity_of(*this);
}

bool Bundle::is_unchanged() const { return identity == identity_of(*this); }

fs::path Bundle::file(const std::string& name) const {
    if (!manifest.files.count(name)) {
        throw InputError(text(path, " is damaged (its manifest lists no ", name, "). Copy or export it again."));
    }
    return path / name;
}

}  // namespace snf
