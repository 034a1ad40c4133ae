#include "engines/devices.hpp"

#include <dlfcn.h>

#include <charconv>
#include <cstdlib>
#include <fstream>

#include "snf/errors.hpp"

namespace snf {
namespace {

// Calls NVIDIA's driver. False if the call fails, or if there is no driver.
template <class... Arguments>
bool driver(const char* name, Arguments... arguments) {
    static void* const library = dlopen("libcuda.so.1", RTLD_LAZY);
    const auto function = reinterpret_cast<int (*)(Arguments...)>(library ? dlsym(library, name) : nullptr);
    return function && !function(arguments...);
}

}  // namespace

std::optional<int> cuda_index(const std::string& device) {
    if (device == "cpu") return std::nullopt;
    if (device == "auto" || device == "cuda") return 0;
    if (device.rfind("cuda:", 0) == 0) {
        int index = -1;
        const auto* end = device.data() + device.size();
        if (std::from_chars(device.data() + 5, end, index).ptr == end && index >= 0) return index;
    }
    throw InputError("Unknown device '" + device + "'. Use auto, cpu, cuda or cuda:N.");
}

std::optional<std::string> gpu_name(int index) {
    char name[256];
    if (driver("cuInit", 0u) && driver("cuDeviceGetName", +name, int{sizeof name}, index)) return name;
    return std::nullopt;
}

KeptCudaContext::KeptCudaContext() { driver("cuCtxGetCurrent", &context_); }

KeptCudaContext::~KeptCudaContext() {
    if (context_) driver("cuCtxSetCurrent", context_);
}

std::string cpu_signature() {
    std::string signature;
    std::ifstream processors("/proc/cpuinfo");
    for (std::string line; std::getline(processors, line) && !line.empty();) {  // The first core's block.
        if (line.rfind("flags", 0) == 0 || line.rfind("Features", 0) == 0) signature = line;
    }
    return signature + ' ' + instruction_cap();
}

std::string instruction_cap() {
    for (const auto variable : {"ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA"}) {
        if (const char* cap = std::getenv(variable); cap && *cap) return cap;
    }
    return "";
}

}  // namespace snf
