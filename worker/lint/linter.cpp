#include "worker/lint/linter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/base/text.hpp"

namespace sinew::lint {

Linter::Linter(const controller::Graph& checked, const Settings& given) : graph(checked), settings(given) {
  for (const controller::Parameter& parameter : graph.parameters) {
    if (parameter.is_in_animator) m_parameters.emplace(parameter.name, &parameter);
  }
}

bool Linter::is_allowed(std::string_view code, const Owners& owners) const {
  const auto silences = [&](std::string_view entry) {
    const auto is_named = [&](const Part* part) { return part->name == entry || part->shown_as == entry; };
    return take_until(entry, ":") == code && (entry.empty() || std::ranges::any_of(owners, is_named));
  };
  return std::ranges::any_of(settings.allowed, silences) || std::ranges::any_of(graph.allowed, silences) ||
         std::ranges::any_of(owners, [&](const Part* part) { return std::ranges::any_of(part->allowed, silences); });
}

void Linter::report(std::string_view code, const Owners& owners, std::string message, std::string hint,
                    const Location* origin) {
  if (is_allowed(code, owners)) return;
  diagnostics.push_back(warning(std::string(code), origin != nullptr ? *origin : owners.front()->origin,
                                std::move(message), std::move(hint)));
}

Owners Linter::owners_of(const controller::Machine& machine, Owners inner) const {
  inner.push_back(&machine);
  if (machine.parent) return owners_of(graph.machines[*machine.parent], std::move(inner));
  inner.push_back(&graph.layers[machine.layer]);
  return inner;
}

Owners Linter::owners_of(const controller::State& state, Owners inner) const {
  inner.push_back(&state);
  return owners_of(graph.machines[state.machine], std::move(inner));
}

const controller::Parameter* Linter::find_parameter(std::string_view name) const {
  const auto entry = m_parameters.find(name);
  return entry == m_parameters.end() ? nullptr : entry->second;
}

std::string Linter::suggest_parameter(std::string_view name) {
  constexpr size_t k_most_suggestions = 50;  // Each one compares with every parameter.
  if (++m_suggestions > k_most_suggestions) return {};
  std::vector<std::string> names;
  for (const controller::Parameter& parameter : graph.parameters) names.push_back(parameter.name);
  return did_you_mean(name, names);
}

std::optional<std::vector<const controller::Clip*>> Linter::clips_of(const Link& motion) const {
  std::vector<const controller::Clip*> clips;
  if (motion.kind == Link::Kind::nothing) return clips;
  if (motion.kind == Link::Kind::clip) clips.push_back(&graph.clips[motion.index]);
  if (motion.kind == Link::Kind::blend_tree || (!clips.empty() && !clips[0]->model.empty())) return std::nullopt;
  if (!clips.empty() && clips[0]->source.empty()) return clips;
  const std::string& path = clips.empty() ? graph.assets[motion.index].path : clips[0]->source;
  const controller::Clip* stored = settings.open_clip && !path.empty() ? settings.open_clip(path) : nullptr;
  if (stored == nullptr) return std::nullopt;
  clips.push_back(stored);
  return clips;
}

std::optional<std::string> check_allowance(std::string_view entry) {
  const std::string_view code = take_until(entry, ":");
  if (std::ranges::count(k_codes, code) > 0) return std::nullopt;
  const std::vector<std::string> codes(k_codes.begin(), k_codes.end());
  const std::string typo = did_you_mean(code, codes);
  return fmt::format("`{}` is not a lint; {}", shorten(code), typo.empty() ? "they are " + join(codes, ", ") : typo);
}

Diagnostics check(const controller::Graph& graph, const Settings& settings) {
  Linter linter(graph, settings);
  for (const auto lint : {check_transitions, check_reachability, check_parameters, check_expressions, check_values,
                          check_write_defaults, check_paths})
    lint(linter);
  return std::move(linter.diagnostics);
}

}  // namespace sinew::lint
