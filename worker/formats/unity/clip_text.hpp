#pragma once

#include <string>
#include <string_view>

#include "worker/formats/unity/yaml_values.hpp"

// The parts of an AnimationClip, in order: the head, curves (each a head, keys and a tail), and the tail.
//
// The editor's copy of the curves and the binding cache are left empty, because Unity makes both again. Keys are in
// their version 2 layout, which lacks only the weights and is a third shorter.
namespace sinew::unity {

struct ClipSettings {
  double sample_rate = 60;
  double duration = 0;
  rig::Playback playback{.root = k_importer_root};
  std::span<const rig::Event> events;
  bool is_legacy = false;
  bool moves_object = false;  // It has transform curves with an empty path.
  FileId additive_clip = 0;
  double additive_time = 0;
};

// The transform curves follow, and then `m_FloatCurves`.
void put_clip_head(std::string& out, FileId id, std::string_view name, bool is_legacy = false);
inline constexpr std::string_view k_no_transform_curves =
    "  m_RotationCurves: []\n  m_CompressedRotationCurves: []\n  m_EulerCurves: []\n  m_PositionCurves: []\n  "
    "m_ScaleCurves: []\n";
void put_clip_tail(std::string& out, const ClipSettings& settings);

inline constexpr std::string_view k_curve_head =
    "  - serializedVersion: 2\n    curve:\n      serializedVersion: 2\n      m_Curve:\n";
inline constexpr std::string_view k_keys_end =
    "      m_PreInfinity: 2\n      m_PostInfinity: 2\n      m_RotationOrder: 4\n";
void put_curve_tail(std::string& out, std::string_view attribute, std::string_view path, ClassId target);

// A key is these pieces with a number after each but the last.
inline constexpr std::string_view k_before_time = "      - serializedVersion: 2\n        time: ";
inline constexpr std::string_view k_before_value = "\n        value: ";
inline constexpr std::string_view k_before_in_slope = "\n        inSlope: ";
inline constexpr std::string_view k_before_out_slope = "\n        outSlope: ";
inline constexpr std::string_view k_key_end = "\n        tangentMode: 0\n";

}  // namespace sinew::unity
