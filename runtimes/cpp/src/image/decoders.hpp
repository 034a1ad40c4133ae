// JPEG and PNG to 8-bit RGB. A failure is an InputError that gives only the cause.
#pragma once

#include <memory>
#include <string_view>

#include "image/preprocessing.hpp"
#include "snf/errors.hpp"
#include "text.hpp"

namespace snf {

struct Decoded {
    std::unique_ptr<std::uint8_t[]> rgb;  // Not zeroed, so a header that overstates the size touches no memory.
    int width, height;
    double true_width, true_height;  // Scaled decoding rounds the size up.
    int orientation;
};

Decoded decode_jpeg(std::string_view content, const Preprocessing& preprocessing);
Decoded decode_png(std::string_view content, const Preprocessing& preprocessing);

// Pillow's limit, so that both runtimes refuse the same images.
inline void check_pixel_count(std::uint64_t width, std::uint64_t height) {
    constexpr std::uint64_t limit = 250'000'000;
    if (width * height > limit) throw InputError(text("its ", width * height, " pixels exceed the limit of ", limit));
}

// x / 255, rounded.
inline std::uint8_t scale_down(int x) { return static_cast<std::uint8_t>((x + 127) / 255); }

}  // namespace snf
