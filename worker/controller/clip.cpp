#include "worker/controller/clip.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace sinew::controller {
namespace {

float stored_time(const Key& key) { return static_cast<float>(key.time); }

double chord(const Key& from, const Key& to) {
  return to.time > from.time ? (to.value - from.value) / (to.time - from.time) : 0;
}

// A key on the curve between two others, which leaves its shape as it is.
Key key_between(const Key& from, const Key& to, double time) {
  if (std::isinf(from.out_slope) || std::isinf(to.in_slope)) return {time, from.value, INFINITY, INFINITY};
  const double span = to.time - from.time;
  const double u = time - from.time;
  const double square = (3 * chord(from, to) - 2 * from.out_slope - to.in_slope) / span;
  const double cube = (from.out_slope + to.in_slope - 2 * chord(from, to)) / (span * span);
  const double slope = from.out_slope + u * (2 * square + 3 * cube * u);
  return {time, from.value + u * (from.out_slope + u * (square + u * cube)), slope, slope};
}

void add_keys(Curve& curve, const std::set<float>& times) {
  if (curve.keys.size() == times.size()) return;
  std::vector<Key> own = std::exchange(curve.keys, {});
  own.front().in_slope = own.back().out_slope = 0;
  auto next = own.begin();
  for (const float time : times) {
    if (next != own.end() && stored_time(*next) == time) {
      curve.keys.push_back(*next++);
    } else if (next == own.begin() || next == own.end()) {
      curve.keys.push_back({time, (next == own.begin() ? own.front() : own.back()).value});
    } else {
      curve.keys.push_back(key_between(next[-1], *next, time));
    }
  }
}

}  // namespace

std::span<const Component> components() {
  static constexpr auto k_components = std::to_array<Component>({{"GameObject", k_game_object},
                                                                 {"Transform", k_transform},
                                                                 {"Camera", 20},
                                                                 {"MeshRenderer", 23},
                                                                 {"MeshFilter", 33},
                                                                 {"Rigidbody", 54},
                                                                 {"MeshCollider", 64},
                                                                 {"BoxCollider", 65},
                                                                 {"AudioSource", 82},
                                                                 {"Animator", k_animator},
                                                                 {"TrailRenderer", 96},
                                                                 {"Light", 108},
                                                                 {"Projector", 119},
                                                                 {"LineRenderer", 120},
                                                                 {"SphereCollider", 135},
                                                                 {"CapsuleCollider", 136},
                                                                 {"SkinnedMeshRenderer", k_skinned_mesh_renderer},
                                                                 {"Cloth", 183},
                                                                 {"ParticleSystem", 198},
                                                                 {"ParticleSystemRenderer", 199},
                                                                 {"SpriteRenderer", 212},
                                                                 {"Canvas", 223},
                                                                 {"RectTransform", 224},
                                                                 {"CanvasGroup", 225},
                                                                 {"AimConstraint", 895512359},
                                                                 {"LookAtConstraint", 1183024399},
                                                                 {"ParentConstraint", 1773428102},
                                                                 {"PositionConstraint", 1818360608},
                                                                 {"RotationConstraint", 1818360609},
                                                                 {"ScaleConstraint", 1818360610}});
  return k_components;
}

std::span<const ClipSetting> clip_settings() {
  static constexpr auto k_settings = std::to_array<ClipSetting>({
      {"sample_rate", "m_SampleRate", false, 60, false},
      {"legacy", "m_Legacy", true, 0, false},
      {"legacy_wrap", "m_WrapMode", false, 0, false},
      {"high_quality", "m_UseHighQualityCurve", true, 1, false},
      {"moves_object", "m_HasGenericRootTransform", true, 0, false},
      {"has_motion_curves", "m_HasMotionFloatCurves", true, 0, false},
      {"start_time", "m_StartTime", false},
      {"stop_time", "m_StopTime", false},
      {"cycle_offset", "m_CycleOffset", false},
      {"loop_pose", "m_LoopBlend", true},
      {"mirror", "m_Mirror", true},
      {"additive", "m_HasAdditiveReferencePose", true},
      {"additive_time", "m_AdditiveReferencePoseTime", false},
      {"root_rotation_offset", "m_OrientationOffsetY", false},
      {"root_y_offset", "m_Level", false},
      {"bake_rotation", "m_LoopBlendOrientation", true},
      {"bake_y", "m_LoopBlendPositionY", true},
      {"bake_xz", "m_LoopBlendPositionXZ", true},
      {"original_rotation", "m_KeepOriginalOrientation", true},
      {"original_y", "m_KeepOriginalPositionY", true, 1},
      {"original_xz", "m_KeepOriginalPositionXZ", true},
      {"y_from_feet", "m_HeightFromFeet", true},
  });
  return k_settings;
}

