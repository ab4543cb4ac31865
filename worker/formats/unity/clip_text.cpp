#include "worker/formats/unity/clip_text.hpp"

#include <algorithm>

namespace sinew::unity {

void put_clip_head(std::string& out, FileId id, std::string_view name, bool has_curves) {
  put_object_head(out, ClassId::animation_clip, id, name);
  out += R"(  serializedVersion: 7
  m_Legacy: 0
  m_Compressed: 0
  m_UseHighQualityCurve: 1
  m_RotationCurves: []
  m_CompressedRotationCurves: []
  m_EulerCurves: []
  m_PositionCurves: []
  m_ScaleCurves: []
)";
  out += has_curves ? "  m_FloatCurves:\n" : "  m_FloatCurves: []\n";
}

void put_clip_tail(std::string& out, const ClipSettings& settings) {
  put(out, "  m_PPtrCurves: []\n  m_SampleRate: {}\n", number(settings.sample_rate));
  out += R"(  m_WrapMode: 0
  m_Bounds:
    m_Center: {x: 0, y: 0, z: 0}
    m_Extent: {x: 0, y: 0, z: 0}
  m_ClipBindingConstant:
    genericBindings: []
    pptrCurveMapping: []
  m_AnimationClipSettings:
    serializedVersion: 2
    m_AdditiveReferencePoseClip: {fileID: 0}
    m_AdditiveReferencePoseTime: 0
    m_StartTime: 0
)";
  put(out, "    m_StopTime: {}\n", number(settings.duration));
  out += R"(    m_OrientationOffsetY: 0
    m_Level: 0
    m_CycleOffset: 0
    m_HasAdditiveReferencePose: 0
)";
  put(out, "    m_LoopTime: {}\n", flag(settings.loops));
  out += R"(    m_LoopBlend: 0
    m_LoopBlendOrientation: 0
    m_LoopBlendPositionY: 0
    m_LoopBlendPositionXZ: 0
    m_KeepOriginalOrientation: 0
    m_KeepOriginalPositionY: 1
    m_KeepOriginalPositionXZ: 0
    m_HeightFromFeet: 0
    m_Mirror: 0
  m_EditorCurves: []
  m_EulerEditorCurves: []
  m_HasGenericRootTransform: 0
  m_HasMotionFloatCurves: 0
  m_Events: []
)";
}

void put_curve_tail(std::string& out, std::string_view attribute, std::string_view path, ClassId target) {
  out += "      m_PreInfinity: 2\n      m_PostInfinity: 2\n      m_RotationOrder: 4\n";
  put(out, "    attribute: {}\n    path: {}\n    classID: {}\n", scalar(attribute), scalar(path),
      static_cast<int>(target));
  out += "    script: {fileID: 0}\n    flags: 0\n";
}

ClassId class_of(const controller::Curve& curve) {
  const bool is_object = controller::target_of(curve.property) == controller::CurveTarget::game_object;
  return is_object ? ClassId::game_object : ClassId::skinned_mesh_renderer;
}

void put_curve(std::string& out, const controller::Curve& curve) {
  out += k_curve_head;
  for (const controller::Key& key : curve.keys) {
    put(out, "{}{}{}{}{}0{}0{}", k_before_time, number(key.time), k_before_value, number(key.value), k_before_in_slope,
        k_before_out_slope, k_key_end);
  }
  put_curve_tail(out, curve.property, curve.path, class_of(curve));
}

double duration_of(const controller::Clip& clip) {
  double duration = 0;
  for (const controller::Curve& curve : clip.curves) duration = std::max(duration, curve.keys.back().time);
  return duration;
}

}  // namespace sinew::unity
