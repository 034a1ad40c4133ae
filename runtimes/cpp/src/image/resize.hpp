// Antialiased bicubic resizing that rounds where Pillow's does.
#pragma once

#include <cstddef>
#include <cstdint>

namespace snf {

// Three bytes a pixel.
struct Rows {
    const std::uint8_t* data;
    int width, height;
    std::size_t stride;
};

// The picture covers `true_width` × `true_height` pixels from the source's first one. It is turned upright by its
// EXIF `orientation` and written to `out` as `width` × `height` pixels with no padding.
void resize(Rows source, double true_width, double true_height, int orientation, int width, int height,
            std::uint8_t* out);

}  // namespace snf
