#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "worker/base/sources.hpp"
#include "worker/controller/graph.hpp"
#include "worker/script/library.hpp"

namespace sinew::dsl {

struct Evaluation {
  // Absent if the script stopped early or never called AnimatorAsCode. It is valid only if there are no errors.
  std::optional<controller::Graph> graph;
  Diagnostics diagnostics;  // In the order of their places.
};

struct EvaluationSettings {
  script::Limits limits;
  // Takes what the script prints. Without it, the first lines become notes among the diagnostics.
  std::function<void(std::string_view)> print;
};

// Rhai's functions and the calls that make controllers.
const script::Library& library();

// What was printed comes first, as it happened. A fault in a loop is reported once, and errors outlast warnings.
void tidy(Diagnostics& diagnostics);

// Runs a script and validates what it built. Faults that let the script go on are all reported together.
// Throws only Cancelled.
Evaluation evaluate(Sources& sources, const std::string& path, const EvaluationSettings& settings = {},
                    const std::stop_token& stop = {});

// As `evaluate`, for callers to whom a script that makes no controller is an error. The graph is present only if valid.
Evaluation evaluate_controller(Sources& sources, const std::string& path);

}  // namespace sinew::dsl
