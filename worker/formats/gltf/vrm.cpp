#include "worker/formats/gltf/vrm.hpp"

namespace sinew::gltf {
namespace {

// VRM 1.0 names the thumb's bones as anatomy does, and Unity one step further out.
std::string as_in_unity(std::string_view name) {
  for (const auto& [own, unity] : {std::pair<std::string_view, std::string_view>("ThumbMetacarpal", "ThumbProximal"),
                                   {"ThumbProximal", "ThumbIntermediate"}}) {
    if (name.ends_with(own)) return std::string(name.substr(0, name.size() - own.size())).append(unity);
  }
  return std::string(name);
}

}  // namespace

std::map<std::string, int> read_vrm_bones(const Document& document, const std::vector<int>& joint_of_node) {
  std::map<std::string, int> bones;
  const auto add = [&](std::string name, const Json& entry) {
    if (entry.number_or("node", -1) >= 0)
      bones[std::move(name)] = joint_of_node[entry["node"].index(joint_of_node.size())];
  };
  for (const char* extension : {"VRMC_vrm", "VRMC_vrm_animation"}) {
    const std::optional<Json> listed = document.root().dig({"extensions", extension, "humanoid", "humanBones"});
    if (!listed) continue;
    for (const std::string_view name : listed->keys()) {
      if (const std::optional<Json> entry = listed->find(name)) add(as_in_unity(name), *entry);
    }
    return bones;
  }
  if (const std::optional<Json> humanoid = document.root().dig({"extensions", "VRM", "humanoid"})) {
    for (const Json& entry : humanoid->list("humanBones")) add(std::string(entry.text_or("bone", "")), entry);
  }
  return bones;
}

}  // namespace sinew::gltf
