#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "worker/controller/graph.hpp"
#include "worker/dsl/evaluate.hpp"
#include "worker/script/machine.hpp"

namespace sinew::dsl {

using controller::Index;
using script::Call;
using script::Value;

// What one run of a script has built so far. A call that is wrong records an error and carries on with a stand-in,
// so that one run finds them all.
struct Session final : script::Host {
  explicit Session(const EvaluationSettings& given) : settings(given) {}
  void print(std::string_view line, const Location& location) override;

  const EvaluationSettings& settings;
  controller::Graph graph;
  Diagnostics diagnostics;
  std::optional<Location> context;     // Where AnimatorAsCode was first called.
  std::optional<Location> controller;  // Where new_controller was.
  std::vector<std::string> stores;     // Their folders.
  std::map<std::string, Index> clip_by_name;
  std::map<std::string, Index> clip_by_source;
  std::map<std::tuple<Index, std::string, std::string>, size_t> curve_by_binding;
  size_t printed_lines = 0;
};

inline Session& session(const Call& call) { return static_cast<Session&>(call.machine.host()); }
inline controller::Graph& graph(const Call& call) { return session(call).graph; }

// The call's place, for something that it adds to the graph. Charges that to the script's memory.
Location origin(const Call& call);

void report(const Call& call, std::string code, std::string message, std::string hint = {});

// Arguments, checked for what Unity can store.
std::string text_argument(const Call& call, size_t index);
double number_argument(const Call& call, size_t index);
double time_argument(const Call& call, size_t index, std::string_view what);
int32_t integer_argument(const Call& call, size_t index);

// A script's reference to a part of the graph.
struct Handle final : script::HostObject {
  Handle(std::string_view name, Index at) : type(name), index(at) {}
  std::string_view type_name() const override { return type; }
  bool equals(const HostObject& other) const override {
    return other.type_name() == type && static_cast<const Handle&>(other).index == index;
  }

  std::string_view type;  // A literal.
  Index index;
};

inline Value handle(std::string_view type, size_t index = 0) {
  return Value::make<Handle>(type, static_cast<Index>(index));
}
inline Index index_of(const Value& value) { return value.as<Handle>().index; }

inline constexpr std::string_view k_parameter_types = "FloatParam|IntParam|BoolParam";
controller::Motion to_motion(const Value& clip_or_tree);

void add_parameter_functions(script::Library& library);
void add_motion_functions(script::Library& library);
void add_state_functions(script::Library& library);

}  // namespace sinew::dsl
