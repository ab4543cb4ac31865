#pragma once

#include "tests/support/support.hpp"
#include "worker/scenario/scenario.hpp"

// Playing controllers that are written in a test.
namespace sinew::test {

// Follows `k_preamble`, with the bool `go`, the floats `x` and `y`, the trigger `fire`, and clips of the property V:
// `aac.held(value)` for a second, and `aac.ramp(from, to, seconds)`.
std::string controller_script(const std::string& body);

std::shared_ptr<const runtime::Program> load_program(const Files& files, const scenario::Casting& casting);
std::shared_ptr<const runtime::Program> load_program(const std::string& body);

struct Played {
  scenario::Results results;
  Diagnostics diagnostics;
};

// Runs "t.test.rhai".
Played run_scenarios(const Files& files);

// The faults of one scenario on `controller_script(body)`. In it `a` is the animator, and `a.shows(value)` checks V.
std::vector<std::string> faults_of(const std::string& body, const std::string& steps, Files files = {});
void expect_scenario(const std::string& body, const std::string& steps, const Files& files = {});

}  // namespace sinew::test
