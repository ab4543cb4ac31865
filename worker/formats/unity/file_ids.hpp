#pragma once

#include <vector>

#include "worker/controller/graph.hpp"
#include "worker/formats/unity/yaml_writer.hpp"

namespace sinew::unity {

// The id of each object in its file, by its index in a lowered graph.
//
// Other assets can refer to these objects, so an id is a hash of names and survives edits elsewhere in the script.
// The texts that are hashed must never change.
struct FileIds {
  explicit FileIds(const controller::Graph& graph);

  // Of a clip, tree or mask.
  FileId of(const controller::Link& link) const;

  // 0 unless it is a state or a machine.
  FileId of(const controller::Destination& destination) const;

  std::vector<FileId> clips;
  std::vector<FileId> blend_trees;
  std::vector<FileId> masks;
  std::vector<FileId> machines;
  std::vector<FileId> states;
  std::vector<FileId> transitions;
  std::vector<FileId> behaviours;
  std::vector<FileId> menus;
  FileId empty_clip = 0;
};

}  // namespace sinew::unity
