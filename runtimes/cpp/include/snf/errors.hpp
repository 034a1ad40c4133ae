// The errors that callers see. Each message names the thing, the value found and the next step.
#pragma once

#include <stdexcept>

#define SNF_PUBLIC __attribute__((visibility("default")))

namespace snf {

struct SNF_PUBLIC Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Bad usage or input.
struct SNF_PUBLIC InputError : Error {
    using Error::Error;
};

// A back end, device or precision that this machine lacks.
struct SNF_PUBLIC UnavailableError : Error {
    using Error::Error;
};

// A bundle or engine that cannot be trusted.
struct SNF_PUBLIC CheckFailedError : Error {
    using Error::Error;
};

}  // namespace snf
