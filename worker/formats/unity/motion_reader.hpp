#pragma once

#include "worker/formats/unity/asset_file.hpp"

namespace sinew::unity {

// Adds a file's clips, blend trees and masks to a graph, each once, as they are referred to. Throws InputError.
class MotionReader {
 public:
  MotionReader(const AssetFile& file, controller::Graph& graph, Diagnostics& warnings);

  // The part is empty until `finish`, so that no depth of nesting is a danger to the stack.
  controller::Link link(const YamlNode& reference);
  controller::Link link(const AssetObject& object);
  void finish();

 private:
  controller::Link add_asset(controller::Asset asset);
  void read_tree(const YamlNode& fields, controller::Index index);
  void read_mask(const YamlNode& fields, controller::Mask& mask) const;
  void read_clip(const YamlNode& fields, controller::Index index);
  controller::Curve read_curve(const YamlNode& entry, const char* component);

  const AssetFile& m_file;
  controller::Graph& m_graph;
  Diagnostics& m_warnings;
  Namer m_clip_names;
  Namer m_tree_names;
  Namer m_mask_names;
  std::map<const AssetObject*, controller::Link> m_links;
  std::map<std::pair<std::string, FileId>, controller::Index> m_assets;
  std::vector<const AssetObject*> m_unread;
};

}  // namespace sinew::unity
