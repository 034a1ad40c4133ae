#include "engines/engine.hpp"

#include <algorithm>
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

std::vector<Port> ports_of(const Manifest& manifest) {
    const auto floats = [](const char* name, std::size_t count) {
        return Port{name, {static_cast<std::int64_t>(count)}, count * sizeof(float)};
    };
    const auto& size = manifest.preprocessing;
    const Port pixels{"pixels", {size.height, size.width, 3}, size.bytes()};
    if (!manifest.flow_values) return {pixels, floats("logits", manifest.outputs)};
    return {pixels, floats("flows", manifest.flow_values), floats("features", manifest.outputs)};
}

void check_shapes(const Bundle& bundle, const std::vector<Shape>& shapes) {
    const auto ports = ports_of(bundle.manifest);
    const auto fits = [](const Port& port, const Shape& shape) { return port.shape == shape; };
    if (!std::equal(ports.begin(), ports.end(), shapes.begin(), shapes.end(), fits)) {
        throw CheckFailedError(text("The engine in ", bundle.path, " does not turn ", ports[0].shape[0], "×",
                                    ports[0].shape[1], " pixels into ", bundle.manifest.outputs, ' ', ports.back().name,
                                    ", as its manifest says. Export it again."));
    }
}

}  // namespace snf
