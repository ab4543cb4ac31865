#include "tests/support/fbx_files.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <glm/gtc/quaternion.hpp>

#include "worker/base/byte_reader.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/fbx/tree.hpp"
#include "worker/rig/pose.hpp"

namespace sinew::test {
namespace {

constexpr double k_ticks_a_frame = 46'186'158'000.0 / 30;

std::string property_list(std::string_view properties) {
  std::string out = "Properties70:  {\n";
  while (!properties.empty()) {
    const std::string_view name = trim(take_until(properties, ":"));
    out += fmt::format("P: \"{}\", \"Type\", \"\", \"A\",{}\n", name, take_until(properties, ";"));
  }
  return out + "}\n";
}

template <typename Number>
void put_array(std::string& out, char type, std::string_view list) {
  std::string raw;
  while (!trim(list).empty()) append_bytes(raw, static_cast<Number>(std::stod(std::string(take_until(list, ",")))));
  uLongf size = compressBound(raw.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(raw.data()), raw.size());
  out += type;
  for (const size_t number : {raw.size() / sizeof(Number), size_t{1}, size_t{size}})
    append_bytes(out, static_cast<uint32_t>(number));
  out.append(packed, 0, size);
}

void put_value(std::string& out, std::string_view word) {
  if (word.starts_with('"')) {
    std::string text(word.substr(1, word.size() - 2));
    if (const size_t mark = text.find("::"); mark != std::string::npos)
      text = text.substr(mark + 2) + std::string("\0\1", 2) + text.substr(0, mark);
    append_bytes(out += 'S', static_cast<uint32_t>(text.size()));
    out += text;
  } else if (std::isalpha(word[0]) != 0) {
    out.append("C").append(word);
  } else if (word.find_first_of(".e") == std::string_view::npos) {
    append_bytes(out += 'L', static_cast<int64_t>(std::stoll(std::string(word))));
  } else {
    append_bytes(out += 'D', std::stod(std::string(word)));
  }
}

template <typename Size>
void put_records(std::string& out, const fbx::Tree& tree, uint32_t index) {
  for (; index != 0; index = tree.nodes[index].next_sibling) {
    const auto& [name, listed, first_child, next] = tree.nodes[index];
    const bool is_array = trim(listed).starts_with('*');
    std::string values;
    Size count = is_array ? 1 : 0;
    if (!is_array) {
      for (std::string_view rest = listed; !trim(rest).empty(); ++count) put_value(values, trim(take_until(rest, ",")));
    } else if (name == "KeyTime") {
      put_array<int64_t>(values, 'l', tree.nodes[first_child].values);
    } else if (name.ends_with("Float")) {
      put_array<float>(values, 'f', tree.nodes[first_child].values);
    } else if (name.starts_with("KeyAttr") || name.find("Index") != std::string_view::npos) {
      put_array<int32_t>(values, 'i', tree.nodes[first_child].values);
    } else {
      put_array<double>(values, 'd', tree.nodes[first_child].values);
    }
    const size_t start = out.size();
    for (const Size number : {Size{0}, count, static_cast<Size>(values.size())}) append_bytes(out, number);
    out.append(1, static_cast<char>(name.size())).append(name).append(values);
    if (!is_array && first_child != 0) put_records<Size>(out, tree, first_child);
    const auto end = static_cast<Size>(out.size());
    std::memcpy(&out[start], &end, sizeof(end));
  }
  out.append(3 * sizeof(Size) + 1, '\0');
}

}  // namespace

int FbxFile::add(const std::string& kind, const std::string& name, const std::string& type, int parent,
                 const std::string& properties, const std::string& body) {
  m_objects += fmt::format("{0}: {1}, \"{0}::{2}\", \"{3}\" {{\n{4}{5}}}\n", kind, ++m_last_id, name, type,
                           property_list(properties), body);
  connect(m_last_id, parent);
  return m_last_id;
}

void FbxFile::connect(int child, int parent, const std::string& property) {
  m_connections += property.empty() ? fmt::format("C: \"OO\",{},{}\n", child, parent)
                                    : fmt::format("C: \"OP\",{},{}, \"{}\"\n", child, parent, property);
}

int FbxFile::add_take(const std::string& name, double first_frame, double last_frame) {
  last_take = add("AnimationStack", name, "", 0,
                  fmt::format("LocalStart: {:.0f}; LocalStop: {:.0f}", first_frame * k_ticks_a_frame,
                              last_frame * k_ticks_a_frame));
  return add("AnimationLayer", "Base", "", last_take);
}

void FbxFile::animate(int layer, int owner, const std::string& property, const std::vector<std::string>& curves) {
  const int node = add("AnimationCurveNode", "", "", layer);
  connect(node, owner, property);
  for (size_t i = 0; i < curves.size(); ++i) {
    if (!curves[i].empty())
      connect(add("AnimationCurve", "", "", 0, "", curves[i]), node,
              curves.size() == 1 ? "d|" + property : fmt::format("d|{}", "XYZ"[i]));
  }
}

std::string FbxFile::text() const {
  return fmt::format(
      "; FBX 7.4.0 project file\nFBXHeaderExtension:  {{\nFBXVersion: 7400\n}}\nGlobalSettings:  {{\n{}}}\nObjects:  "
      "{{\n{}}}\nConnections:  {{\n{}}}\n",
      property_list("TimeMode: 6;" + settings), m_objects, m_connections);
}

std::string fbx_array(const std::string& name, const std::vector<double>& numbers) {
  return fmt::format("{}: *{} {{\na: {}\n}}\n", name, numbers.size(), fmt::join(numbers, ","));
}

std::string fbx_keys(const std::vector<double>& frames, const std::vector<double>& values, int flags,
                     const std::vector<double>& data) {
  std::vector<double> ticks;
  for (const double frame : frames) ticks.push_back(std::round(frame * k_ticks_a_frame));
  return fbx_array("KeyTime", ticks) + fbx_array("KeyValueFloat", values) +
         fbx_array("KeyAttrFlags", {static_cast<double>(flags)}) + fbx_array("KeyAttrDataFloat", data) +
         fbx_array("KeyAttrRefCount", {static_cast<double>(frames.size())});
}

std::string to_binary_fbx(const std::string& text, uint32_t version) {
  std::string out("Kaydara FBX Binary  \0\x1A\0", 23);
  append_bytes(out, version);
  const fbx::Tree tree = fbx::parse_tree(text, "text");
  (version >= 7500 ? put_records<uint64_t> : put_records<uint32_t>)(out, tree, tree.nodes[0].first_child);
  return out;
}

std::string to_fbx(const rig::Model& model) {
  FbxFile file;
  file.settings = "UnitScaleFactor: 1";
  std::vector<int> ids;
  for (const rig::Joint& joint : model.skeleton) {
    const rig::Vec3 t = joint.rest.translation * 100.0;
    const rig::Vec3 r = glm::degrees(glm::eulerAngles(joint.rest.rotation));
    ids.push_back(
        file.add_node(joint.name, joint.parent < 0 ? 0 : ids[joint.parent],
                      fmt::format("Lcl Translation: {},{},{}; Lcl Rotation: {},{},{}", t.x, t.y, t.z, r.x, r.y, r.z)));
  }
  for (const rig::Clip& clip : model.clips) {
    const int layer = file.add_take(clip.name, 0, static_cast<double>(clip.frame_count - 1));
    std::vector<double> frames;
    std::vector<std::array<std::vector<double>, 6>> values(ids.size());
    for (size_t frame = 0; frame < clip.frame_count; ++frame) {
      frames.push_back(static_cast<double>(frame));
      const rig::LocalPose pose = rig::pose_at(model.skeleton, clip, clip.time_of(frame));
      for (size_t i = 0; i < 3 * ids.size(); ++i) {
        values[i / 3][i % 3].push_back(100 * pose[i / 3].translation[static_cast<int>(i % 3)]);
        values[i / 3][3 + i % 3].push_back(
            glm::degrees(glm::eulerAngles(pose[i / 3].rotation))[static_cast<int>(i % 3)]);
      }
    }
    for (size_t joint = 0; joint < ids.size(); ++joint) {
      const auto keys = [&](size_t i) { return fbx_keys(frames, values[joint][i]); };
      file.animate(layer, ids[joint], "Lcl Translation", {keys(0), keys(1), keys(2)});
      file.animate(layer, ids[joint], "Lcl Rotation", {keys(3), keys(4), keys(5)});
    }
  }
  return file.text();
}

}  // namespace sinew::test
