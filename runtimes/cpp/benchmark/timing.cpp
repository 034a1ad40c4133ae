// snf-timing BUNDLE SECONDS [FILE]
// Takes turns between the vendor's bare call, `predict` on pixels of the engine's size, and `predict` on FILE.
// Prints the milliseconds of each round on a line.
#include <chrono>
#include <iostream>
#include <snf/classifier.hpp>

#if SNF_ONNXRUNTIME
#include <onnxruntime_cxx_api.h>
#endif
#if SNF_OPENVINO
#include <openvino/runtime/core.hpp>
#endif

using Call = std::function<void()>;

Call bare_call(const snf::Classifier& like, const std::string& bundle, std::vector<std::uint8_t>& pixels) {
    const std::vector<std::int64_t> shape{1, like.height(), like.width(), 3};
#if SNF_OPENVINO
    if (like.runtime().rfind("openvino", 0) == 0) {
        ov::Core core;
        const auto model = core.read_model(bundle + "/model.xml");
        model->reshape(ov::PartialShape(shape));
        const auto precision =
            ov::hint::inference_precision(like.precision() == "bf16" ? ov::element::bf16 : ov::element::f32);
        auto request = core.compile_model(model, "CPU", precision).create_infer_request();
        std::copy(pixels.begin(), pixels.end(), request.get_input_tensor().data<std::uint8_t>());
        return [request]() mutable { request.infer(); };
    }
#endif
#if SNF_ONNXRUNTIME
    if (like.runtime().rfind("onnxruntime", 0) == 0) {
        Ort::SessionOptions options;
        options.AddConfigEntry("session.force_spinning_stop", "1");  // Or it would slow the next in turn.
        const auto session = std::make_shared<Ort::Session>(*new Ort::Env, (bundle + "/model.onnx").c_str(), options);
        const auto host = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
        const auto input =
            std::make_shared<Ort::Value>(Ort::Value::CreateTensor(host, pixels.data(), pixels.size(), shape.data(), 4));
        static const char *in = "pixels", *out = "logits";
        return [=] { session->Run(Ort::RunOptions(nullptr), &in, input.get(), 1, &out, 1); };
    }
#endif
    throw std::runtime_error("There is no bare call for " + like.runtime());
}

int main(int count, char** arguments) {
    using Clock = std::chrono::steady_clock;
    const snf::Classifier classifier(arguments[1], {"cpu"});
    std::vector<std::uint8_t> pixels(3 * classifier.width() * classifier.height());
    for (auto& value : pixels) value = std::rand();
    const snf::Pixels frame(pixels.data(), pixels.size(), classifier.width(), classifier.height(),
                            snf::ChannelOrder::rgb);
    std::vector<Call> calls{bare_call(classifier, arguments[1], pixels), [&] { classifier.predict(frame); }};
    if (count > 3) calls.push_back([&] { classifier.predict(arguments[3]); });

    for (const auto& call : calls) call();
    for (const auto end = Clock::now() + std::chrono::duration<double>(std::stod(arguments[2])); Clock::now() < end;) {
        for (const auto& call : calls) {
            const auto start = Clock::now();
            call();
            std::cout << std::chrono::duration<double, std::milli>(Clock::now() - start).count() << ' ';
        }
        std::cout << '\n';
    }
}
