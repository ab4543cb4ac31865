#include "worker/dsl/evaluate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/controller/validation.hpp"
#include "worker/dsl/calls.hpp"
#include "worker/script/standard.hpp"

namespace sinew::dsl {
namespace {

constexpr size_t k_most_diagnostics = 500;

void settle(controller::Graph& graph) {
  for (controller::Clip& clip : graph.clips) {
    std::ranges::for_each(clip.curves, controller::settle_keys);
    std::ranges::stable_sort(clip.events, {}, &controller::Event::time);
  }
}

// Without a controller, clips, masks and the like are still worth building, each as its own file.
bool needs_controller(const controller::Graph& graph) {
  const auto overrides_own = [](const controller::OverrideController& own) { return own.base == controller::Link(); };
  const auto is_exposed = [](const controller::Parameter& parameter) { return parameter.exposure.has_value(); };
  const bool has_files = !graph.clips.empty() || !graph.masks.empty() || !graph.overrides.empty() ||
                         !graph.menus.empty() || std::ranges::any_of(graph.parameters, is_exposed);
  return !has_files || !graph.blend_trees.empty() || std::ranges::any_of(graph.overrides, overrides_own);
}

}  // namespace

const script::Library& library() {
  static const script::Library instance = [] {
    script::Library built = script::standard_library();
    for (const auto add : {add_context_calls, add_parameter_calls, add_condition_calls, add_asset_calls, add_clip_calls,
                           add_curve_calls, add_tree_calls, add_layer_calls, add_state_calls, add_layout_calls,
                           add_transition_calls, add_behaviour_calls, add_menu_calls, add_toggle_calls})
      add(built);
    return built;
  }();
  return instance;
}

void tidy(Diagnostics& diagnostics) {
  const auto faults = std::ranges::stable_partition(diagnostics, [](auto& d) { return d.severity == Severity::note; });
  std::ranges::stable_sort(faults, {}, [](const Diagnostic& d) {
    return std::tie(d.severity, d.location.file, d.location.line, d.location.column);
  });
  diagnostics.erase(std::ranges::unique(faults).begin(), diagnostics.end());
  if (diagnostics.size() <= k_most_diagnostics) return;
  Diagnostic& last = diagnostics[k_most_diagnostics];
  last = {last.severity, "limit", last.location,
          fmt::format("{} more are not shown", diagnostics.size() - k_most_diagnostics)};
  diagnostics.resize(k_most_diagnostics + 1);
}

Evaluation evaluate(Sources& sources, const std::string& path, const EvaluationSettings& settings,
                    const std::stop_token& stop) {
  Session session(sources, settings);
  Evaluation result;
  auto extent = controller::Extent::whole;
  try {
    script::Machine(library(), sources, session, settings.limits, stop).run(path);
    if (session.context && !session.controller && needs_controller(session.graph)) {
      session.diagnostics.push_back(
          error("one-controller", *session.context, "the script makes no controller", "call aac.new_controller()"));
    }
  } catch (const InputError& fault) {
    session.diagnostics.push_back(fault.diagnostic());
    extent = controller::Extent::partial;
  }
  if (session.context) {
    settle(session.graph);
    settle_menus(session);
    controller::validate(session.graph, extent, session.diagnostics);
    if (extent == controller::Extent::whole) result.graph = std::move(session.graph);
  }
  result.diagnostics = std::move(session.diagnostics);
  tidy(result.diagnostics);
  return result;
}

Evaluation evaluate_controller(Sources& sources, const std::string& path) {
  Evaluation result = evaluate(sources, path);
  if (!result.graph && !has_errors(result.diagnostics)) {
    result.diagnostics.push_back(
        error("one-controller", {path}, "the script makes no controller", "start with `let aac = AnimatorAsCode();`"));
  }
  if (has_errors(result.diagnostics)) result.graph.reset();
  return result;
}

}  // namespace sinew::dsl
