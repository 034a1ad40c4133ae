// Building messages and keys.
#pragma once

#include <filesystem>
#include <locale>
#include <sstream>
#include <string>

namespace snf {

template <class Part>
const Part& printable(const Part& part) {
    return part;
}

inline std::string printable(const std::filesystem::path& path) { return path.string(); }  // With no quotes.

template <class... Parts>
std::string text(const Parts&... parts) {
    std::ostringstream stream;
    stream.imbue(std::locale::classic());
    stream.precision(3);
    (stream << ... << printable(parts));
    return stream.str();
}

}  // namespace snf
