#include "trust.hpp"

#include <algorithm>
#include <cmath>

#include "cache.hpp"
#include "text.hpp"

namespace snf {
namespace {

// The largest error of any logit, or NaN.
double self_test_error(const std::vector<Logits>& found, const SelfTest& test) {
    double worst = 0;
    for (std::size_t image = 0; image < found.size(); ++image) {
        for (std::size_t label = 0; label < found[image].size(); ++label) {
            const double error = std::abs(found[image][label] - test.logits[image][label]);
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

void ensure_self_test(const Tasks& tasks, std::size_t task, bool again) {
    const auto& bundle = tasks.bundle;
    const auto& own = bundle.manifest.tasks[task];
    auto& engine = tasks.engine;
    const auto machine =
        text(engine.runtime, engine.device, engine.signature, engine.cached ? engine.cached->digest : "");
    check_once("self-test", bundle.manifest.digest + own.digest + machine, again, [&] {
        const double error = self_test_error(tasks.self_test_logits(task), own.self_test);
        if (!(error <= own.self_test.tolerance)) {
            if (engine.cached) engine.cached->forget();  // The next build may come out right.
            throw CheckFailedError(text(bundle.manifest.flow_values ? "The task " + own.name + " of " : "", bundle.path,
                                        " failed its self-test with ", engine.runtime, " on ", engine.device,
                                        ": a logit is off by ", error, ", and ", own.self_test.tolerance,
                                        " is allowed. Export it here, or at a higher precision."));
        }
    });
}

}  // namespace snf
