// snf-test-fuzz manifest|exif|image ROUNDS SEED_FILE...
// Feeds seeded mutations of these files to a reader, which may refuse them but never crash. Prints how many it
// accepted and refused. It finds the most under the sanitizers.
#include "expect.hpp"
#include "files.hpp"
#include "image/orientation.hpp"
#include "manifest.hpp"

using namespace std::literals;

void mutate(std::string& content, std::mt19937& random) {
    constexpr std::string_view words[] = {"null",
                                          "-1",
                                          "0",
                                          "[]",
                                          "{}",
                                          "\"\"",
                                          "1e999",
                                          "18446744073709551616",
                                          "0.5",
                                          "\"../x\"",
                                          "\"\\u0000\"",
                                          "true",
                                          "\xFF\xFF\xFF\xFF",
                                          "\0\0\0\0"sv};
    const auto anywhere = [&] { return random() % (content.size() + 1); };
    const auto at = anywhere();
    const auto word = words[random() % std::size(words)];
    switch (random() % 6) {
        case 0:
            content.replace(at, 1, 1, static_cast<char>(random()));
            break;
        case 1:
            content.replace(at, word.size(), word);
            break;
        case 2:
            content.erase(at, random() % 4 ? random() % 8 : content.size());
            break;
        case 3:
            content.insert(at, content.substr(anywhere(), random() % 32));
            break;
        default:  // In JSON this swaps one value for another, which gets past the parser.
            if (const auto colon = content.find_first_of(":[", at); colon != content.npos) {
                content.replace(colon + 1, content.find_first_of(",\n", colon + 2) - colon - 1, word);
            }
    }
}

bool accepts(const std::string& reader, std::string_view content) {
    if (reader == "exif") {
        const int orientation = snf::read_orientation(content, content);
        EXPECT(orientation >= 1 && orientation <= 8);
        EXPECT(snf::from_raw_profile(content).size() <= content.size());
        return orientation > 1;
    }
    try {
        if (reader == "manifest") {
            const auto manifest = snf::parse_manifest(content, "manifest.json");
            for (const auto& task : manifest.tasks) {
                EXPECT(task.self_test.logits.size() == task.self_test.images.size());
                for (const auto& row : task.self_test.logits) EXPECT(row.size() == task.labels.size());
                for (const auto& name : task.self_test.images) EXPECT(name.find('/') == name.npos);
                EXPECT(task.weights.find('/') == task.weights.npos);
            }
        } else {
            std::vector<std::uint8_t> pixels(3 * 5 * 7);
            snf::load_image(snf::Encoded(content.data(), content.size()), {5, 7, 2, {255, 255, 255}}, pixels.data());
        }
        return true;
    } catch (const snf::Error&) {
        return false;
    }
}

int main(int count, char** arguments) {
    std::vector<std::string> seeds;
    for (int at = 3; at < count; ++at) seeds.push_back(snf::read_file(arguments[at]));
    std::mt19937 random;
    int accepted = 0;
    const int rounds = std::stoi(arguments[2]);
    for (int round = 0; round < rounds; ++round) {
        auto content = seeds[round % seeds.size()];
        for (auto changes = 1 + random() % 3; changes--;) mutate(content, random);
        const std::vector<char> exact(content.begin(), content.end());  // A string has spare bytes to read unnoticed.
        accepted += accepts(arguments[1], {exact.data(), exact.size()});
    }
    std::cout << accepted << ' ' << rounds - accepted << '\n';
}
