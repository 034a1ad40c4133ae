#include <algorithm>
#include <csetjmp>
#include <cstdio>
#include <vector>

// These need <cstdio> first, and each other in this order.
#include <jpeglib.h>

#include <jerror.h>

#include "image/decoders.hpp"
#include "image/orientation.hpp"

namespace snf {
namespace {

using namespace std::literals;

class Reader {
public:
    Reader() {
        info.err = jpeg_std_error(&errors_);
        info.client_data = this;
        errors_.error_exit = [](j_common_ptr at) { std::longjmp(static_cast<Reader*>(at->client_data)->escape_, 1); };
        // libjpeg would fill the rest of a truncated image with grey. Its other warnings are common in real photos.
        errors_.emit_message = [](j_common_ptr at, int) {
            if (at->err->msg_code == JWRN_JPEG_EOF) at->err->error_exit(at);
        };
    }
    Reader(const Reader&) = delete;
    ~Reader() { jpeg_destroy_decompress(&info); }

    // libjpeg fails by jumping out of `calls`, which must therefore hold nothing with a destructor.
    template <class Calls>
    void attempt(Calls calls) {
        if (!setjmp(escape_)) return calls();
        char message[JMSG_LENGTH_MAX];
        errors_.format_message(reinterpret_cast<j_common_ptr>(&info), message);
        throw InputError(errors_.msg_code == JWRN_JPEG_EOF ? "it is truncated" : message);
    }

    jpeg_decompress_struct info{};

private:
    jpeg_error_mgr errors_{};
    std::jmp_buf escape_;
};

int orientation_of(const jpeg_decompress_struct& info) {
    constexpr auto exif_name = "Exif\0\0"sv, xmp_name = "http://ns.adobe.com/xap/1.0/\0"sv;
    std::string exif;
    std::string_view xmp;
    for (auto* marker = info.marker_list; marker; marker = marker->next) {
        const std::string_view content(reinterpret_cast<const char*>(marker->data), marker->data_length);
        if (content.substr(0, exif_name.size()) == exif_name) exif += content.substr(exif_name.size());
        if (content.substr(0, xmp_name.size()) == xmp_name) xmp = content;
    }
    return read_orientation(exif, xmp);
}

}  // namespace

Decoded decode_jpeg(std::string_view content, const Preprocessing& preprocessing) {
    Reader reader;
    auto& info = reader.info;
    reader.attempt([&] {
        jpeg_create_decompress(&info);
        jpeg_mem_src(&info, reinterpret_cast<const unsigned char*>(content.data()), content.size());
        jpeg_save_markers(&info, JPEG_APP0 + 1, 0xFFFF);
        jpeg_read_header(&info, TRUE);
    });
    check_pixel_count(info.image_width, info.image_height);

    const auto side =
        std::int64_t{preprocessing.jpeg_oversampling} * std::max(preprocessing.height, preprocessing.width);
    int scale = 8;
    while (scale > 1 && std::min(info.image_width, info.image_height) < scale * side) scale /= 2;
    const bool cmyk = info.num_components == 4;
    info.scale_num = 1;
    info.scale_denom = scale;
    info.out_color_space = cmyk ? JCS_CMYK : JCS_RGB;
    const int orientation = orientation_of(info);
    reader.attempt([&] { jpeg_start_decompress(&info); });

    const int width = info.output_width, height = info.output_height;
    Decoded image{std::unique_ptr<std::uint8_t[]>(new std::uint8_t[std::size_t{3} * width * height]),
                  width,
                  height,
                  1.0 * info.image_width / scale,
                  1.0 * info.image_height / scale,
                  orientation};
    std::vector<std::uint8_t> inks(cmyk ? 4 * width : 0);
    reader.attempt([&] {
        while (info.output_scanline < info.output_height) {
            auto* rgb = &image.rgb[std::size_t{3} * width * info.output_scanline];
            auto* row = cmyk ? inks.data() : rgb;
            jpeg_read_scanlines(&info, &row, 1);
            // Inks are stored inverted, so each is the light that it lets through.
            for (std::size_t at = 0; at < inks.size(); at += 4) {
                for (int channel = 0; channel < 3; ++channel) *rgb++ = scale_down(inks[at + channel] * inks[at + 3]);
            }
        }
    });
    try {  // Damage within the picture often shows only now, as a marker that makes no sense.
        reader.attempt([&] { jpeg_finish_decompress(&info); });
    } catch (const InputError&) {
        if (info.err->msg_code != JWRN_JPEG_EOF) throw;
    }
    return image;
}

}  // namespace snf
