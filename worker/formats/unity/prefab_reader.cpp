#include "worker/formats/unity/prefab_reader.hpp"

#include <algorithm>

#include "worker/base/path.hpp"

namespace sinew::unity {
namespace {

using controller::Hierarchy;

constexpr int k_rect_transform = 224;
constexpr int k_prefab_instance = 1001;
constexpr size_t k_deepest_object = 500;

// A node is a transform, or an instance of another prefab or a model. A stripped transform stands for an object
// somewhere within an instance, and the file does not say where.
class PrefabReader {
 public:
  PrefabReader(const AssetFile& file, const std::map<std::string, Hierarchy>& known) : m_file(file), m_known(known) {}

  Hierarchy read() {
    for (const AssetObject& object : m_file.objects) {
      const YamlNode& fields = object.fields;
      const bool is_transform = object.class_id == controller::k_transform || object.class_id == k_rect_transform;
      if (is_transform && fields.has("m_GameObject")) {
        m_transforms[m_file.follow(fields["m_GameObject"])] = &object;
        add_child(fields["m_Father"], object);
      }
      if (object.class_id == k_prefab_instance && fields.has("m_SourcePrefab"))
        add_child(fields["m_Modification"]["m_TransformParent"], object);
      if (object.class_id == controller::k_skinned_mesh_renderer)
        m_meshes[m_file.follow(fields["m_GameObject"])] = fields["m_Mesh"]["guid"].text;
    }
    if (m_children[nullptr].empty()) throw InputError("unity-invalid", {m_file.path}, "the prefab has no root object");
    const AssetObject& root = *m_children[nullptr].front();
    const std::vector<const AssetObject*> animated = find_animated();
    // A controller may be played by any of the Animators, and an instance's own are not in this file.
    for (const AssetObject* node : animated) add(*node, "", 0);
    if (animated.empty() || root.class_id == k_prefab_instance) add(root, "", 0);
    // With no Animator it may be an accessory, which goes directly below an avatar.
    if (const std::vector<std::string> names = names_of(root); animated.empty() && names.size() == 1)
      add(root, names[0], 0);
    return std::move(m_result);
  }

 private:
  void add_child(const YamlNode& parent_reference, const AssetObject& child) {
    const AssetObject* parent = m_file.follow(parent_reference);
    const bool is_stripped = parent != nullptr && !parent->fields.has("m_GameObject");
    m_children[is_stripped ? m_file.follow(parent->fields["m_PrefabInstance"]) : parent].push_back(&child);
  }

  std::vector<const AssetObject*> find_animated() const {
    std::vector<const AssetObject*> animated;
    for (const AssetObject& object : m_file.objects) {
      const auto transform = object.class_id == controller::k_animator
                                 ? m_transforms.find(m_file.follow(object.fields["m_GameObject"]))
                                 : m_transforms.end();
      if (transform != m_transforms.end()) animated.push_back(transform->second);
    }
    return animated;
  }

  // An instance may rename any of its objects, and always names its root.
  std::vector<std::string> names_of(const AssetObject& node) const {
    std::vector<std::string> names;
    if (const AssetObject* object =
            node.class_id == k_prefab_instance ? nullptr : m_file.follow(node.fields["m_GameObject"]))
      names.push_back(object->fields["m_Name"].text);
    for (const YamlNode& change : node.fields["m_Modification"]["m_Modifications"].children) {
      if (change["propertyPath"].text == "m_Name") names.push_back(change["value"].text);
    }
    return names;
  }

  std::optional<std::vector<std::string>> shapes_of(const AssetObject* object, std::string_view name) const {
    const auto mesh = m_meshes.find(object);
    if (mesh == m_meshes.end()) return std::vector<std::string>();
    const auto model = m_known.find(mesh->second);
    if (model == m_known.end()) return std::nullopt;
    std::vector<std::string> all;
    for (const auto& [path, own] : model->second.objects) {
      if (!own.blend_shapes || own.blend_shapes->empty()) continue;
      if (name_of(path) == name) return own.blend_shapes;
      all.insert(all.end(), own.blend_shapes->begin(), own.blend_shapes->end());
    }
    return all;
  }

  void add_instance(const AssetObject& node, const std::string& path) {
    const auto source = m_known.find(node.fields["m_SourcePrefab"]["guid"].text);
    if (source != m_known.end()) {
      for (const auto& [inner, object] : source->second.objects)
        m_result.objects[inner.empty() ? path : join_path(path, inner)] = object;
    }
    Hierarchy::Object& root = m_result.objects[path];
    root.is_open |= source == m_known.end();
    if (const std::vector<std::string> names = names_of(node); names.size() > 1)
      root.loose_names.insert(names.begin(), names.end());
    for (const AssetObject* child : m_children[&node]) {
      for (std::string& name : names_of(*child)) root.loose_names.insert(std::move(name));
    }
  }

  void add(const AssetObject& node, const std::string& path, size_t depth) {
    if (depth > k_deepest_object)
      m_file.fail(node.fields, fmt::format("objects may be nested {} deep", k_deepest_object));
    if (node.class_id == k_prefab_instance) return add_instance(node, path);
    const std::vector<std::string> names = names_of(node);
    m_result.objects[path].blend_shapes =
        shapes_of(m_file.follow(node.fields["m_GameObject"]), names.empty() ? "" : names[0]);
    for (const AssetObject* child : m_children[&node]) {
      const std::vector<std::string> own = names_of(*child);
      m_result.objects[path].is_open |= own.empty();
      if (own.size() == 1) add(*child, join_path(path, own[0]), depth + 1);
      if (own.size() > 1) m_result.objects[path].loose_names.insert(own.begin(), own.end());
    }
  }

  const AssetFile& m_file;
  const std::map<std::string, Hierarchy>& m_known;
  std::map<const AssetObject*, std::vector<const AssetObject*>> m_children;
  std::map<const AssetObject*, const AssetObject*> m_transforms;  // By their game objects.
  std::map<const AssetObject*, std::string> m_meshes;             // The GUID of each game object's.
  Hierarchy m_result;
};

}  // namespace

Hierarchy read_prefab(const AssetFile& file, const std::map<std::string, Hierarchy>& known) {
  return PrefabReader(file, known).read();
}

}  // namespace sinew::unity
