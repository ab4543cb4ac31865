// Clips: new ones, copies from a store, and those converted from models.
#include <fmt/core.h>

#include "worker/base/path.hpp"
#include "worker/dsl/calls.hpp"

namespace sinew::dsl {
namespace {

controller::Clip& clip(const Call& c) { return graph(c).clips[index_of(c[0])]; }

Value stored_clip(const Call& c) {
  std::string source = to_project_path(c[1], session(c).stores[index_of(c[0])]);
  if (extension_of(source) != ".anim") source += ".anim";
  const auto [entry, is_new] = session(c).clip_by_source.try_emplace(source);
  if (is_new) {
    const std::string name(stem_of(source));
    entry->second =
        append(graph(c).clips, {{session(c).clip_names.find(graph(c).clips, name) ? source : name, origin(c)}, source});
  }
  return handle("Clip", entry->second);
}

// The options are those of a conversion, which checks them.
Value model_clip(const Call& c) {
  controller::Clip own{{"", origin(c)}};
  own.model = to_project_path(c[1]);
  own.options = c.size() == 3 ? to_field(c, c[2]) : controller::Field{controller::Field::Kind::map};
  own.name = own.options.has("name")
                 ? own.options["name"].text
                 : (own.options.has("clip") ? own.options["clip"].text : std::string(stem_of(own.model)));
  std::erase_if(own.options.children, [](const controller::Field& option) { return option.key == "name"; });
  const std::optional<Index> known = session(c).clip_names.find(graph(c).clips, own.name);
  const bool is_same =
      known && graph(c).clips[*known].model == own.model && graph(c).clips[*known].options == own.options;
  return handle("ModelClip", is_same ? *known : append(graph(c).clips, std::move(own)));
}

void add_event(const Call& c) {
  const Settings settings(c, {"string", "float", "int", "object", "needs_receiver"});
  origin(c);
  controller::Event event{to_time(c, c[1], "an event's time"), to_text(c[2])};
  if (const Value* text = settings.find("string")) event.text = to_text(*text);
  if (const Value* number = settings.find("float")) event.number = to_number(c, *number);
  if (const Value* integer = settings.find("int")) event.integer = to_integer(c, *integer);
  if (const Value* object = settings.find("object")) event.object = to_link(*object);
  if (const Value* flag = settings.find("needs_receiver")) event.needs_receiver = to_flag(*flag);
  clip(c).events.push_back(std::move(event));
}

void change_settings(const Call& c) {
  std::vector<std::string_view> names;
  for (const controller::ClipSetting& setting : controller::clip_settings()) names.push_back(setting.name);
  const Settings settings(c, names);
  for (const controller::ClipSetting& setting : controller::clip_settings()) {
    if (const Value* value = settings.find(setting.name))
      clip(c).settings[setting.key] = setting.is_flag ? static_cast<int>(to_flag(*value)) : to_number(c, *value);
  }
}

}  // namespace

void add_clip_calls(Library& library) {
  library.add("clip", "Aac, string",
              [](const Call& c) { return handle("Clip", append(graph(c).clips, {new_part(c)})); });
  library.add("clip", "AnimationStore, string", stored_clip);
  library.add("AnimationStore", "Aac, string", [](const Call& c) {
    script::Meter::current().take_memory(sizeof(std::string));
    return handle("AnimationStore", append(session(c).stores, to_project_path(c[1])));
  });
  library.add("model_clip", "Aac, string, map?", model_clip);

  add_setter(library, "looping", "Clip, bool", [](const Call& c) { clip(c).looping = c[1].boolean(); });
  add_setter(library, "event", "Clip, number, string, map?", add_event);
  add_setter(library, "settings", "Clip, map", change_settings);
  add_setter(library, "own_file", "Clip", [](const Call& c) { clip(c).has_own_file = true; });
  add_setter(library, "additive_reference", "Clip, Clip|ModelClip|Asset, number?", [](const Call& c) {
    clip(c).additive_reference = to_link(c[1]);
    clip(c).settings["m_HasAdditiveReferencePose"] = 1;
    if (c.size() == 3) clip(c).settings["m_AdditiveReferencePoseTime"] = to_time(c, c[2], "a reference's time");
  });
  add_setter(library, "lasting", "Clip, number", [](const Call& c) {
    const double seconds = to_time(c, c[1], "a clip's length");
    clip(c).curves.push_back({.path = controller::k_no_object,
                              .property = "m_IsActive",
                              .class_id = controller::k_game_object,
                              .keys = {{0}, {seconds}},
                              .origin = origin(c)});
  });
}

}  // namespace sinew::dsl
