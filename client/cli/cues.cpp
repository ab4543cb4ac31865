#include "client/cli/cues.hpp"

#include "worker/base/text.hpp"
#include "worker/jobs/options.hpp"
#include "worker/runtime/animator.hpp"
#include "worker/scenario/names.hpp"

namespace sinew::cli {

std::optional<Cue> parse_cue(Cue::Kind kind, std::string_view text) {
  Cue cue{kind};
  // A name may hold an `@` too.
  if (const size_t at = text.rfind('@'); at != std::string_view::npos && parse_number(text.substr(at + 1))) {
    cue.time = *parse_number(text.substr(at + 1));
    text = text.substr(0, at);
  }
  if (kind == Cue::Kind::set || kind == Cue::Kind::weight) {
    const size_t equals = text.rfind('=');
    if (equals == std::string_view::npos) return std::nullopt;
    const std::string_view value = text.substr(equals + 1);
    const std::optional<bool> flag = jobs::parse_flag(value);
    if (!flag && !parse_number(value)) return std::nullopt;
    cue.value = flag ? (*flag ? 1 : 0) : *parse_number(value);
    text = text.substr(0, equals);
  }
  cue.name = text;
  return cue.time >= 0 ? std::optional(cue) : std::nullopt;
}

void apply(const Cue& cue, runtime::Animator& animator) {
  const runtime::Program& program = animator.program();
  switch (cue.kind) {
    case Cue::Kind::play: return animator.play({scenario::state_named(program, cue.name)});
    case Cue::Kind::trigger: return animator.set(scenario::trigger_named(program, cue.name), 1);
    case Cue::Kind::weight:
      return animator.set_layer_weight(scenario::layer_named(program, cue.name), static_cast<float>(cue.value));
    default: return animator.set(scenario::settable_parameter(program, cue.name, cue.value), cue.value);
  }
}

}  // namespace sinew::cli
