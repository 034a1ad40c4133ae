// Sharing a loop between threads.
#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace snf {

// `threads`, or for 0 the cores that this thread may use.
inline std::size_t worker_count(int threads) {
    cpu_set_t cores;
    if (threads > 0) return threads;
    if (!sched_getaffinity(0, sizeof cores, &cores)) return CPU_COUNT(&cores);
    return std::max(std::thread::hardware_concurrency(), 1u);
}

// The calling thread is one of the workers. All have ended before an exception is passed on.
template <class Work>
void parallel_for(std::size_t count, std::size_t workers, const Work& work) {
    std::atomic<std::size_t> next{0};
    const auto drain = [&] {
        for (std::size_t index; (index = next++) < count;) work(index);
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < std::min(count, workers)) helpers.push_back(std::async(std::launch::async, drain));
    drain();
    for (auto& helper : helpers) helper.get();
}

}  // namespace snf