int class_of_property(std::string_view property) {
  if (property == "m_IsActive") return k_game_object;
  if (property.starts_with(k_blend_shape) && property != k_blend_shape) return k_skinned_mesh_renderer;
  return vector_property_of({.property = std::string(property), .class_id = k_transform}) != nullptr ? k_transform : 0;
}

Clip placeholder_clip() {
  Clip clip{{"(empty)"}};
  clip.curves.push_back(
      {.path = k_no_object, .property = "m_IsActive", .class_id = k_game_object, .keys = {{0, 0}, {1.0 / 3600, 0}}});
  return clip;
}

const VectorProperty* vector_property_of(const Curve& curve) {
  const std::string& name = curve.property;
  if (curve.class_id != k_transform || curve.holds_objects) return nullptr;
  const auto* found = std::ranges::find_if(k_vector_properties, [&](const VectorProperty& property) {
    return name.size() == property.name.size() + 2 && name.starts_with(property.name) &&
           name[property.name.size()] == '.' && std::string_view("xyzw").find(name.back()) < property.width;
  });
  return found == k_vector_properties.end() ? nullptr : found;
}

std::vector<VectorCurve> vector_curves(const Clip& clip) {
  std::vector<VectorCurve> vectors;
  std::map<std::pair<std::string_view, const VectorProperty*>, size_t> places;
  for (Index i = 0; i < clip.curves.size(); ++i) {
    const Curve& curve = clip.curves[i];
    const VectorProperty* property = vector_property_of(curve);
    if (property == nullptr) continue;
    const auto [place, is_new] = places.try_emplace({curve.path, property}, vectors.size());
    if (is_new) vectors.push_back({.property = property, .first = i});
    vectors[place->second].components[std::string_view("xyzw").find(curve.property.back())] = i;
  }
  return vectors;
}

void settle_keys(Curve& curve) {
  constexpr int k_linear_mode = 69;
  constexpr int k_constant_after_mode = 97;
  std::vector<Key>& keys = curve.keys;
  std::ranges::stable_sort(keys, {}, &Key::time);
  for (size_t i = 0; i < keys.size(); ++i) {
    Key& key = keys[i];
    if (key.ease == Ease::constant) {
      key.out_slope = INFINITY;
      key.tangent_mode = k_constant_after_mode;
    } else if (key.ease == Ease::linear) {
      if (i > 0) key.in_slope = chord(keys[i - 1], key);
      if (i + 1 < keys.size()) key.out_slope = chord(key, keys[i + 1]);
      key.tangent_mode = k_linear_mode;
    }
  }
}

void align_keys(Clip& clip) {
  for (Curve& curve : clip.curves) {
    std::ranges::reverse(curve.keys);
    curve.keys.erase(std::ranges::unique(curve.keys, {}, stored_time).begin(), curve.keys.end());
    std::ranges::reverse(curve.keys);
  }
  for (const VectorCurve& vector : vector_curves(clip)) {
    const auto parts = std::span(vector.components).first(vector.property->width);
    std::set<float> times;
    for (const Index part : parts) {
      for (const Key& key : clip.curves[part].keys) times.insert(stored_time(key));
    }
    for (const Index part : parts) add_keys(clip.curves[part], times);
  }
}

double last_time(const Clip& clip) {
  double last = 0;
  for (const Curve& curve : clip.curves) {
    if (!curve.keys.empty()) last = std::max(last, curve.keys.back().time);
  }
  for (const Event& event : clip.events) last = std::max(last, event.time);
  return last;
}

double natural_length(const Clip& clip) {
  if (clip.curves.empty() && clip.events.empty()) return 1;
  const auto rate = clip.settings.find("m_SampleRate");
  const double frame = rate != clip.settings.end() && rate->second > 0 ? 1 / rate->second : k_one_frame;
  double length = last_time(clip);
  for (const Curve& curve : clip.curves) {
    if (curve.holds_objects && !curve.keys.empty()) length = std::max(length, curve.keys.back().time + frame);
  }
  return length;
}

}  // namespace sinew::controller
