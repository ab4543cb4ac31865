#pragma once

#include <string>
#include <vector>

#include "worker/base/diagnostic.hpp"

namespace sinew::scenario {

struct Verdict {
  std::string name;
  Location origin;
  std::optional<Diagnostic> failure;
};

// How much of one controller some scenarios reached. Transitions count as they were written, and muted ones do not.
struct Coverage {
  struct Gap {
    bool is_state;
    uint32_t index;  // The same for every scenario of the controller.
    std::string name;
    Location origin;
  };

  std::string controller;  // Its path.
  uint32_t states = 0;
  uint32_t transitions = 0;
  std::vector<Gap> gaps;
};

struct Results {
  std::vector<Verdict> verdicts;
  std::vector<Coverage> coverage;
};

}  // namespace sinew::scenario
