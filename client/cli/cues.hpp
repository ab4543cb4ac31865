#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace sinew::runtime {
class Animator;
}  // namespace sinew::runtime

namespace sinew::cli {

// Something that a flag of `simulate` does at a time.
struct Cue {
  enum class Kind : uint8_t { set, trigger, play, weight };

  Kind kind;
  std::string name;
  double value = 1;
  double time = 0;  // Seconds.
};

// From `NAME=VALUE@TIME`, where the time is optional and only some kinds have a value. Nothing if it is malformed.
std::optional<Cue> parse_cue(Cue::Kind kind, std::string_view text);

// Throws InputError.
void apply(const Cue& cue, runtime::Animator& animator);

}  // namespace sinew::cli
