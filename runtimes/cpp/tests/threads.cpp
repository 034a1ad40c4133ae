// snf-test-threads DEVICE BUNDLE PREDICTIONS
// Eight threads share a classifier, and every answer must be the serial one. Prints the resident kilobytes after a
// tenth of the predictions and after all of them.
#include <unistd.h>

#include <fstream>

#include "expect.hpp"
#include "parallel.hpp"

constexpr std::size_t kThreads = 8, kFrames = 64;

long resident_kilobytes() {
    long pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * sysconf(_SC_PAGESIZE) / 1024;
}

int main(int, char** arguments) {
    const auto open = [&] { return snf::Classifier(arguments[2], {arguments[1], 2}); };
    snf::parallel_for(3, 3, [&](std::size_t) { open(); });  // They race for the cache.
    const auto classifier = open();
    const Frames frames(kFrames, classifier.width(), classifier.height());
    std::vector<snf::Prediction> serial;
    for (const auto& image : frames.images) serial.push_back(classifier.predict(image));

    // Each round is five predictions one by one, and then the same five as a batch.
    const auto round = [&](std::size_t number) {
        const auto first = number * 7 % (kFrames - 5);
        const std::vector<snf::Image> images(&frames.images[first], &frames.images[first + 5]);
        for (std::size_t at = 0; at < 5; ++at)
            EXPECT(classifier.predict(images[at]).logits == serial[first + at].logits);
        const auto batch = classifier.predict_batch(images);
        EXPECT(std::equal(batch.begin(), batch.end(), &serial[first], &serial[first + 5], same));
    };
    const std::size_t rounds = std::stoul(arguments[3]) / 10;
    for (const auto count : {rounds / 10, rounds - rounds / 10}) {
        snf::parallel_for(count, kThreads, round);
        std::cout << resident_kilobytes() << '\n';
    }
}
