#pragma once

#include <stop_token>

#include "worker/base/path.hpp"
#include "worker/base/sources.hpp"
#include "worker/scenario/results.hpp"
#include "worker/scenario/simulation.hpp"

namespace sinew::scenario {

// What to play. The paths are project paths.
struct Casting {
  std::string controller;
  std::string model;     // Empty for the one that the controller names, if it does.
  std::string override;  // One of a script's override controllers, or empty.
  size_t playable = 1;

  auto operator<=>(const Casting&) const = default;
};

// Reads what scenarios play. Both throw InputError.
class Loader {
 public:
  virtual ~Loader() = default;
  virtual std::shared_ptr<const runtime::Program> program(const Casting& casting) = 0;
  virtual std::shared_ptr<const runtime::LooseClip> clip(const std::string& path, const std::string& name) = 0;
};

struct RunSettings {
  std::optional<std::string> only;  // The name of the one scenario to run.
  // Gets each animator that a scenario makes, with its frames a second.
  std::function<void(Simulation&, double)> on_animator;
  std::stop_token stop;
};

inline bool is_scenario_file(std::string_view path) {
  return extension_of(path) == ".rhai" && extension_of(stem_of(path)) == ".test";
}

// Runs a script of scenarios. Each failure is also an error among the diagnostics. Throws only Cancelled.
Results run(Sources& sources, const std::string& path, Loader& loader, const RunSettings& settings,
            Diagnostics& diagnostics);

}  // namespace sinew::scenario
