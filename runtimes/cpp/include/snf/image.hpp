// What can be classified. Memory is borrowed until the call that it is passed to returns.
#pragma once

#include <cstddef>
#include <filesystem>
#include <variant>

namespace snf {

// The content of a JPEG or PNG file.
struct Encoded {
    Encoded(const void* bytes, std::size_t count) : data(bytes), size(count) {}

    const void* data;
    std::size_t size;
};

enum class ChannelOrder { rgb, bgr };

// Rows of pixels, from the top, with three bytes each. `size` is the buffer's length in bytes.
// `stride` is the bytes from one row to the next, or 0 if there is no padding.
struct Pixels {
    Pixels(const void* bytes, std::size_t count, int columns, int rows, ChannelOrder channels, std::size_t step = 0)
        : data(bytes), size(count), width(columns), height(rows), order(channels), stride(step) {}

    const void* data;
    std::size_t size;
    int width, height;
    ChannelOrder order;
    std::size_t stride;
};

using Image = std::variant<std::filesystem::path, Encoded, Pixels>;

}  // namespace snf
