// Whether an engine can be trusted here: its files are intact and it passes the bundle's self-test.
#pragma once

#include "tasks.hpp"

namespace snf {

// Each throws a CheckFailedError, and remembers a pass unless it is asked to check again.
void ensure_intact(const Bundle& bundle, bool again);
void ensure_self_test(const Tasks& tasks, std::size_t task, bool again);

}  // namespace snf
