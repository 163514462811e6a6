#pragma once

#include <functional>

#include "sql/pacer.h"

namespace ikada::sql {

// Runs work that cannot pause on another thread, so that the other sessions go on meanwhile. It
// throws what the work throws. Sessions take turns, which bounds the cores and memory that they
// use.
void run_aside(std::function<void()> work, Pacer& pacer);

}  // namespace ikada::sql
