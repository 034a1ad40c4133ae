// TensorRT on an NVIDIA GPU.
#include <NvInferRuntime.h>
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <mutex>

#include "cache.hpp"
#include "engines/devices.hpp"
#include "engines/engine.hpp"
#include "engines/tensorrt_child.hpp"
#include "text.hpp"

namespace snf {
namespace {

void check(cudaError_t status, const char* doing) {
    if (status != cudaSuccess)
        throw UnavailableError(text("CUDA failed ", doing, " with ", cudaGetErrorName(status), "."));
}

// Owns a CUDA handle.
template <auto release>
struct Release {
    template <class Handle>
    void operator()(Handle handle) const {
        release(handle);
    }
};
template <class Handle, auto release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release<release>>;

// Device memory, and pinned host memory of the same size.
struct Buffer {
    void allocate(std::size_t bytes) {
        void* memory = nullptr;
        check(cudaMalloc(&memory, bytes), "to allocate memory");
        device.reset(memory);
        check(cudaMallocHost(&memory, bytes), "to pin memory");
        host.reset(memory);
    }

    Owned<void*, cudaFree> device;
    Owned<void*, cudaFreeHost> host;
};

// TensorRT keeps using the first logger that it is given, so that one must outlive every engine.
nvinfer1::ILogger& logger() {
    struct Errors : nvinfer1::ILogger {
        void log(Severity severity, const char* message) noexcept override {
            if (severity <= Severity::kERROR) std::fprintf(stderr, "TensorRT: %s\n", message);
        }
    };
    static auto& errors = *new Errors;
    return errors;
}

class TensorRtEngine : public Engine {
public:
    TensorRtEngine(const Bundle& bundle, int gpu, const std::string& name)
        : gpu_(gpu), ports_(ports_of(bundle.manifest)) {
        int driver = 0;
        const KeptCudaContext callers;
        check(cudaSetDevice(gpu), "to select the GPU");
        check(cudaDriverGetVersion(&driver), "to ask the driver");
        runtime = text("tensorrt ", getInferLibMajorVersion(), '.', getInferLibMinorVersion(), '.',
                       getInferLibPatchVersion());
        device = text("cuda:", gpu, " (", name, ")");
        signature = text("build ", getInferLibBuildVersion(), ", driver ", driver);
        runtime_.reset(nvinfer1::createInferRuntime(logger()));
        if (!runtime_) throw unsupported();
        load_fitting_engine(bundle, name);
        std::vector<Shape> shapes;
        for (const auto& port : ports_) shapes.push_back(without_batch(port.name));
        check_shapes(bundle, shapes);

        cudaStream_t stream = nullptr;
        check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "to create a stream");
        stream_.reset(stream);
        for (const auto& port : ports_) buffers_.emplace_back().allocate(bundle.manifest.max_batch * port.bytes);
        for (int profile = 0; profile < engine_->getNbOptimizationProfiles(); ++profile) add_context(profile);
        capture_single();
    }

    void run(const Inputs& inputs, std::size_t count, float* outputs) override {
        const std::lock_guard lock(mutex_);
        const KeptCudaContext callers;
        check(cudaSetDevice(gpu_), "to select the GPU");
        for (std::size_t at = 0; at + 1 < ports_.size(); ++at) {
            std::memcpy(buffers_[at].host.get(), inputs[at], count * ports_[at].bytes);
        }
        if (count == 1) {
            check(cudaGraphLaunch(single_.get(), stream_.get()), "to launch the engine");
        } else {
            enqueue(*contexts_.at(1), count);
        }
        check(cudaStreamSynchronize(stream_.get()), "while the engine ran");
        std::memcpy(outputs, buffers_.back().host.get(), count * ports_.back().bytes);
    }

private:
    UnavailableError unsupported() const {
        return UnavailableError(text(runtime, " cannot run on ", device, ", or it lacks memory there."));
    }

    bool load(const fs::path& file) {
        const auto serialized = read_file(file);
        engine_.reset(runtime_->deserializeCudaEngine(serialized.data(), serialized.size()));
        return engine_ != nullptr;
    }

