#pragma once

#include <cstdint>
#include <string>

// How a clip is to be played. Each setting is applied once: by whoever plays the clip if its format can hold the
// setting, and otherwise to the curves, which clears it.
namespace sinew::rig {

enum class Wrap : uint8_t { once, loop, ping_pong, clamp };

// What a channel of root motion is measured from.
enum class Basis : uint8_t {
  original,  // The file's own origin, floor and forward.
  body,
  feet,  // Only for height.
};

struct RootChannel {
  bool is_baked = false;  // The motion stays in the pose and does not move the object.
  Basis basis = Basis::body;
  double offset = 0;  // Degrees about the vertical, or height; unused for the horizontal position.

  bool operator==(const RootChannel&) const = default;
};

struct RootSettings {
  RootChannel rotation;
  RootChannel y{true, Basis::original};
  RootChannel xz;

  bool operator==(const RootSettings&) const = default;
};

inline constexpr RootSettings k_as_authored{{true, Basis::original}, {true, Basis::original}, {true, Basis::original}};

struct Playback {
  Wrap wrap = Wrap::once;
  double cycle_offset = 0;   // The starting phase, as a share of the clip.
  bool blends_loop = false;  // The gap between the last pose and the first is spread over the clip.
  bool is_mirrored = false;
  bool is_additive = false;     // Only the difference from the rest pose counts.
  bool has_root_joint = false;  // Root motion has been extracted, and is the motion of the first joint.
  RootSettings root;
};

struct Event {
  double time = 0;  // Seconds from the clip's start.
  std::string function;
  std::string text;
  double number = 0;
  int32_t integer = 0;
  bool needs_receiver = true;  // Unity logs an error if no script has the function.

  bool operator==(const Event&) const = default;
};

}  // namespace sinew::rig
