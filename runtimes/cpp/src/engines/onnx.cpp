// ONNX Runtime, on the CPU or on CUDA.
#include <onnxruntime_cxx_api.h>

#include <mutex>

#include "engines/devices.hpp"
#include "engines/engine.hpp"
#include "parallel.hpp"
#include "text.hpp"

namespace snf {
namespace {

// It is never destroyed, so a classifier may live until the program ends.
const Ort::Env& environment() {
    static const auto& shared = (new Ort::Env(ORT_LOGGING_LEVEL_ERROR, "snf"))->DisableTelemetryEvents();
    return shared;
}

// The GPU to run on, or nothing for the CPU. `auto` takes a GPU if it can.
std::optional<int> choose_gpu(const std::string& device, const std::string& precision) {
    const auto index = cuda_index(device);
    if (!index) return index;
    const auto providers = Ort::GetAvailableProviders();
    const bool has_cuda = std::count(providers.begin(), providers.end(), "CUDAExecutionProvider");
    const auto obstacle = precision == "int8" ? "ONNX Runtime only simulates INT8 on CUDA"
                          : !has_cuda         ? "this ONNX Runtime has no CUDA"
                          : !gpu_name(*index) ? "no such GPU was found"
                                              : nullptr;
    if (!obstacle) return index;
    if (device == "auto") return std::nullopt;
    throw UnavailableError(text(device, " was asked for, but ", obstacle, ". Use the device cpu to run without it."));
}

Shape without_batch(const Ort::TypeInfo& type) {
    const auto shape = type.GetTensorTypeAndShapeInfo().GetShape();
    return {shape.begin() + !shape.empty(), shape.end()};
}

class OnnxEngine : public Engine {
public:
    OnnxEngine(const Bundle& bundle, const Options& options)
        : bundle_(bundle),
          ports_(ports_of(bundle.manifest)),
          gpu_(choose_gpu(options.device, bundle.manifest.precision)),
          workers_(worker_count(options.threads)) {
        session_ = open(options.threads);
        std::vector<Shape> shapes;
        for (std::size_t at = 0; at < session_.GetInputCount(); ++at) {
            shapes.push_back(without_batch(session_.GetInputTypeInfo(at)));
        }
        shapes.push_back(without_batch(session_.GetOutputTypeInfo(0)));
        check_shapes(bundle, shapes);
        runtime = "onnxruntime " + Ort::GetVersionString();
        device = gpu_ ? text("cuda:", *gpu_, " (", gpu_name(*gpu_).value(), ")") : "cpu";
        signature = cpu_signature();
    }

    void run(const Inputs& inputs, std::size_t count, float* outputs) override {
        auto* streams = !gpu_ && workers_ > 1 && workers_ <= count / 2 ? one_thread_session() : nullptr;
        if (!streams) return run_on(session_, inputs, 0, count, outputs);
        // One image to a core stays in that core's cache, and no core waits for another.
        parallel_for(count, workers_, [&](std::size_t at) { run_on(*streams, inputs, at, 1, outputs); });
    }

private:
    Ort::Session open(int threads) const {
        const auto& shared = environment();  // Adding CUDA already logs to it.
        Ort::SessionOptions options;
        options.SetIntraOpNumThreads(threads);
        // Workers that spin between calls would take cores from decoding and from the application.
        options.AddConfigEntry("session.force_spinning_stop", "1");
        // A TensorRT graph's signed 8-bit products would saturate in the integer kernels of a CPU without VNNI.
        if (bundle_.manifest.target == "tensorrt") options.AddConfigEntry("session.disable_quant_qdq", "1");
        if (gpu_) {
            const auto& api = Ort::GetApi();
            OrtCUDAProviderOptionsV2* cuda = nullptr;
            Ort::ThrowOnError(api.CreateCUDAProviderOptions(&cuda));
            const std::shared_ptr<OrtCUDAProviderOptionsV2> owner(cuda, api.ReleaseCUDAProviderOptions);
            const auto index = std::to_string(*gpu_);
            const char *keys[] = {"device_id", "use_tf32"}, *values[] = {index.c_str(), "0"};
            Ort::ThrowOnError(api.UpdateCUDAProviderOptions(cuda, keys, values, 2));
            options.AppendExecutionProvider_CUDA_V2(*cuda);
        }
        return {shared, bundle_.file("model.onnx").c_str(), options};
    }

    // Null if another model has taken the bundle's place since it was checked.
    Ort::Session* one_thread_session() {
        const std::lock_guard lock(mutex_);
        if (!streams_ && bundle_.is_unchanged()) {
            auto session = open(1);
            if (bundle_.is_unchanged()) streams_ = std::move(session);
        }
        return streams_ ? &*streams_ : nullptr;
    }

    void run_on(Ort::Session& session, const Inputs& inputs, std::size_t first, std::size_t count,
                float* outputs) const {
        std::vector<const char*> names;
        std::vector<Ort::Value> values;
        for (const auto& port : ports_) {
            auto shape = port.shape;
            shape.insert(shape.begin(), count);
            const auto* data = at_image(&port == &ports_.back() ? outputs : inputs[names.size()], port, first);
            const auto type = names.empty() ? ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8 : ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;
            values.push_back(Ort::Value::CreateTensor(host_, const_cast<void*>(data), count * port.bytes, shape.data(),
                                                      shape.size(), type));
            names.push_back(port.name);
        }
        session.Run(Ort::RunOptions(nullptr), names.data(), values.data(), names.size() - 1, &names.back(),
                    &values.back(), 1);
    }

    const Bundle& bundle_;
    const std::vector<Port> ports_;
    const std::optional<int> gpu_;
    const std::size_t workers_;
    const Ort::MemoryInfo host_ = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
    Ort::Session session_{nullptr};
    std::mutex mutex_;
    std::optional<Ort::Session> streams_;
};

}  // namespace

std::unique_ptr<Engine> open_onnx(const Bundle& bundle, const Options& options) {
    const auto& base = *OrtGetApiBase();
    if (!base.GetApi(ORT_API_VERSION)) {  // Every other call would go through a null pointer.
        throw UnavailableError(text("ONNX Runtime ", base.GetVersionString(),
                                    " was loaded, and this library was built ", "for 1.", ORT_API_VERSION,
                                    ". Put that one on the library path."));
    }
    return std::make_unique<OnnxEngine>(bundle, options);
}

}  // namespace snf
