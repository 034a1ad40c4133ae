// snf-test-tasks DEVICE BUNDLE
// A shared engine with the tasks "colours" and "pair". BUNDLE is removed on the way.
#include "expect.hpp"
#include "files.hpp"
#include "parallel.hpp"

using snf::InputError;

int main(int, char** arguments) {
    const snf::Classifier classifier(arguments[2], {arguments[1], 2});
    snf::fs::remove_all(arguments[2]);  // The second task has not had its self-test yet.
    EXPECT(classifier.is_shared() && classifier.tasks() == std::vector<std::string>{"colours", "pair"});
    const Frames frames(11, 40, 24);
    const auto& images = frames.images;
    std::vector<std::string> tasks;
    for (std::size_t at = 0; at < images.size(); ++at) tasks.push_back(classifier.tasks()[at % 3 == 0]);

    std::vector<snf::Prediction> alone(images.size());
    snf::parallel_for(images.size(), 4, [&](std::size_t at) { alone[at] = classifier.predict(images[at], tasks[at]); });
    EXPECT(alone[0].task == "pair" && alone[0].logits.size() == 2 && alone[1].logits.size() == 4);
    const auto mixed = classifier.predict_batch(images, tasks);
    EXPECT(std::equal(mixed.begin(), mixed.end(), alone.begin(), alone.end(), same));
    const auto pair = classifier.for_task("pair");
    EXPECT(pair.labels().size() == 2 && same(pair.predict_batch(images)[3], alone[3]));
    const auto both = classifier.predict_tasks(images[1], {"pair", "colours"});
    EXPECT(same(both.at(0), pair.predict(images[1])) && same(both.at(1), alone[1]));
    EXPECT(classifier.predict_tasks(images[1], {}).empty());

    EXPECT(throws<InputError>("none was chosen. Choose among colours, pair", [&] { classifier.predict(images[0]); }));
    EXPECT(throws<InputError>("none was chosen", [&] { classifier.labels(); }));
    EXPECT(throws<InputError>("no task named other", [&] { classifier.predict(images[0], "other"); }));
    EXPECT(throws<InputError>("11 images and 1 tasks", [&] { classifier.predict_batch(images, {"pair"}); }));
}
