// The script's own settings, and what every part has.
#include <fmt/core.h>

#include <algorithm>

#include "worker/dsl/calls.hpp"
#include "worker/lint/lint.hpp"

namespace sinew::dsl {
namespace {

controller::Part& part_of(const Call& c) {
  controller::Graph& g = graph(c);
  const Index index = index_of(c[0]);
  if (is(c[0], "Layer")) return g.layers[g.machines[index].layer];
  if (is(c[0], "SubMachine")) return g.machines[index];
  if (is(c[0], "State")) return g.states[index];
  if (is(c[0], "Transition")) return g.transitions[index];
  if (is(c[0], "Clip") || is(c[0], "ModelClip")) return g.clips[index];
  if (is(c[0], "BlendTree")) return g.blend_trees[index];
  if (is(c[0], "Mask")) return g.masks[index];
  if (is(c[0], "Menu")) return g.menus[index];
  return g.parameters[index];
}

std::string lint_code(const Call& c) {
  std::string code = to_text(c[1]);
  if (const std::optional<std::string> problem = lint::check_allowance(code)) throw ScriptError(*problem);
  script::Meter::current().take_memory(4096);  // Each one is looked at for every warning.
  return code;
}

}  // namespace

void add_context_calls(Library& library) {
  library.add("AnimatorAsCode", "", [](const Call& c) {
    if (!session(c).context) session(c).context = graph(c).system_name.origin = graph(c).asset_key.origin = origin(c);
    return handle("Aac");
  });
  add_setter(library, "system_name", "Aac, string",
             [](const Call& c) { graph(c).system_name = {to_text(c[1]), origin(c)}; });
  add_setter(library, "asset_key", "Aac, string",
             [](const Call& c) { graph(c).asset_key = {to_text(c[1]), origin(c)}; });
  add_setter(library, "no_asset_key", "Aac", [](const Call& c) { graph(c).needs_asset_key = false; });
  add_setter(library, "write_defaults", "Aac, bool", [](const Call& c) { graph(c).writes_defaults = c[1].boolean(); });
  add_setter(library, "avatar", "Aac, string",
             [](const Call& c) { graph(c).avatar.push_back({to_project_path(c[1]), origin(c)}); });
  add_setter(library, "live_effects", "Aac, map", [](const Call& c) {
    graph(c).live_effects = to_field(c, c[1]);
    graph(c).live_effects_origin = origin(c);
  });
  library.add("new_controller", "Aac", [](const Call& c) {
    if (const std::optional<Location>& first = session(c).controller) {
      report(c, "one-controller", "a script makes exactly one controller",
             fmt::format("the first is at {}", to_string(*first)));
    } else {
      session(c).controller = origin(c);
      graph(c).has_controller = true;
    }
    return handle("Controller");
  });

  const std::string shown = "Layer|SubMachine|State|Clip|BlendTree|Mask";
  const std::string any_part = shown + "|Transition|ModelClip|Menu|" + k_parameter;
  library.add("name", any_part, [](const Call& c) { return Value(part_of(c).name); });
  add_setter(library, "shown_as", shown + ", string", [](const Call& c) { part_of(c).shown_as = to_text(c[1]); });
  add_setter(library, "shown_as", "Transition, string", [](const Call& c) { part_of(c).name = to_text(c[1]); });
  add_setter(library, "allow", "Aac, string", [](const Call& c) { graph(c).allowed.push_back(lint_code(c)); });
  add_setter(library, "allow", any_part + ", string",
             [](const Call& c) { part_of(c).allowed.push_back(lint_code(c)); });
}

}  // namespace sinew::dsl
