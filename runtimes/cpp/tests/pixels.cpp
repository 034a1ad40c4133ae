// snf-test-pixels HEIGHT WIDTH FILE...
// Writes each file's preprocessed pixels to FILE.rgb, or why it is unreadable to FILE.error.
#include <fstream>
#include <string>
#include <vector>

#include "image/preprocessing.hpp"
#include "snf/errors.hpp"

int main(int count, char** arguments) {
    const snf::Preprocessing steps{std::stoi(arguments[1]), std::stoi(arguments[2]), 2, {255, 255, 255}};
    for (const auto& file : std::vector<std::string>(arguments + 3, arguments + count)) {
        std::vector<std::uint8_t> pixels(steps.bytes());
        try {
            snf::load_image(file, steps, pixels.data());
            std::ofstream(file + ".rgb").write(reinterpret_cast<const char*>(pixels.data()), pixels.size());
        } catch (const snf::InputError& error) {
            std::ofstream(file + ".error") << error.what();
        }
    }
}