    // The bundle's engine if it loads here, or else one that is built from its graph and cached.
    void load_fitting_engine(const Bundle& bundle, const std::string& name) {
        const auto& manifest = bundle.manifest;
        const bool same_version = (manifest.built_with + '.').rfind(runtime + '.', 0) == 0;  // It may add a build.
        if (same_version && load(bundle.file("model.engine"))) return;
        const auto use = [&](const fs::path& file) { return load(file); };
        const auto write = [&](const fs::path& file) {
            build_in_child(bundle.file("model.onnx"), file, manifest.max_batch, gpu_);
            if (!bundle.is_unchanged()) {
                throw UnavailableError(text(bundle.path, " changed while its engine was being built. Load it again."));
            }
        };
        cached.emplace(text(manifest.digest, runtime, '.', getInferLibBuildVersion(), name));
        cached->load_or_build(use, [&] {
            if (!cached->store(write))
                throw UnavailableError("Cannot cache an engine. Set SNF_CACHE_DIR to a writable folder.");
            if (!cached->load(use)) throw unsupported();
        });
    }

    Shape without_batch(const char* tensor) const {
        const auto shape = engine_->getTensorShape(tensor);
        return {shape.d + 1, shape.d + std::max(shape.nbDims, 1)};
    }

    void add_context(int profile) {
        const auto& context = contexts_.emplace_back(engine_->createExecutionContext());
        if (!context || !context->setOptimizationProfileAsync(profile, stream_.get())) throw unsupported();
        for (std::size_t at = 0; at < ports_.size(); ++at) {
            if (!context->setTensorAddress(ports_[at].name, buffers_[at].device.get())) throw unsupported();
        }
    }

    void enqueue(nvinfer1::IExecutionContext& context, std::size_t count) {
        const auto copy = [&](void* to, const void* from, std::size_t bytes) {
            check(cudaMemcpyAsync(to, from, count * bytes, cudaMemcpyDefault, stream_.get()), "to copy");
        };
        bool shaped = true;
        for (std::size_t at = 0; at + 1 < ports_.size(); ++at) {
            copy(buffers_[at].device.get(), buffers_[at].host.get(), ports_[at].bytes);
            auto shape = engine_->getTensorShape(ports_[at].name);
            shape.d[0] = count;
            shaped = shaped && context.setInputShape(ports_[at].name, shape);
        }
        if (!shaped || !context.enqueueV3(stream_.get())) {
            throw UnavailableError(text(runtime, " failed to run a batch of ", count, " on ", device, "."));
        }
        copy(buffers_.back().host.get(), buffers_.back().device.get(), ports_.back().bytes);
    }

    // A CUDA graph for one image, whose time would otherwise go to launching kernels.
    void capture_single() {
        enqueue(*contexts_.at(0), 1);  // The first run does set-up work that cannot be captured.
        check(cudaStreamSynchronize(stream_.get()), "while the engine ran");
        check(cudaStreamBeginCapture(stream_.get(), cudaStreamCaptureModeThreadLocal), "to begin a graph");
        std::exception_ptr failure;
        try {
            enqueue(*contexts_[0], 1);
        } catch (...) {  // The capture has to end in any case.
            failure = std::current_exception();
        }
        cudaGraph_t captured = nullptr;
        const auto status = cudaStreamEndCapture(stream_.get(), &captured);
        const Owned<cudaGraph_t, cudaGraphDestroy> graph(captured);
        if (failure) std::rethrow_exception(failure);
        check(status, "to capture a graph");
        cudaGraphExec_t executable = nullptr;
        check(cudaGraphInstantiateWithFlags(&executable, captured, 0), "to instantiate a graph");
        single_.reset(executable);
    }

    const int gpu_;
    const std::vector<Port> ports_;
    // Each is destroyed before those above it, which it uses.
    std::unique_ptr<nvinfer1::IRuntime> runtime_;
    std::unique_ptr<nvinfer1::ICudaEngine> engine_;
    Owned<cudaStream_t, cudaStreamDestroy> stream_;
    std::vector<Buffer> buffers_;                                         // One for each port.
    std::vector<std::unique_ptr<nvinfer1::IExecutionContext>> contexts_;  // For one image, and for batches.
    Owned<cudaGraphExec_t, cudaGraphExecDestroy> single_;
    std::mutex mutex_;
};

}  // namespace

std::unique_ptr<Engine> open_tensorrt(const Bundle& bundle, const Options& options) {
    const int gpu = cuda_index(options.device).value();
    const auto name = gpu_name(gpu);  // Without a driver, TensorRT crashes the process.
    if (!name) {
        throw UnavailableError(text("A TensorRT engine needs the NVIDIA GPU cuda:", gpu,
                                    ", and no such GPU was found. ",
                                    "With the device cpu, ONNX Runtime runs the same graph in its place."));
    }
    return std::make_unique<TensorRtEngine>(bundle, gpu, *name);
}

}  // namespace snf
