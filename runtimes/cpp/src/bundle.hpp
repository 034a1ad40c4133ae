// A bundle on disk: a folder with a manifest, engine files and self-test images.
#pragma once

#include "files.hpp"
#include "manifest.hpp"

namespace snf {

struct Bundle {
    explicit Bundle(const fs::path& folder);

    // Only a file that the manifest lists has had its hash checked.
    fs::path file(const std::string& name) const;

    // Whether no file has been touched since this was constructed.
    bool is_unchanged() const;

    fs::path path;  // Absolute, since an engine may read from it long after the working folder has changed.
    Manifest manifest;
    std::string identity;  // Of its files, at construction.
};

}  // namespace snf
