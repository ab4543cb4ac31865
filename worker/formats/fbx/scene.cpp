#include "worker/formats/fbx/scene.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "worker/base/text.hpp"

namespace sinew::fbx {
namespace {

constexpr int k_oldest_version = 6000;

double usable(double value, const Record& record) {
  if (std::abs(value) > k_largest_number) record.fail(fmt::format("holds a number beyond {}", k_largest_number));
  return value;
}

double rate_of(int64_t time_mode, double custom) {
  constexpr double k_ntsc = 1000.0 / 1001;
  const std::array<double, 19> rates = {0,      120,         100,         60,          50,          48,   30,
                                        30,     30 * k_ntsc, 30 * k_ntsc, 25,          24,          1000, 24 * k_ntsc,
                                        custom, 96,          72,          60 * k_ntsc, 120 * k_ntsc};
  return time_mode >= 0 && time_mode < std::ssize(rates) ? rates[time_mode] : 0;
}

Frame read_frame(const Record& settings) {
  const Properties properties(settings);
  const auto axis = [&](const std::string& name, int64_t fallback) {
    const int64_t index = properties.integer(name, fallback);
    rig::Vec3 direction(0);
    if (index >= 0 && index < 3) direction[static_cast<int>(index)] = properties.integer(name + "Sign", 1) < 0 ? -1 : 1;
    return direction;
  };
  Frame frame{properties.number("UnitScaleFactor", 1) / 100};
  if (!(frame.unit > 0)) settings.fail("has a `UnitScaleFactor` that is not positive");
  std::array axes = {axis("CoordAxis", 0), axis("UpAxis", 1), axis("FrontAxis", 2)};
  const double handedness = glm::dot(glm::cross(axes[0], axes[1]), axes[2]);
  if (handedness == 0) return frame;  // Exporters write -1 for axes that they do not know.
  frame.is_mirrored = handedness < 0;
  for (rig::Vec3& direction : axes) direction.x *= handedness;
  frame.turn = rig::inverse(rig::from_axes(axes[0], axes[1], axes[2]));
  return frame;
}

}  // namespace

Properties::Properties(const Record& owner, const Record& defaults) {
  for (const Record& holder : {defaults, owner}) {
    const Record list = holder["Properties70"] ? holder["Properties70"] : holder["Properties60"];
    for (Record entry = list.first_child(); entry; entry = entry.next_sibling()) {
      if (Values values = entry.values(); values.is_text_next()) m_entries.emplace_back(values.text(), entry);
    }
  }
}

// The last of a name wins. Its type and flags come before its numbers.
std::optional<Values> Properties::find(std::string_view name) const {
  const auto entry =
      std::find_if(m_entries.rbegin(), m_entries.rend(), [&](const auto& pair) { return pair.first == name; });
  if (entry == m_entries.rend()) return std::nullopt;
  Values values = entry->second.values();
  while (values.is_text_next()) values.text();
  return values.empty() ? std::nullopt : std::optional(values);
}

double Properties::number(std::string_view name, double fallback) const {
  std::optional<Values> values = find(name);
  return values ? usable(values->number(), m_entries.back().second) : fallback;
}

int64_t Properties::integer(std::string_view name, int64_t fallback) const {
  std::optional<Values> values = find(name);
  return values ? values->integer() : fallback;
}

rig::Vec3 Properties::vector(std::string_view name, const rig::Vec3& fallback) const {
  std::optional<Values> values = find(name);
  rig::Vec3 vector = fallback;
  for (int axis = 0; axis < 3 && values && !values->empty(); ++axis)
    vector[axis] = usable(values->number(), m_entries.back().second);
  return vector;
}

std::string decode_text(std::string_view stored, bool is_binary) {
  constexpr std::string_view k_quote = "&quot;";
  std::string text = valid_utf8(stored);
  for (size_t at = 0; !is_binary && (at = text.find(k_quote, at)) != std::string::npos;)
    text.replace(at, k_quote.size(), "\"");
  return text;
}

// "Class::Name" in text, and "Name\0\1Class" in binary.
std::string Object::name() const {
  const size_t mark = stored_name.find(record.is_binary() ? std::string_view("\0\1", 2) : "::");
  if (mark == std::string_view::npos) return decode_text(stored_name, record.is_binary());
  return decode_text(record.is_binary() ? stored_name.substr(0, mark) : stored_name.substr(mark + 2),
                     record.is_binary());
}

std::vector<const Object*> Object::children_of_kind(std::string_view wanted_kind, std::string_view wanted_type) const {
  std::vector<const Object*> found;
  for (const Connection& child : children) {
    if (child.other->kind != wanted_kind || (!wanted_type.empty() && child.other->type != wanted_type)) continue;
    // ZBrush connects a deformer twice. A material may well fill two slots.
    if (found.empty() || found.back() != child.other || wanted_kind == "Material") found.push_back(child.other);
  }
  return found;
}

const Object* Object::child_of_kind(std::string_view wanted_kind, std::string_view wanted_type) const {
  const std::vector<const Object*> found = children_of_kind(wanted_kind, wanted_type);
  return found.empty() ? nullptr : found.front();
}

Scene::Scene(const Tree& tree) : m_root(tree, tree.nodes.front()) {
  const Record version = m_root["FBXHeaderExtension"]["FBXVersion"];
  if (version.number_or(k_oldest_version) < k_oldest_version) {
    throw InputError("fbx-invalid", version.location(), fmt::format("FBX version {} is too old", version.number_or(0)),
                     "export the model again as FBX 2006 or later");
  }
  for (const char* section : {"Objects", "Connections"}) {
    if (m_root[section]) continue;
    throw InputError("fbx-truncated", tree.locate(tree.bytes.substr(tree.bytes.size())),
                     fmt::format("the file ends without its `{}`", section), "it is cut off, or is no FBX file");
  }
  for_each_child(m_root["Definitions"], "ObjectType",
                 [&](const Record& kind) { m_defaults[kind.text_or_empty()] = kind["PropertyTemplate"]; });
  read_objects();
  read_connections();
  read_settings();
}

void Scene::read_objects() {
  for (Record record = m_root["Objects"].first_child(); record; record = record.next_sibling()) {
    Values values = record.values();
    if (values.empty()) continue;
    const bool has_id = !values.is_text_next();
    if (has_id && !m_by_id.emplace(values.integer(), m_objects.size()).second) continue;
    Object object{record, record.name()};
    if (values.is_text_next()) object.stored_name = values.text();
    if (values.is_text_next()) object.type = values.text();
    // Old files carry the editor's own cameras as nodes.
    if (object.type == "CameraSwitcher" ||
        (!has_id && object.type == "Camera" && object.name().starts_with("Producer "))) {
      object.kind = {};
    }
    if (!has_id) m_by_name.emplace(object.stored_name, m_objects.size());
    m_objects.push_back(std::move(object));
  }
}

const Object* Scene::find(Values& values) const {
  const auto look_up = [&](const auto& map, const auto& key) {
    const auto entry = map.find(key);
    return entry == map.end() ? nullptr : &m_objects[entry->second];
  };
  return values.is_text_next() ? look_up(m_by_name, values.text()) : look_up(m_by_id, values.integer());
}

void Scene::read_connections() {
  for (Record record = m_root["Connections"].first_child(); record; record = record.next_sibling()) {
    Values values = record.values();
    const std::string_view ends = values.text();
    if (ends != "OO" && ends != "OP") continue;
    const Object* child = find(values);
    const Object* parent = find(values);
    if (child == nullptr || parent == nullptr) continue;
    const std::string_view property = ends == "OP" && !values.empty() ? values.text() : std::string_view();
    m_objects[parent - m_objects.data()].children.push_back({child, property});
    m_objects[child - m_objects.data()].parents.push_back({parent, property});
  }
}

void Scene::read_settings() {
  const Record settings = m_root["GlobalSettings"] ? m_root["GlobalSettings"] : m_root["Objects"]["GlobalSettings"];
  m_frame = read_frame(settings);
  const Properties properties(settings);
  const double stated = rate_of(properties.integer("TimeMode", 0), properties.number("CustomFrameRate", 0));
  const double old = parse_number(m_root["Version5"]["Settings"]["FrameRate"].text_or_empty()).value_or(0);
  for (const double rate : {old, stated}) {
    if (rate >= 0.01 && rate <= 10'000) m_frame_rate = rate;
  }
  // FBX 2019.5 brought a coarser tick, and marks the files that keep the old one with 127.
  const Record header = m_root["FBXHeaderExtension"];
  if (header["FBXHeaderVersion"].number_or(0) >= 1004 && header["OtherFlags"]["TCDefinition"].number_or(127) != 127) {
    m_ticks_a_second = 141'120'000;
  }
}

Properties Scene::properties(const Object& object) const {
  const auto defaults = m_defaults.find(object.kind);
  return Properties(object.record, defaults == m_defaults.end() ? Record() : defaults->second);
}

}  // namespace sinew::fbx
