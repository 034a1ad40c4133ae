#include "image/preprocessing.hpp"

#include <algorithm>

#include "files.hpp"
#include "image/decoders.hpp"
#include "image/resize.hpp"
#include "snf/errors.hpp"
#include "text.hpp"

namespace snf {
namespace {

constexpr std::size_t kMaxFileBytes = std::size_t{2} << 30;

Decoded decode(std::string_view content, const Preprocessing& preprocessing) {
    if (content.substr(0, 3) == "\xFF\xD8\xFF") return decode_jpeg(content, preprocessing);
    if (content.substr(0, 8) == "\x89PNG\r\n\x1A\n") return decode_png(content, preprocessing);
    throw InputError("it is empty, damaged or not a JPEG or PNG");
}

void load_encoded(std::string_view content, const std::string& name, const Preprocessing& steps, std::uint8_t* out) {
    try {
        const auto image = decode(content, steps);
        const Rows rows{image.rgb.get(), image.width, image.height, std::size_t{3} * image.width};
        resize(rows, image.true_width, image.true_height, image.orientation, steps.width, steps.height, out);
    } catch (const InputError& error) {
        throw InputError(text("Cannot read ", name, ": ", error.what(), "."));
    } catch (const std::bad_alloc&) {
        throw InputError(text("Cannot read ", name, ": it does not fit in memory."));
    }
}

void load_pixels(const Pixels& image, const Preprocessing& steps, std::uint8_t* out) {
    if (!image.data || image.width < 1 || image.height < 1) {
        throw InputError(text("The pixel buffer is ", image.data ? "" : "null and ", image.width, "×", image.height,
                              ". Pass one with at least one pixel."));
    }
    const std::size_t row = std::size_t{3} * image.width, stride = image.stride ? image.stride : row;
    if (stride < row) {
        throw InputError(text("The stride is ", stride, ", and a row of ", image.width, " pixels has ", row,
                              " bytes. Give it in bytes."));
    }
    // Too large a buffer is a mistake too: it has a fourth channel, or padding that the stride does not state.
    const std::size_t before_last = image.height - 1;
    if (image.size < row || (image.size - row) / stride < before_last || image.size - before_last * stride > stride) {
        throw InputError(text("The pixel buffer has ", image.size, " bytes, which is not ", image.height, " rows of ",
                              stride, ". Pass three bytes a pixel, and the stride if rows are padded."));
    }
    const Rows rows{static_cast<const std::uint8_t*>(image.data), image.width, image.height, stride};
    resize(rows, image.width, image.height, 1, steps.width, steps.height, out);
    if (image.order == ChannelOrder::bgr) {
        for (auto *pixel = out, *end = out + steps.bytes(); pixel < end; pixel += 3) std::swap(pixel[0], pixel[2]);
    }
}

}  // namespace

void load_image(const Image& image, const Preprocessing& preprocessing, std::uint8_t* out) {
    if (const auto* pixels = std::get_if<Pixels>(&image)) {
        load_pixels(*pixels, preprocessing, out);
    } else if (const auto* bytes = std::get_if<Encoded>(&image)) {
        load_encoded({static_cast<const char*>(bytes->data), bytes->data ? bytes->size : 0}, "the image", preprocessing,
                     out);
    } else {
        const auto& file = std::get<fs::path>(image);
        load_encoded(read_file(file, kMaxFileBytes), file.string(), preprocessing, out);
    }
}

}  // namespace snf
