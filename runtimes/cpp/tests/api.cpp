// snf-test-api DEVICE BUNDLE FILE
// The public interface, as an application uses it. BUNDLE is removed on the way.
#include <climits>

#include "expect.hpp"
#include "files.hpp"

using snf::ChannelOrder;
using snf::InputError;
using snf::Pixels;

void test_pixel_buffers(const snf::Classifier& classifier, int width, int height) {
    const Frames frames(1, width, height);
    const auto& rgb = frames.bytes[0];
    const auto expected = classifier.predict(frames.images[0]);
    const std::size_t row = 3 * width, stride = row + 5;
    std::vector<std::uint8_t> padded(stride * height - 5, 99);  // A view into a larger image ends with its last pixel.
    for (std::size_t at = 0; at < rgb.size(); ++at) padded[at / row * stride + at % row / 3 * 3 + 2 - at % 3] = rgb[at];

    const auto run = [&](auto... description) { return classifier.predict(Pixels(description...)); };
    EXPECT(same(run(padded.data(), padded.size(), width, height, ChannelOrder::bgr, stride), expected));
    EXPECT(!same(run(padded.data(), padded.size(), width, height, ChannelOrder::rgb, stride), expected));

    const auto refused = [&](const char* cause, const void* data, std::size_t size, int w, int h, std::size_t step) {
        return throws<InputError>(cause, [&] { run(data, size, w, h, ChannelOrder::rgb, step); });
    };
    EXPECT(refused("bytes, which is not", rgb.data(), rgb.size() - 1, width, height, 0));
    EXPECT(refused("bytes, which is not", rgb.data(), 0, width, height, 0));
    EXPECT(refused("bytes, which is not", padded.data(), padded.size(), width, height, 0));
    EXPECT(refused("bytes, which is not", rgb.data(), rgb.size(), INT_MAX, INT_MAX, 0));
    EXPECT(refused("bytes, which is not", rgb.data(), rgb.size(), width, height, SIZE_MAX));
    EXPECT(refused("stride", rgb.data(), rgb.size(), width, height, width));
    EXPECT(refused("null", nullptr, rgb.size(), width, height, 0));
    EXPECT(refused("at least one pixel", rgb.data(), rgb.size(), width, -1, 0));
}

void test_files_and_bytes(const snf::Classifier& classifier, const char* file) {
    const auto content = snf::read_file(file);
    EXPECT(same(classifier.predict(snf::Encoded(content.data(), content.size())), classifier.predict(file)));
    EXPECT(
        throws<InputError>("truncated", [&] { classifier.predict(snf::Encoded(content.data(), content.size() / 2)); }));
    EXPECT(throws<InputError>("empty", [&] { classifier.predict(snf::Encoded(nullptr, 9)); }));
    EXPECT(throws<InputError>("absent.jpg: No such file", [&] { classifier.predict_batch({file, "absent.jpg"}); }));
    EXPECT(throws<InputError>("Is a directory", [&] { classifier.predict("."); }));
}

void test_batches(const snf::Classifier& classifier) {
    const Frames frames(35, 40, 24);
    std::vector<snf::Prediction> alone;
    for (const auto& image : frames.images) alone.push_back(classifier.predict(image));
    EXPECT(!same(alone[0], alone[1]));
    for (const std::size_t count : {0, 1, 2, 3, 16, 17, 35}) {
        const auto together = classifier.predict_batch({frames.images.begin(), frames.images.begin() + count});
        EXPECT(std::equal(together.begin(), together.end(), alone.begin(), alone.begin() + count, same));
    }

    auto mixed = frames.images;
    const auto broken = [](std::size_t index) { return index % 5 == 0 || (index >= 16 && index < 32); };
    for (std::size_t index = 0; index < mixed.size(); ++index) {
        if (broken(index)) mixed[index] = "absent.jpg";
    }
    std::size_t seen = 0;
    classifier.predict_each(mixed, [&](std::size_t index, const snf::Outcome& outcome) {
        EXPECT(index == seen++);
        EXPECT(broken(index) ? outcome.index() == 1 : same(std::get<snf::Prediction>(outcome), alone[index]));
    });
    EXPECT(seen == mixed.size());
    EXPECT(throws<std::logic_error>("stop", [&] {
        classifier.predict_each(mixed, [](std::size_t, const snf::Outcome&) { throw std::logic_error("stop"); });
    }));
}

int main(int, char** arguments) {
    const std::string device = arguments[1], bundle = arguments[2];
    EXPECT(throws<InputError>("thread count", [&] { snf::Classifier(bundle, {device, -1}); }));
    EXPECT(throws<snf::Error>("tpu", [&] { snf::Classifier(bundle, {"tpu"}); }));
    const snf::Classifier classifier(bundle, {device, 2, true});
    test_pixel_buffers(classifier, classifier.width(), classifier.height());
    test_pixel_buffers(classifier, 75, 41);
    test_files_and_bytes(classifier, arguments[3]);
    test_batches(classifier);

    // An update may replace the bundle while an application runs, and before its first batch.
    const snf::Classifier running(bundle, {device, 2});
    for (const auto& file : snf::fs::directory_iterator(bundle)) snf::fs::resize_file(file, 0);
    test_batches(running);
    snf::fs::remove_all(bundle);
    test_batches(running);
}
