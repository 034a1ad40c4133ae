#include "image/orientation.hpp"

#include <charconv>
#include <cstdint>
#include <optional>

namespace snf {
namespace {

using namespace std::literals;

constexpr unsigned kOrientationTag = 0x0112, kEntryBytes = 12;
constexpr unsigned kTypeBytes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4};

// EXIF is a TIFF header and directories of entries: tag, type, count, and the value if it fits in four bytes.
std::optional<std::uint32_t> from_exif(std::string_view tiff) {
    while (tiff.substr(0, 6) == "Exif\0\0"sv) tiff.remove_prefix(6);
    const bool little_endian = tiff.substr(0, 4) == "II*\0"sv;
    if (tiff.size() < 8 || !(little_endian || tiff.substr(0, 4) == "MM\0*"sv)) return std::nullopt;
    const auto fits = [&](std::uint64_t at, std::uint64_t size) { return at + size <= tiff.size(); };
    const auto number = [&](std::size_t at, unsigned size) {
        std::uint32_t value = 0;
        for (unsigned i = 0; i < size; ++i) {
            value = value << 8 | static_cast<std::uint8_t>(tiff[at + (little_endian ? size - 1 - i : i)]);
        }
        return value;
    };
    const auto directory = number(4, 4);
    if (!fits(directory, 2)) return std::nullopt;
    std::optional<std::uint32_t> found;
    std::size_t entry = directory + 2;
    for (auto left = number(directory, 2); left && fits(entry, kEntryBytes); --left, entry += kEntryBytes) {
        const auto type = number(entry + 2, 2), count = number(entry + 4, 4);
        const unsigned size = type < std::size(kTypeBytes) ? kTypeBytes[type] : 0;
        const auto bytes = std::uint64_t{size} * count;
        const bool whole_number = type == 3 || type == 4 || type == 8 || type == 9;
        if (number(entry, 2) == kOrientationTag && whole_number && count && bytes <= 4) found = number(entry + 8, size);
    }
    return found;
}

std::uint32_t from_xmp(std::string_view xmp) {
    constexpr auto name = "tiff:Orientation"sv;
    for (std::size_t at; (at = xmp.find(name)) != xmp.npos;) {
        xmp.remove_prefix(at + name.size());
        const std::size_t digit = xmp.substr(0, 2) == "=\"" ? 2 : xmp.substr(0, 1) == ">" ? 1 : xmp.size();
        if (digit < xmp.size() && xmp[digit] >= '0' && xmp[digit] <= '9') return xmp[digit] - '0';
    }
    return 1;
}

}  // namespace

int read_orientation(std::string_view exif, std::string_view xmp) {
    const auto tagged = from_exif(exif);
    const auto orientation = tagged ? *tagged : from_xmp(xmp);
    return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

std::string from_raw_profile(std::string_view profile) {
    std::string digits, bytes;
    int line = 0;
    for (const char letter : profile) {
        if (letter == '\n') {
            ++line;
        } else if (line >= 3) {
            digits += letter;
        }
    }
    for (std::size_t at = 0; at + 2 <= digits.size(); at += 2) {
        std::uint8_t byte = 0;
        std::from_chars(digits.data() + at, digits.data() + at + 2, byte, 16);
        bytes += static_cast<char>(byte);
    }
    return bytes;
}

}  // namespace snf
