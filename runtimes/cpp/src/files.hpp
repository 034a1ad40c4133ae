// Reading and hashing files. A failure is an InputError that names the file.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace snf {

namespace fs = std::filesystem;

std::string read_file(const fs::path& file, std::size_t limit = std::string::npos);

// SHA-256, in hexadecimal.
std::string hash_bytes(std::string_view bytes);
std::string hash_file(const fs::path& file);

// Differs after any write to the file, since a program cannot set its ctime back. Empty if there is no such file.
std::string file_identity(const fs::path& file);

}  // namespace snf
