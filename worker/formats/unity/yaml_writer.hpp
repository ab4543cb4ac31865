#pragma once

#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>

#include "worker/controller/field.hpp"

// The pieces of Unity's YAML dialect that every asset is written from.
namespace sinew::unity {

using FileId = int64_t;

enum class ClassId : uint16_t {
  animation_clip = 74,
  animator_controller = 91,
  animator = 95,
  script = 114,
  skinned_mesh_renderer = 137,
  blend_tree = 206,
  override_controller = 221,
  avatar_mask = 319,
  state_transition = 1101,
  state = 1102,
  state_machine = 1107,
  transition = 1109,
};

// The id of the object that a file is about.
constexpr FileId main_file_id(ClassId type) { return static_cast<FileId>(type) * 100'000; }

inline constexpr std::string_view k_file_header = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n";

// In the order of controller::Drive and controller::k_node_names.
inline constexpr std::array<std::string_view, 4> k_drive_keys = {"m_SpeedParameter", "m_MirrorParameter",
                                                                 "m_CycleOffsetParameter", "m_TimeParameter"};
inline constexpr std::array<std::string_view, 4> k_node_keys = {"m_AnyStatePosition", "m_EntryPosition",
                                                                "m_ExitPosition", "m_ParentStateMachinePosition"};

template <typename... Arguments>
void put(std::string& out, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  fmt::format_to(std::back_inserter(out), format, std::forward<Arguments>(arguments)...);
}

enum class Context : uint8_t { block, flow };

// Any text as one scalar on one line. Unity decodes UTF-8 only inside double quotes, so anything else is escaped.
std::string scalar(std::string_view text, Context context = Context::block);

inline std::string number(double value) { return controller::stored_number(value); }

constexpr int flag(bool value) { return value ? 1 : 0; }

// From the `---` line to `m_Name`. Some classes put their `serializedVersion` first.
void put_object_head(std::string& out, ClassId type, FileId id, std::string_view name, int leading_version = 0);

// A key of an object, then `[]` or one item for each element.
template <typename Items, typename PutItem>
void put_list(std::string& out, std::string_view key, const Items& items, PutItem put_item) {
  put(out, "  {}:{}\n", key, items.empty() ? " []" : "");
  for (const auto& item : items) put_item(item);
}

}  // namespace sinew::unity
