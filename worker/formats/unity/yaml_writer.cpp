#include "worker/formats/unity/yaml_writer.hpp"

#include <algorithm>

#include "worker/base/text.hpp"

namespace sinew::unity {
namespace {

bool needs_quotes(std::string_view text, Context context) {
  constexpr std::string_view k_indicators = "?:,[]{}#&*!|>'\"%@` ";
  if (text.empty()) return context == Context::flow;
  return k_indicators.find(text.front()) != std::string_view::npos || text == "-" || text.starts_with("- ") ||
         text.back() == ' ' || text.back() == ':' || text.find(": ") != std::string_view::npos ||
         text.find(" #") != std::string_view::npos ||
         (context == Context::flow && text.find_first_of(",[]{}") != std::string_view::npos);
}

std::string double_quoted(std::string_view text) {
  std::string out = "\"";
  for (size_t position = 0; position < text.size();) {
    const auto code = static_cast<uint32_t>(next_character(text, position));
    if (code > 0xFFFF) {
      put(out, "\\U{:08X}", code);
    } else if (code < 0x20 || code > 0x7E) {
      put(out, "\\u{:04X}", code);
    } else {
      if (code == '"' || code == '\\') out += '\\';
      out += static_cast<char>(code);
    }
  }
  return out + '"';
}

std::string_view class_name(ClassId type) {
  switch (type) {
    case ClassId::animation_clip: return "AnimationClip";
    case ClassId::animator_controller: return "AnimatorController";
    case ClassId::blend_tree: return "BlendTree";
    case ClassId::state_transition: return "AnimatorStateTransition";
    case ClassId::transition: return "AnimatorTransition";
    case ClassId::override_controller: return "AnimatorOverrideController";
    case ClassId::avatar_mask: return "AvatarMask";
    case ClassId::state: return "AnimatorState";
    case ClassId::state_machine: return "AnimatorStateMachine";
    default: return {};  // Components are only ever referred to.
  }
}

}  // namespace

std::string scalar(std::string_view text, Context context) {
  if (std::ranges::any_of(text, [](unsigned char c) { return c < 0x20 || c > 0x7E; })) return double_quoted(text);
  if (!needs_quotes(text, context)) return std::string(text);
  std::string out = "'";
  for (const char c : text) out.append(c == '\'' ? 2 : 1, c);
  return out + '\'';
}

void put_object_head(std::string& out, ClassId type, FileId id, std::string_view name, int leading_version) {
  put(out, "--- !u!{} &{}\n{}:\n", static_cast<int>(type), id, class_name(type));
  if (leading_version > 0) put(out, "  serializedVersion: {}\n", leading_version);
  const bool is_hidden = id != main_file_id(type) && type != ClassId::animation_clip && type != ClassId::avatar_mask;
  put(out, "  m_ObjectHideFlags: {}\n", flag(is_hidden));
  out +=
      "  m_CorrespondingSourceObject: {fileID: 0}\n"
      "  m_PrefabInstance: {fileID: 0}\n"
      "  m_PrefabAsset: {fileID: 0}\n";
  put(out, "  m_Name: {}\n", scalar(name));
}

}  // namespace sinew::unity
