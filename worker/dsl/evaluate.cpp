#include "worker/dsl/evaluate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/controller/validation.hpp"
#include "worker/dsl/session.hpp"
#include "worker/script/standard.hpp"

namespace sinew::dsl {
namespace {

constexpr size_t k_most_diagnostics = 500;

void add_context_functions(script::Library& library) {
  library.add("AnimatorAsCode", "", [](const Call& c) {
    if (!session(c).context) session(c).context = graph(c).system_name.origin = graph(c).asset_key.origin = origin(c);
    return handle("Aac");
  });
  library.add("system_name", "Aac, string", [](const Call& c) {
    graph(c).system_name = {text_argument(c, 1), origin(c)};
    return c[0];
  });
  library.add("asset_key", "Aac, string", [](const Call& c) {
    graph(c).asset_key = {text_argument(c, 1), origin(c)};
    return c[0];
  });
  library.add("new_controller", "Aac", [](const Call& c) {
    if (const std::optional<Location>& first = session(c).controller) {
      report(c, "one-controller", "a script makes exactly one controller",
             fmt::format("the first is at {}", to_string(*first)));
    } else {
      session(c).controller = origin(c);
    }
    return handle("Controller");
  });
}

const script::Library& library() {
  static const script::Library instance = [] {
    script::Library built = script::standard_library();
    add_context_functions(built);
    add_parameter_functions(built);
    add_motion_functions(built);
    add_state_functions(built);
    return built;
  }();
  return instance;
}

void sort_keys(controller::Graph& graph) {
  for (controller::Clip& clip : graph.clips) {
    for (controller::Curve& curve : clip.curves) std::ranges::stable_sort(curve.keys, {}, &controller::Key::time);
  }
}

// What was printed comes first, as it happened. A fault in a loop is reported once, and errors outlast warnings.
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

}  // namespace

Evaluation evaluate(Sources& sources, const std::string& path, const EvaluationSettings& settings,
                    const std::stop_token& stop) {
  Session session(settings);
  Evaluation result;
  auto extent = controller::Extent::whole;
  try {
    script::Machine(library(), sources, session, settings.limits, stop).run(path);
    if (session.context && !session.controller) {
      session.diagnostics.push_back(
          error("one-controller", *session.context, "the script makes no controller", "call aac.new_controller()"));
    }
  } catch (const InputError& fault) {
    session.diagnostics.push_back(fault.diagnostic());
    extent = controller::Extent::partial;
  }
  if (session.context) {
    sort_keys(session.graph);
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
