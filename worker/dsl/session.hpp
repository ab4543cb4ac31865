#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "worker/controller/graph.hpp"
#include "worker/dsl/evaluate.hpp"
#include "worker/script/machine.hpp"
#include "worker/script/printed_lines.hpp"

namespace sinew::dsl {

using controller::append;
using controller::Index;
using controller::Link;
using script::Call;
using script::Library;
using script::ScriptError;
using script::Type;
using script::Value;

// Finds a part by its name in a list that only grows.
class NameIndex {
 public:
  template <typename Item>
  std::optional<Index> find(const std::vector<Item>& parts, std::string_view name) {
    for (; m_seen < parts.size(); ++m_seen) m_indices.emplace(parts[m_seen].name, m_seen);
    const auto entry = m_indices.find(name);
    return entry == m_indices.end() ? std::nullopt : std::optional(entry->second);
  }

 private:
  std::map<std::string, Index, std::less<>> m_indices;
  Index m_seen = 0;
};

// Where the nodes of one machine are.
struct Grid {
  std::multiset<std::pair<int64_t, int64_t>> cells;
  int64_t next = 0;  // Every automatic place before this one is taken.
};

struct CurveCursor {
  Index clip;
  size_t curve;
  double seconds_a_unit = 1;
};

// What one run of a script has built so far. A call that is wrong records an error and carries on where it can, so that
// one run finds them all.
struct Session final : script::Host {
  Session(Sources& files, const EvaluationSettings& given) : sources(files), settings(given) {}
  void print(std::string_view line, const Location& location) override;

  Sources& sources;
  const EvaluationSettings& settings;
  controller::Graph graph;
  Diagnostics diagnostics;
  std::optional<Location> context;     // Where AnimatorAsCode was first called.
  std::optional<Location> controller;  // Where new_controller was.
  controller::Timing transition_defaults;
  NameIndex parameter_names;
  NameIndex clip_names;
  std::map<std::string, Index> clip_by_source;
  std::map<std::string, Index> asset_by_request;
  std::map<std::tuple<Index, std::string, std::string, int, Link>, size_t> curve_by_binding;
  std::map<Index, Grid> grids;                       // By machine.
  std::map<Index, controller::Field> unused_fields;  // By driver: what its next entries start from.
  std::set<Index> exposed_by_menu;                   // Parameters whose expression type the script has not chosen.
  script::PrintedLines printed_lines;

  // What the handles of these types index.
  std::vector<std::string> stores;                      // AnimationStore: its folder.
  std::vector<CurveCursor> curves;                      // Curve
  std::vector<std::pair<Index, size_t>> synced_states;  // SyncedState: its layer, and its place there.
  std::vector<controller::Field> records;               // Record
};

inline Session& session(const Call& call) { return static_cast<Session&>(call.machine.host()); }
inline controller::Graph& graph(const Call& call) { return session(call).graph; }

// The call's place, for something that it adds to the graph. Charges that to the script's memory.
Location origin(const Call& call);

void report(const Call& call, std::string code, std::string message, std::string hint = {});

// A script's reference to a part of the graph. A Layer has the index of its root machine, and so have its AnyState and
// Entry.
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
inline bool is(const Value& value, std::string_view type) { return script::type_name(value) == type; }

// Adds a call that changes its receiver's part of the graph, and returns the receiver.
template <typename Change>
void add_setter(Library& library, std::string_view name, std::string_view signature, Change change) {
  library.add(name, signature, [change](const Call& c) {
    change(c);
    return c[0];
  });
}

}  // namespace sinew::dsl
