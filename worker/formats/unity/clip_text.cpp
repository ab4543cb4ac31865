#include "worker/formats/unity/clip_text.hpp"

#include <algorithm>

namespace sinew::unity {

void put_clip_head(std::string& out, FileId id, std::string_view name, bool is_legacy) {
  put_object_head(out, ClassId::animation_clip, id, name);
  put(out, "  serializedVersion: 7\n  m_Legacy: {}\n  m_Compressed: 0\n  m_UseHighQualityCurve: 1\n", flag(is_legacy));
}

void put_clip_tail(std::string& out, const ClipSettings& settings) {
  const rig::Playback& playback = settings.playback;
  const auto& [rotation, y, xz] = playback.root;
  put(out, "  m_PPtrCurves: []\n  m_SampleRate: {}\n  m_WrapMode: {}\n", number(settings.sample_rate),
      settings.is_legacy ? wrap_mode_number(playback.wrap) : 0);
  out += R"(  m_Bounds:
    m_Center: {x: 0, y: 0, z: 0}
    m_Extent: {x: 0, y: 0, z: 0}
  m_ClipBindingConstant:
    genericBindings: []
    pptrCurveMapping: []
  m_AnimationClipSettings:
    serializedVersion: 2
)";
  put(out, "    m_AdditiveReferencePoseClip: {{fileID: {}}}\n", settings.additive_clip);
  const std::initializer_list<std::pair<const char*, double>> fields = {
      {"AdditiveReferencePoseTime", settings.additive_time},
      {"StartTime", 0},
      {"StopTime", settings.duration},
      {"OrientationOffsetY", rotation.offset},
      {"Level", y.offset},
      {"CycleOffset", playback.cycle_offset},
      {"HasAdditiveReferencePose", flag(settings.additive_clip != 0)},
      {"LoopTime", flag(playback.wrap == rig::Wrap::loop)},
      {"LoopBlend", flag(playback.blends_loop)},
      {"LoopBlendOrientation", flag(rotation.is_baked)},
      {"LoopBlendPositionY", flag(y.is_baked)},
      {"LoopBlendPositionXZ", flag(xz.is_baked)},
      {"KeepOriginalOrientation", flag(rotation.basis == rig::Basis::original)},
      {"KeepOriginalPositionY", flag(y.basis == rig::Basis::original)},
      {"KeepOriginalPositionXZ", flag(xz.basis == rig::Basis::original)},
      {"HeightFromFeet", flag(y.basis == rig::Basis::feet)},
      {"Mirror", flag(playback.is_mirrored)}};
  for (const auto& [name, value] : fields) put(out, "    m_{}: {}\n", name, number(value));
  put(out,
      "  m_EditorCurves: []\n  m_EulerEditorCurves: []\n  m_HasGenericRootTransform: {}\n  m_HasMotionFloatCurves: 0\n",
      flag(settings.moves_object));
  put_list(out, "m_Events", settings.events, [&](const rig::Event& event) {
    put(out, "  - time: {}\n    functionName: {}\n    data: {}\n    objectReferenceParameter: {{fileID: 0}}\n",
        number(event.time), scalar(event.function), scalar(event.text));
    put(out, "    floatParameter: {}\n    intParameter: {}\n    messageOptions: {}\n", number(event.number),
        event.integer, flag(!event.needs_receiver));
  });
}

void put_curve_tail(std::string& out, std::string_view attribute, std::string_view path, ClassId target) {
  out += k_keys_end;
  put(out, "    attribute: {}\n    path: {}\n    classID: {}\n", scalar(attribute), scalar(path),
      static_cast<int>(target));
  out += "    script: {fileID: 0}\n    flags: 0\n";
}

}  // namespace sinew::unity
