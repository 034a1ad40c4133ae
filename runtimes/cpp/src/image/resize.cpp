// There is one kernel, which blends whole rows and so vectorizes. Columns are blended by transposing a few rows at a
// time. The large image is never rotated: mirrored taps flip it, and only the small result is transposed.
#include "image/resize.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <vector>

namespace snf {
namespace {

constexpr int kFractionBits = 22;
constexpr int kBand = 32;  // Rows that are transposed together, and stay in the cache.

// One output row is these weights times the source's rows from `first` on.
struct Taps {
    int first;
    std::vector<std::int32_t> weights;
};
using Filter = std::vector<Taps>;

// Catmull-Rom.
double cubic(double x) {
    x = std::abs(x);
    return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? -0.5 * (((x - 5) * x + 8) * x - 4) : 0;
}

Filter make_filter(int size, double true_size, bool mirrored, int outputs) {
    // Pillow takes the picture's edges in single precision.
    const float from = mirrored ? size - true_size : 0, to = mirrored ? size : true_size;
    const double step = static_cast<double>(to - from) / outputs, spread = std::max(step, 1.0);
    Filter filter(outputs);
    std::vector<double> exact;
    for (int index = 0; index < outputs; ++index) {
        const double centre = from + (index + 0.5) * step;
        const int first = std::max(centre - 2 * spread + 0.5, 0.0),
                  end = std::min<double>(centre + 2 * spread + 0.5, size);
        exact.clear();
        for (int at = first; at < end; ++at) exact.push_back(cubic((at + 0.5 - centre) / spread));
        const double total = std::accumulate(exact.begin(), exact.end(), 0.0);
        auto& taps = filter[index];
        taps.first = mirrored ? size - end : first;
        taps.weights.reserve(exact.size());
        for (const double weight : exact) taps.weights.push_back(std::lround(weight / total * (1 << kFractionBits)));
        if (mirrored) std::reverse(taps.weights.begin(), taps.weights.end());
    }
    return filter;
}

void blend_rows(const Rows& source, const Filter& filter, std::uint8_t* out) {
    const std::size_t bytes = std::size_t{3} * source.width;
    std::vector<std::int32_t> buffer(bytes);
    std::int32_t* __restrict sums = buffer.data();
    for (const auto& taps : filter) {
        std::fill_n(sums, bytes, 1 << (kFractionBits - 1));
        std::size_t at = taps.first;
        for (const auto weight : taps.weights) {
            const auto* row = source.data + at++ * source.stride;
            for (std::size_t i = 0; i < bytes; ++i) sums[i] += weight * row[i];
        }
        for (std::size_t i = 0; i < bytes; ++i) out[i] = std::clamp(sums[i] >> kFractionBits, 0, 255);
        out += bytes;
    }
}

Rows packed(const std::vector<std::uint8_t>& pixels, int width, int height) {
    return {pixels.data(), width, height, std::size_t{3} * width};
}

void transpose(const Rows source, std::uint8_t* out) {
    for (std::size_t x = 0; x < std::size_t{3} * source.width; x += 3) {
        for (int y = 0; y < source.height; ++y, out += 3) std::memcpy(out, source.data + y * source.stride + x, 3);
    }
}

void blend_columns(const Rows& source, const Filter& filter, std::uint8_t* out) {
    const std::size_t band = std::min(kBand, source.height);
    std::vector<std::uint8_t> columns(3 * band * source.width), blended(3 * band * filter.size());
    for (int top = 0; top < source.height; top += kBand) {
        const int rows = std::min(kBand, source.height - top);
        transpose({source.data + top * source.stride, source.width, rows, source.stride}, columns.data());
        blend_rows(packed(columns, rows, source.width), filter, blended.data());
        transpose(packed(blended, rows, filter.size()), out + 3 * filter.size() * top);
    }
}

}  // namespace

void resize(Rows source, double true_width, double true_height, int orientation, int width, int height,
            std::uint8_t* out) {
    if (orientation == 1 && true_width == width && true_height == height) {
        const std::size_t row = std::size_t{3} * width;
        for (int y = 0; y < height; ++y) std::memcpy(out + y * row, source.data + y * source.stride, row);
        return;
    }
    const bool turned = orientation >= 5;
    const bool mirror_x = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
    const bool mirror_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    const int columns = turned ? height : width, rows = turned ? width : height;
    const auto across = make_filter(source.width, true_width, mirror_x, columns);
    const auto down = make_filter(source.height, true_height, mirror_y, rows);

    std::vector<std::uint8_t> between, sideways(turned ? std::size_t{3} * width * height : 0);
    auto* result = turned ? sideways.data() : out;
    // The first pass is rounded and clipped, so the order matters: the upright picture's width comes first,
    // unless it loses more than twice as many rows as columns.
    const std::int64_t lost_x = source.width - columns, lost_y = source.height - rows;
    const bool height_first = (turned ? lost_x : lost_y) > std::max<std::int64_t>(2 * (turned ? lost_y : lost_x), 0);
    if (height_first != turned) {
        between.resize(std::size_t{3} * source.width * rows);
        blend_rows(source, down, between.data());
        blend_columns(packed(between, source.width, rows), across, result);
    } else {
        between.resize(std::size_t{3} * columns * source.height);
        blend_columns(source, across, between.data());
        blend_rows(packed(between, columns, source.height), down, result);
    }
    if (turned) transpose(packed(sideways, columns, rows), out);
}

}  // namespace snf
