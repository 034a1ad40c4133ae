// Checks that end the program with a message, in every build type.
#pragma once

#include <cmath>
#include <cstdlib>
#include <iostream>
#include <random>
#include <snf/classifier.hpp>

#define EXPECT(...) \
    ((__VA_ARGS__) ? void() : (std::cerr << "Line " << __LINE__ << ": " #__VA_ARGS__ "\n", std::exit(1)))

template <class Kind, class Call>
bool throws(const std::string& cause, Call call) {
    try {
        call();
    } catch (const Kind& error) {
        if (std::string(error.what()).find(cause) != std::string::npos) return true;
        std::cerr << error.what() << '\n';
    }
    return false;
}

inline bool same(const snf::Prediction& a, const snf::Prediction& b) {
    const auto close = [](float x, float y) { return std::abs(x - y) < 1e-4; };
    return a.label == b.label && std::equal(a.logits.begin(), a.logits.end(), b.logits.begin(), b.logits.end(), close);
}

// Distinct noise images that own their pixels.
struct Frames {
    Frames(std::size_t count, int width, int height) : bytes(count) {
        std::mt19937 random;
        for (auto& frame : bytes) {
            while (frame.size() < std::size_t{3} * width * height) frame.push_back(random());
            images.push_back(snf::Pixels(frame.data(), frame.size(), width, height, snf::ChannelOrder::rgb));
        }
    }

    std::vector<std::vector<std::uint8_t>> bytes;
    std::vector<snf::Image> images;
};
