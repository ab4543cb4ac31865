#pragma once

#include <vector>

#include "worker/controller/graph.hpp"
#include "worker/formats/unity/yaml_writer.hpp"

namespace sinew::unity {

// The id of each object in a controller's file, by its index in the graph.
//
// Other assets can refer to these objects, so an id is a hash of names and survives edits elsewhere in the script.
// The texts that are hashed must never change.
struct FileIds {
  explicit FileIds(const controller::Graph& graph);

  FileId of(const controller::Motion& motion) const {
    return (motion.kind == controller::Motion::Kind::clip ? clips : blend_trees)[motion.index];
  }

  std::vector<FileId> clips;
  std::vector<FileId> blend_trees;
  std::vector<FileId> machines;
  std::vector<FileId> states;
  std::vector<FileId> transitions;
  FileId empty_clip = 0;
};

}  // namespace sinew::unity
