#pragma once

#include "worker/formats/fbx/curve.hpp"
#include "worker/formats/fbx/scene.hpp"

namespace sinew::fbx {

struct Samples {
  std::vector<float> values;  // One a frame, or just one if they are all the same. None if the curve has no keys.
  bool is_stepped = false;
};

// Reads curves, each an `AnimationCurve` or an old take's `Channel`. Throws InputError.
//
// Most are baked, with a key on every frame and the same times as the curve before. Then only their values are decoded.
class CurveReader {
 public:
  CurveReader(const Scene& scene, rig::ValueBudget& budget)
      : m_ticks_a_second(scene.ticks_a_second()), m_budget(budget) {}

  // In seconds; empty if it has no keys. Valid until the next call.
  const std::vector<double>& key_times(const Record& record);

  // The times that `sample` is to use.
  void set_frames(std::vector<double> times);
  Samples sample(const Record& record);

 private:
  void read_times(const Record& record);
  void read_shapes(const Record& record);
  void read_old_keys(const Record& record);
  void align(const Record& record);

  double m_ticks_a_second;
  rig::ValueBudget& m_budget;
  std::vector<double> m_frames;
  Curve m_curve;
  std::optional<std::string_view> m_encoded_times;  // What m_curve's times came from.
  std::optional<size_t> m_first_key;                // Where the keys lie on the frames: the key on the first frame.
};

}  // namespace sinew::fbx
