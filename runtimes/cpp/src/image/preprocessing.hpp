// From any image to the engine's input, with the same pixels as the Python loader gives.
#pragma once

#include <array>
#include <cstdint>

#include "snf/image.hpp"

namespace snf {

struct Preprocessing {
    int height, width;
    // A JPEG is decoded at 1/8, 1/4 or 1/2 scale if that leaves this many times the height and width.
    int jpeg_oversampling;
    std::array<int, 3> alpha_background;

    std::size_t bytes() const { return std::size_t{3} * height * width; }
};

// Writes `preprocessing.bytes()` of RGB to `out`, or throws an InputError.
void load_image(const Image& image, const Preprocessing& preprocessing, std::uint8_t* out);

}  // namespace snf
