// Naming the hardware that an engine runs on.
#pragma once

#include <optional>
#include <string>

namespace snf {

// The GPU's number, or nothing for `cpu`. Throws for any name but auto, cpu, cuda and cuda:N.
std::optional<int> cuda_index(const std::string& device);

// Asks the driver itself, so it is safe where there is none.
std::optional<std::string> gpu_name(int index);

// The current GPU belongs to the calling thread, which gets its own back when this is destroyed.
class KeptCudaContext {
public:
    KeptCudaContext();
    KeptCudaContext(const KeptCudaContext&) = delete;
    ~KeptCudaContext();

private:
    void* context_ = nullptr;
};

// The instruction sets that this CPU has, and any cap that the environment puts on oneDNN.
std::string cpu_signature();

// That cap, if there is one. OpenVINO reports bf16 even where it takes that away.
std::string instruction_cap();

}  // namespace snf
