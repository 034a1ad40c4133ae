// app BUNDLE IMAGE
#include <iostream>
#include <snf/classifier.hpp>

int main(int, char** arguments) try {
    const snf::Classifier classifier(arguments[1]);
    std::cout << classifier.predict(arguments[2]).label << '\n';
} catch (const snf::InputError& error) {
    std::cout << "Refused: " << error.what() << '\n';
}
