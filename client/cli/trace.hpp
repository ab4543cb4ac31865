#pragma once

#include "worker/scenario/simulation.hpp"

namespace sinew::cli {

// Prints what a simulation does, as it does it.
class Trace {
 public:
  struct Style {
    bool json = false;
    bool poses = false;  // Only in JSON.
  };

  explicit Trace(Style style) : m_style(style) {}

  void print_step(const scenario::Simulation& simulation);

  // Where everything had got to in the last step. Prints nothing in JSON, which has every frame.
  void print_end() const;

 private:
  void print_text(const scenario::Simulation& simulation);
  void print_json(const scenario::Simulation& simulation);

  Style m_style;
  std::optional<runtime::Animator> m_last;  // As the step before left it.
  double m_time = 0;
};

}  // namespace sinew::cli
