#include <png.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <optional>

#include "image/decoders.hpp"
#include "image/orientation.hpp"

namespace snf {
namespace {

class Reader {
public:
    explicit Reader(std::string_view content) : unread_(content) {
        png = png_create_read_struct(PNG_LIBPNG_VER_STRING, message_, fail, [](png_structp, png_const_charp) {});
        info = png_create_info_struct(png);
        png_set_read_fn(png, &unread_, read);
    }
    Reader(const Reader&) = delete;
    ~Reader() { png_destroy_read_struct(&png, &info, nullptr); }

    // libpng fails by jumping out of `calls`, which must therefore hold nothing with a destructor.
    template <class Calls>
    void attempt(Calls calls) {
        if (!info) throw std::bad_alloc();
        if (setjmp(png_jmpbuf(png))) throw InputError(message_);
        calls();
    }

    png_structp png;
    png_infop info;

private:
    static void fail(png_structp png, png_const_charp message) {
        std::snprintf(static_cast<char*>(png_get_error_ptr(png)), sizeof message_, "%s", message);
        png_longjmp(png, 1);
    }

    static void read(png_structp png, png_bytep out, std::size_t size) {
        auto& unread = *static_cast<std::string_view*>(png_get_io_ptr(png));
        if (size > unread.size()) png_error(png, "it is truncated");
        unread.remove_prefix(unread.copy(reinterpret_cast<char*>(out), size));
    }

    std::string_view unread_;
    char message_[200] = "";
};

using Colour = std::array<std::uint8_t, 3>;

// Asks for 8-bit RGB, with alpha if there is any. Returns the colour that stands for transparency, if one does.
// Pillow is the reference: it rounds plain 16-bit grey, cuts other 16-bit samples, and matches that colour in 8 bits.
std::optional<Colour> request_rgb(png_structp png, png_infop info) {
    const int kind = png_get_color_type(png, info), depth = png_get_bit_depth(png, info);
    const bool grey = kind == PNG_COLOR_TYPE_GRAY;
    std::optional<Colour> clear;
    if (png_color_16p key; kind != PNG_COLOR_TYPE_PALETTE && png_get_tRNS(png, info, nullptr, nullptr, &key)) {
        const int white = (1 << depth) - 1;
        const std::uint8_t level = depth < 8 ? std::min<int>(key->gray, white) * 255 / white : key->gray;
        if (!grey) clear = {std::uint8_t(key->red), std::uint8_t(key->green), std::uint8_t(key->blue)};
        if (grey && depth < 16) clear = {level, level, level};
    }
    if (!(kind & PNG_COLOR_MASK_ALPHA) && kind != PNG_COLOR_TYPE_PALETTE) png_set_strip_alpha(png);
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    grey ? png_set_scale_16(png) : png_set_strip_16(png);
    return clear;
}

int orientation_of(png_structp png, png_infop info) {
    std::string exif;
    std::string_view xmp;
    png_textp texts = nullptr;
    for (int index = 0, count = png_get_text(png, info, &texts, nullptr); index < count; ++index) {
        const auto& entry = texts[index];
        if (!std::strcmp(entry.key, "XML:com.adobe.xmp")) xmp = entry.text;
        if (!std::strcmp(entry.key, "Raw profile type exif")) exif = from_raw_profile(entry.text);
    }
    png_unknown_chunkp kept = nullptr;
    if (const int count = png_get_unknown_chunks(png, info, &kept)) {
        exif.assign(kept[count - 1].data, kept[count - 1].data + kept[count - 1].size);
    }
    return read_orientation(exif, xmp);
}

}  // namespace

Decoded decode_png(std::string_view content, const Preprocessing& preprocessing) {
    Reader reader(content);
    const auto png = reader.png;
    const auto info = reader.info;
    reader.attempt([&] {
        png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        // libpng's own reader drops the chunk if it starts with the name that it has in a JPEG.
        png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, reinterpret_cast<png_const_bytep>("eXIf"), 1);
        png_read_info(png, info);
    });
    const int width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    check_pixel_count(width, height);

    std::optional<Colour> clear;
    int passes = 0;
    reader.attempt([&] {
        clear = request_rgb(png, info);
        passes = png_set_interlace_handling(png);
        png_read_update_info(png, info);
    });
    const std::size_t channels = png_get_channels(png, info), stride = png_get_rowbytes(png, info);
    std::unique_ptr<std::uint8_t[]> pixels(new std::uint8_t[stride * height]);
    reader.attempt([&] {
        for (int pass = 0; pass < passes; ++pass) {
            for (int row = 0; row < height; ++row) png_read_row(png, &pixels[stride * row], nullptr);
        }
    });
    try {
        reader.attempt([&] { png_read_end(png, info); });
    } catch (const InputError&) {  // The picture is whole, and only metadata can follow it.
    }

    if (channels == 4 || clear) {
        auto* out = pixels.get();
        for (const auto* in = out, *end = in + stride * height; in < end; in += channels) {
            const Colour colour{in[0], in[1], in[2]};
            const int alpha = channels == 4 ? in[3] : colour == clear ? 0 : 255;
            for (int c = 0; c < 3; ++c) {
                *out++ = scale_down(colour[c] * alpha + preprocessing.alpha_background[c] * (255 - alpha));
            }
        }
    }
    return {std::move(pixels), width, height, 1.0 * width, 1.0 * height, orientation_of(png, info)};
}

}  // namespace snf
