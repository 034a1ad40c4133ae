// OpenVINO on the CPU. It compiles for exactly one image, since static shapes are faster, and runs a batch on
// parallel streams.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <mutex>
#include <openvino/runtime/core.hpp>
#include <random>

#include "cache.hpp"
#include "engines/devices.hpp"
#include "engines/engine.hpp"
#include "text.hpp"

namespace snf {
namespace {

constexpr float kStreamsTolerance = 1e-3f;

Shape without_batch(const ov::Shape& shape) { return {shape.begin() + !shape.empty(), shape.end()}; }

class OpenVinoEngine : public Engine {
public:
    OpenVinoEngine(const Bundle& bundle, const Options& options)
        : bundle_(bundle),
          ports_(ports_of(bundle.manifest)),
          outputs_(bundle.manifest.outputs),
          threads_(options.threads),
          precision_(bundle.manifest.precision == "bf16" ? ov::element::bf16 : ov::element::f32) {
        if (options.device != "auto" && options.device != "cpu") {
            throw UnavailableError("The openvino target runs on the CPU, not on " + options.device +
                                   ". Use the device cpu.");
        }
        const auto abilities = core_.get_property("CPU", ov::device::capabilities);
        const bool has_bf16 = instruction_cap().empty() && std::count(abilities.begin(), abilities.end(), "BF16");
        if (has_bf16 && bundle.manifest.bf16_around_int8) precision_ = ov::element::bf16;
        if (precision_ == ov::element::bf16 && !has_bf16) {
            throw UnavailableError("This CPU has no bf16 instructions. Export with --precision fp32 or int8.");
        }
        // A mapped file would change under the running engine if the bundle were overwritten.
        core_.set_property(ov::enable_mmap(false));
        const std::string build = ov::get_openvino_version().buildNumber;
        const std::string name = core_.get_property("CPU", ov::device::full_name);
        runtime = "openvino " + build.substr(0, build.find('-'));
        device = "cpu (" + name.substr(0, name.find_last_not_of(' ') + 1) + ")";
        signature = text(build, ' ', cpu_signature(), ' ', precision_);
        // OpenVINO's own cache writes in place and has no checksum, so a power cut could change its answers.
        cached.emplace(text(bundle.manifest.digest, runtime, device, signature, ' ', threads_));
        auto compiled = open(Mode::LATENCY);
        std::vector<Shape> shapes;
        for (const auto& input : compiled.inputs()) shapes.push_back(without_batch(input.get_shape()));
        shapes.push_back(without_batch(compiled.output().get_shape()));
        check_shapes(bundle, shapes);
        single_ = compiled.create_infer_request();
    }

    void run(const Inputs& inputs, std::size_t count, float* outputs) override {
        const std::lock_guard lock(mutex_);
        if (count > 1 && !streams_) streams_ = checked_streams(inputs);
        if (count > 1 && !streams_->empty()) return run_on_streams(*streams_, inputs, count, outputs);
        for (std::size_t at = 0; at < count; ++at) {
            start(single_, inputs, at);
            finish(single_, outputs + at * outputs_);
        }
    }

private:
    using Mode = ov::hint::PerformanceMode;
    using Requests = std::vector<ov::InferRequest>;

    ov::AnyMap settings(Mode mode) const {
        return {ov::hint::inference_precision(precision_),  // Left alone, it is bf16 where the CPU has it.
                ov::hint::enable_cpu_pinning(false),        // Every engine would take the same first cores.
                ov::inference_num_threads(threads_), ov::hint::performance_mode(mode)};
    }

    ov::CompiledModel open(Mode mode) {
        const auto compiled = cached_or_compiled(mode);
        if (const auto found = compiled.get_property(ov::hint::inference_precision); found != precision_) {
            throw UnavailableError(
                text("OpenVINO would compute in ", found, " here, not ", precision_, ". Export another precision."));
        }
        return compiled;
    }

