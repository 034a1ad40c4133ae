#include "engines/engine.hpp"

#include <cstdlib>

#include "text.hpp"

namespace snf {
namespace {

// The vendors report usage by default. Setting a variable is safe only before the application starts its threads.
[[maybe_unused]] const int kNoTelemetry =
    setenv("ORT_DISABLE_TELEMETRY", "1", 0) + setenv("OPENVINO_TELEMETRY_OPTOUT", "1", 0);

struct BackEnd {
    const char* option;
    std::unique_ptr<Engine> (*open)(const Bundle&, const Options&);
};

const std::map<std::string, BackEnd>& back_ends() {
    static const std::map<std::string, BackEnd> table = {
        {"onnx", {"SNF_ONNXRUNTIME", SNF_ONNXRUNTIME ? open_onnx : nullptr}},
        {"openvino", {"SNF_OPENVINO", SNF_OPENVINO ? open_openvino : nullptr}},
        {"tensorrt", {"SNF_TENSORRT", SNF_TENSORRT ? open_tensorrt : nullptr}},
    };
    return table;
}

}  // namespace

std::unique_ptr<Engine> open_engine(const Bundle& bundle, const Options& options) {
    const auto& target = bundle.manifest.target;
    // ONNX Runtime runs a TensorRT bundle's graph when the CPU is asked for, and only then.
    const auto found = back_ends().find(target == "tensorrt" && options.device == "cpu" ? "onnx" : target);
    if (found == back_ends().end()) {
        throw InputError(text(bundle.path, " is for the unknown target ", target, ". Upgrade snf-deploy."));
    }
    if (!found->second.open) {
        throw UnavailableError(text(bundle.path, " needs the ", found->first,
                                    " back end, which this library was built ", "without. Build it with -D",
                                    found->second.option, "=ON."));
    }
    try {
        return found->second.open(bundle, options);
    } catch (const Error&) {
        throw;
    } catch (const std::exception& error) {
        throw UnavailableError(text("The ", target, " runtime here cannot load ", bundle.path, ", which was made with ",
                                    bundle.manifest.built_with, ". Build against that version, or export with the one ",
                                    "that is here. It said: ", error.what()));
    }
}

void check_shapes(const Bundle& bundle, const std::vector<std::int64_t>& image, const std::vector<std::int64_t>& row) {
    const auto& size = bundle.manifest.preprocessing;
    const auto labels = static_cast<std::int64_t>(bundle.manifest.labels.size());
    if (image != std::vector<std::int64_t>{size.height, size.width, 3} || row != std::vector{labels}) {
        throw CheckFailedError(text("The engine in ", bundle.path, " does not turn ", size.height, "×", size.width,
                                    " pixels into ", labels, " logits, as its manifest says. Export it again."));
    }
}

}  // namespace snf
