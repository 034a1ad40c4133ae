#include "trust.hpp"

#include <algorithm>
#include <cmath>

#include "cache.hpp"
#include "text.hpp"

namespace snf {
namespace {

// The largest error of any logit, or NaN.
double self_test_error(const Bundle& bundle, Engine& engine) {
    const auto& manifest = bundle.manifest;
    const auto& test = manifest.self_test;
    const auto bytes = manifest.preprocessing.bytes(), labels = manifest.labels.size();
    double worst = 0;
    // Engines have one path for a single image and another for batches.
    for (std::size_t first = 0, count = 1; first < test.images.size(); first += count) {
        if (first) count = std::min(manifest.max_batch, test.images.size() - first);
        std::vector<std::uint8_t> pixels(count * bytes);
        std::vector<float> logits(count * labels);
        for (std::size_t at = 0; at < count; ++at) {
            load_image(bundle.file(test.images[first + at]), manifest.preprocessing, &pixels[at * bytes]);
        }
        engine.run(pixels.data(), count, logits.data());
        for (std::size_t at = 0; at < logits.size(); ++at) {
            const double error = std::abs(logits[at] - test.logits[first + at / labels][at % labels]);
            if (std::isnan(error)) return error;
            worst = std::max(worst, error);
        }
    }
    return worst;
}

}  // namespace

void ensure_intact(const Bundle& bundle, bool again) {
    check_once("intact", bundle.manifest.digest + bundle.identity, again, [&] {
        for (const auto& [name, expected] : bundle.manifest.files) {
            if (const auto found = hash_file(bundle.path / name); found != expected) {
                throw CheckFailedError(text(bundle.path / name, " has changed since export (sha256 ",
                                            expected.substr(0, 8), "…, found ", found.substr(0, 8),
                                            "…). Copy or export the bundle again."));
            }
        }
    });
}

void ensure_self_test(const Bundle& bundle, Engine& engine, bool again) {
    const auto compiled = engine.cached ? engine.cached->digest : "";
    check_once(
        "self-test", text(bundle.manifest.digest, engine.runtime, engine.device, engine.signature, compiled), again,
        [&] {
            const double error = self_test_error(bundle, engine), tolerance = bundle.manifest.self_test.tolerance;
            if (!(error <= tolerance)) {
                if (engine.cached) engine.cached->forget();  // The next build may come out right.
                throw CheckFailedError(text(bundle.path, " failed its self-test with ", engine.runtime, " on ",
                                            engine.device, ": a logit is off by ", error, ", and ", tolerance,
                                            " is allowed. Export it on this machine, or at a higher precision."));
            }
        });
}

}  // namespace snf
