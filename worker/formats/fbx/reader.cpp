#include "worker/formats/fbx/reader.hpp"

#include "worker/formats/fbx/baking.hpp"
#include "worker/formats/fbx/inheritance.hpp"
#include "worker/formats/fbx/meshes.hpp"
#include "worker/rig/frames.hpp"

namespace sinew::fbx {

rig::Model read(Sources& sources, const std::string& path, const rig::ReadRequest& request, Diagnostics& warnings) {
  const std::string bytes = sources.read_required(path, rig::k_largest_file);
  const Tree tree = parse_tree(bytes, path);
  const Scene scene(tree);
  rig::ValueBudget budget(path);
  rig::Model model{.declares_y_up = true, .file_unit = scene.frame().unit};
  const Hierarchy hierarchy = read_nodes(scene, model.skeleton, budget);

  std::set<std::string> names;
  for (const Take& take : find_takes(scene, budget)) {
    model.clips.push_back(bake_take(scene, hierarchy, model.skeleton, take, request.least_frame_rate, budget));
    model.clips.back().name = rig::take_name(take.name.empty() ? "take" : take.name, names);
  }
  if (request.appearance) {
    image::Textures textures(sources, path, model.appearance, warnings);
    read_meshes(scene, hierarchy, textures, budget, model.appearance);
  }
  resolve_inheritance(hierarchy, model, budget);
  return model;
}

}  // namespace sinew::fbx
