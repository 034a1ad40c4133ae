// What every back end provides.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "bundle.hpp"
#include "cache.hpp"
#include "snf/classifier.hpp"

namespace snf {

using Shape = std::vector<std::int64_t>;

// One of an engine's tensors, for one image.
struct Port {
    const char* name;
    Shape shape;
    std::size_t bytes;
};

// The pixels, then the flows if the engine is shared, then the output. Only the pixels are not floats.
std::vector<Port> ports_of(const Manifest& manifest);

// The pixels, and the flows or null.
using Inputs = std::array<const void*, 2>;

// What those hold for a later image.
inline const void* at_image(const void* data, const Port& port, std::size_t image) {
    return static_cast<const char*>(data) + image * port.bytes;
}

class Engine {
public:
    virtual ~Engine() = default;

    // From 1 to max_batch images, from any thread. The sizes are the manifest's.
    virtual void run(const Inputs& inputs, std::size_t count, float* outputs) = 0;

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

// Throws unless these, for one image, are those of the manifest's ports. The caller's buffers have those sizes.
void check_shapes(const Bundle& bundle, const std::vector<Shape>& shapes);

}  // namespace snf
