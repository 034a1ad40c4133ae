// snf-build-engine GRAPH ENGINE MAX_BATCH GPU
#include <NvInfer.h>
#include <NvOnnxParser.h>
#include <cuda_runtime_api.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <set>
#include <string>

namespace {

using namespace nvinfer1;

struct Logger : ILogger {
    void log(Severity severity, const char* message) noexcept override {
        if (severity <= Severity::kERROR) std::cerr << message << '\n';
    }
} logger;

void require(bool done, const char* failure) {
    if (!done) throw std::runtime_error(failure);
}

template <class Object>
std::unique_ptr<Object> own(Object* object, const char* failure) {
    require(object, failure);
    return std::unique_ptr<Object>(object);
}

void build(const char* graph, const std::string& file, int max_batch, int gpu) {
    require(cudaSetDevice(gpu) == cudaSuccess, "the GPU cannot be used");
    const auto builder = own(createInferBuilder(logger), "the builder does not start");
    // Precision comes from the graph alone. From version 11 there is no other mode.
#if NV_TENSORRT_MAJOR < 11
    const auto flags = 1u << static_cast<unsigned>(NetworkDefinitionCreationFlag::kSTRONGLY_TYPED);
#else
    const auto flags = 0u;
#endif
    const auto network = own(builder->createNetworkV2(flags), "no network was created");
    const auto parser = own(nvonnxparser::createParser(*network, logger), "the parser does not start");
    require(parser->parseFromFile(graph, static_cast<int>(ILogger::Severity::kERROR)), "the graph was refused");
    const auto config = own(builder->createBuilderConfig(), "no settings were created");
    config->clearFlag(BuilderFlag::kTF32);

    for (const int largest : std::set{1, max_batch}) {  // Profile 0 is tuned for one image, and profile 1 for batches.
        auto* profile = builder->createOptimizationProfile();  // The builder owns it.
        for (int at = 0; at < network->getNbInputs(); ++at) {
            const auto& input = *network->getInput(at);
            auto shape = input.getDimensions();
            for (const auto end : {OptProfileSelector::kMIN, OptProfileSelector::kOPT, OptProfileSelector::kMAX}) {
                shape.d[0] = end == OptProfileSelector::kMIN ? 1 : largest;
                require(profile && profile->setDimensions(input.getName(), end, shape), "the batch size was refused");
            }
        }
        require(config->addOptimizationProfile(profile) >= 0, "the batch size was refused");
    }
    const auto engine = own(builder->buildSerializedNetwork(*network, *config), "the build failed");
    std::ofstream stream(file + ".partial", std::ios::binary);
    stream.write(static_cast<const char*>(engine->data()), engine->size());
    stream.close();
    require(stream.good(), "the engine cannot be written");
    std::filesystem::rename(file + ".partial", file);
}

}  // namespace

int main(int count, char** arguments) try {
    require(count == 5, "Usage: snf-build-engine GRAPH ENGINE MAX_BATCH GPU");
    build(arguments[1], arguments[2], std::stoi(arguments[3]), std::stoi(arguments[4]));
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
