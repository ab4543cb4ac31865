#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "worker/rig/geometry.hpp"
#include "worker/rig/mesh.hpp"
#include "worker/rig/playback.hpp"
#include "worker/rig/springs.hpp"

// What every reader produces. Readers guarantee, and the rest relies on it:
// - space is right-handed;
// - a parent comes before its children, and no joint is deeper than k_deepest_joint;
// - every number is finite, names are valid UTF-8, and key times ascend strictly.
namespace sinew::rig {

inline constexpr int k_no_joint = -1;

struct Joint {
  std::string name;  // Not necessarily unique.
  int parent = k_no_joint;
  Transform rest;                     // Relative to the parent.
  std::optional<Quat> bind_rotation;  // In the skinned mesh's space.
  std::optional<Vec3> tip;            // Where a chain ends, in the joint's own space: BVH's End Site.
  bool has_mesh = false;
  std::vector<std::string> blend_shapes;  // Of its mesh.
  std::string comment;
};

using Skeleton = std::vector<Joint>;

enum class Interpolation : uint8_t { step, linear, cubic };

// One array a component, so that vector code can load successive keys: x, y, z and w for a rotation, the first three
// for a vector, and the first for a weight.
using Planes = std::array<std::vector<float>, 4>;

// The keys of one property. They replace the joint's rest value, and hold before the first and after the last.
struct Channel {
  std::shared_ptr<const std::vector<double>> times;  // Seconds from the clip's start. Null if there are no keys.
  Interpolation interpolation = Interpolation::linear;
  Planes values;
  Planes in_tangents;  // Per second; only for cubic interpolation.
  Planes out_tangents;

  bool has_keys() const { return times != nullptr; }
  bool varies() const { return values[0].size() > 1; }
  size_t width() const { return values[1].empty() ? 1 : (values[3].empty() ? 3 : 4); }
};

struct Track {
  int joint = k_no_joint;
  Channel translation;
  Channel rotation;
  Channel scale;
};

struct ShapeTrack {
  int joint = k_no_joint;
  size_t shape = 0;  // Among the joint's blend shapes.
  Channel weight;    // 1 is the whole shape.
};

// How the tool that made a clip numbers its frames.
struct Timeline {
  double rate;
  double first_frame;                // At the clip's start.
  std::optional<double> last_frame;  // Where the clip is meant to end, if that is before its last step.
};

struct Clip {
  std::string name;     // Unique within the model.
  double duration = 0;  // Seconds.
  // The clip is sampled at this many even steps, the first at 0 and the last at `duration`.
  size_t frame_count = 1;
  // The rate of those steps as the file means it: 30, where it stores a frame time of 0.03333.
  double frame_rate = 30;
  std::vector<Track> tracks;  // At most one a joint.
  std::vector<ShapeTrack> shapes;
  std::optional<Timeline> timeline;  // Otherwise the steps are the frames, counted from 0.
  std::vector<Event> events;
  Playback playback;

  double time_of(size_t frame) const {
    return frame_count > 1 ? duration * static_cast<double>(frame) / static_cast<double>(frame_count - 1) : 0;
  }
  Timeline numbering() const { return timeline.value_or(Timeline{frame_rate, 0}); }
};

struct Model {
  Skeleton skeleton;
  std::vector<Clip> clips;
  bool declares_y_up = false;                 // And metres. Otherwise the format leaves axes and unit to the author.
  double file_unit = 1;                       // In metres, where the reader has converted from it.
  std::map<std::string, int> declared_bones;  // Unity's name of a human bone, and its joint.
  std::string comment;
  Appearance appearance;  // Empty unless the reader was asked for it, as are the springs.
  std::vector<Spring> springs;
};

// What a reader is asked for beyond the skeleton and its clips.
struct ReadRequest {
  bool appearance = false;
  double least_frame_rate = 0;                // For a reader that has to sample its file's curves.
  std::optional<double> unstated_frame_rate;  // For a file that counts frames but does not say how fast.
  bool springs = false;
};

// Calls `visit` with each of a clip's channels that has values.
template <typename AnyClip, typename Visit>
void for_each_channel(AnyClip& clip, Visit visit) {
  for (auto& track : clip.tracks) {
    for (auto* channel : {&track.translation, &track.rotation, &track.scale}) {
      if (!channel->values[0].empty()) visit(*channel);
    }
  }
  for (auto& track : clip.shapes) visit(track.weight);
}

}  // namespace sinew::rig
