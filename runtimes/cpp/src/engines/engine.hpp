// What every back end provides.
#pragma once

#include <memory>
#include <optional>

#include "bundle.hpp"
#include "cache.hpp"
#include "snf/classifier.hpp"

namespace snf {

constexpr auto kInput = "pixels", kOutput = "logits";

class Engine {
public:
    virtual ~Engine() = default;

    // From 1 to max_batch images, from any thread. The sizes are the manifest's.
    virtual void run(const std::uint8_t* pixels, std::size_t count, float* logits) = 0;

    std::string runtime;                 // The vendor's library and its version.
    std::string device;                  // As read back from that library.
    std::string signature;               // Whatever else decides which kernels run.
    std::optional<CachedEngine> cached;  // Where its compiled form is kept, if it is.
};

// The bundle's files have been checked, and it outlives the engine.
std::unique_ptr<Engine> open_engine(const Bundle& bundle, const Options& options);

// Each is defined only if its back end is built.
std::unique_ptr<Engine> open_onnx(const Bundle& bundle, const Options& options);
std::unique_ptr<Engine> open_openvino(const Bundle& bundle, const Options& options);
std::unique_ptr<Engine> open_tensorrt(const Bundle& bundle, const Options& options);

// Throws unless these, one image's input and output, are the manifest's. The caller's buffers have those sizes.
void check_shapes(const Bundle& bundle, const std::vector<std::int64_t>& image, const std::vector<std::int64_t>& row);

}  // namespace snf
