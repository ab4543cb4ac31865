#pragma once

#include <set>
#include <variant>

#include "worker/scenario/scenario.hpp"
#include "worker/script/machine.hpp"
#include "worker/script/printed_lines.hpp"

namespace sinew::scenario {

using script::Call;
using script::Library;
using script::ScriptError;
using script::Type;
using script::Value;

// One run of a script of scenarios.
struct Session final : script::Host {
  struct Covered {
    std::shared_ptr<const runtime::Program> program;
    Visits visits;
  };

  Session(Loader& own_loader, const RunSettings& own_settings, Diagnostics& own_diagnostics)
      : loader(own_loader), settings(own_settings), diagnostics(own_diagnostics) {}
  void print(std::string_view line, const Location& location) override { printed.add(line, location, diagnostics); }

  Loader& loader;
  const RunSettings& settings;
  Diagnostics& diagnostics;
  script::PrintedLines printed;
  Results results;
  std::set<std::string> names;
  bool is_in_scenario = false;
  std::map<Casting, std::variant<std::shared_ptr<const runtime::Program>, Diagnostic>> programs;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<const runtime::LooseClip>> clips;
  std::map<std::string, Covered> covered;  // By the controllers' paths.
};

// What a script's Animator refers to.
struct Actor {
  Actor(std::shared_ptr<const runtime::Program> program, const runtime::AnimatorSettings& settings,
        double frames_a_second);
  ~Actor();
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;

  // Charges the script for it.
  void step(int64_t frames = 1);

  std::stop_token stop;

  Simulation simulation;
  double rate;
  size_t bytes;
  std::map<std::string, int64_t> events;  // How often each has fired since it was last expected.
};

struct ActorHandle final : script::HostObject {
  explicit ActorHandle(std::shared_ptr<Actor> own) : actor(std::move(own)) {}
  std::string_view type_name() const override { return "Animator"; }
  bool equals(const HostObject& other) const override {
    return other.type_name() == type_name() && static_cast<const ActorHandle&>(other).actor == actor;
  }

  std::shared_ptr<Actor> actor;
};

inline Session& session(const Call& call) { return static_cast<Session&>(call.machine.host()); }
inline Actor& actor(const Call& call) { return *call[0].as<ActorHandle>().actor; }
inline runtime::Animator& animator(const Call& call) { return actor(call).simulation.animator; }
inline const runtime::Program& program(const Call& call) { return animator(call).program(); }
inline std::string text(const Value& value) { return std::string(value.text()); }

// A boolean counts as 0 or 1. Throws ScriptError unless it is finite.
double finite(const Value& value);
double finite_or(const Call& call, size_t index, double fallback);
rig::Vec3 to_vector(const Value& value);

// Adds a call on an Animator. A fault in a name gets the call's place.
void add_query(Library& library, std::string_view name, std::string_view rest, std::function<Value(const Call&)> body);

// The same for a call that returns its Animator.
void add_action(Library& library, std::string_view name, std::string_view rest, std::function<void(const Call&)> body);

void add_casting_calls(Library& library);
void add_driving_calls(Library& library);
void add_reading_calls(Library& library);
void add_expectations(Library& library);

// Ends the scenario. `details` become the hint's lines, followed by the history of the simulation, if there is one.
[[noreturn]] void fail_expectation(std::string message, const Simulation* simulation,
                                   std::vector<std::string> details = {});

// Throws as above.
void expect_state(const Simulation& simulation, Index state);

}  // namespace sinew::scenario