    ov::CompiledModel cached_or_compiled(Mode mode) {
        ov::CompiledModel compiled;
        const auto load = [&](const fs::path& file) {
            try {
                std::ifstream stream(file, std::ios::binary);
                compiled = core_.import_model(stream, "CPU", settings(mode));
                return true;
            } catch (const std::exception&) {
                return false;
            }
        };
        // Streams can run the one for a single image.
        if (mode != Mode::LATENCY) return cached->load(load) ? compiled : compile(mode);
        cached->load_or_build(load, [&] {
            compiled = compile(mode);
            try {
                if (bundle_.is_unchanged()) cached->store([&](const fs::path& file) { write(compiled, file); });
            } catch (const std::exception&) {  // A full disk is no reason to refuse to serve.
            }
            cached->load(load);  // The self-test should meet the one that later loads will serve.
        });
        return compiled;
    }

    ov::CompiledModel compile(Mode mode) {
        const auto model = core_.read_model(bundle_.file("model.xml").string(), bundle_.file("model.bin").string());
        std::map<ov::Output<ov::Node>, ov::PartialShape> shapes;
        for (const auto& input : model->inputs()) (shapes[input] = input.get_partial_shape())[0] = 1;
        model->reshape(shapes);
        return core_.compile_model(model, "CPU", settings(mode));
    }

    static void write(ov::CompiledModel& compiled, const fs::path& file) {
        std::ofstream stream(file, std::ios::binary);
        compiled.export_model(stream);
        stream.close();
        if (!stream) throw UnavailableError(text("Cannot write ", file));
    }

    // On a busy machine, `infer` takes ever more memory when other threads than its creator call it.
    void start(ov::InferRequest& request, const Inputs& inputs, std::size_t image) const {
        for (std::size_t at = 0; at + 1 < ports_.size(); ++at) {
            auto tensor = request.get_input_tensor(at);
            std::memcpy(tensor.data(), at_image(inputs[at], ports_[at], image), ports_[at].bytes);
        }
        request.start_async();
    }

    void finish(ov::InferRequest& request, float* row) const {
        request.wait();
        std::copy_n(request.get_output_tensor().data<float>(), outputs_, row);
    }

    // The requests take the images in turn.
    void run_on_streams(Requests& requests, const Inputs& inputs, std::size_t count, float* outputs) const {
        const auto streams = requests.size();
        for (std::size_t at = 0; at < count + streams; ++at) {
            if (at >= streams) finish(requests[at % streams], outputs + (at - streams) * outputs_);
            if (at < count) start(requests[at % streams], inputs, at);
        }
    }

    // OpenVINO now and then compiles a wrong model for several streams, so none is taken on trust. Empty if it has.
    Requests checked_streams(const Inputs& example) {
        if (!bundle_.is_unchanged()) return {};  // Another model may have taken its place.
        auto compiled = open(Mode::THROUGHPUT);
        std::vector<std::uint8_t> noise(ports_[0].bytes);
        std::generate(noise.begin(), noise.end(), std::minstd_rand());
        const Inputs probe{noise.data(), example[1]};
        std::vector<float> expected(outputs_), found(outputs_);
        start(single_, probe, 0);
        finish(single_, expected.data());

        Requests requests(compiled.get_property(ov::optimal_number_of_infer_requests));
        for (auto& request : requests) start(request = compiled.create_infer_request(), probe, 0);
        const auto close = [](float a, float b) { return std::abs(a - b) <= kStreamsTolerance; };
        bool agree = true;
        for (auto& request : requests) {
            finish(request, found.data());
            agree = agree && std::equal(expected.begin(), expected.end(), found.begin(), close);
        }
        return agree ? requests : Requests();
    }

    const Bundle& bundle_;
    const std::vector<Port> ports_;
    const std::size_t outputs_;
    const int threads_;
    ov::element::Type precision_;
    ov::Core core_;
    std::mutex mutex_;
    ov::InferRequest single_;
    std::optional<Requests> streams_;
};

}  // namespace

std::unique_ptr<Engine> open_openvino(const Bundle& bundle, const Options& options) {
    return std::make_unique<OpenVinoEngine>(bundle, options);
}

}  // namespace snf
