#pragma once

#include <functional>
#include <map>

#include "worker/base/sources.hpp"
#include "worker/controller/graph.hpp"
#include "worker/formats/unity/file_ids.hpp"

namespace sinew::unity {

// One file being written from a lowered graph.
struct OutputFile {
  const controller::Graph& graph;
  const FileIds& ids;
  std::function<controller::Asset(const controller::Link&)> locate;  // Without a GUID for what is in this file.
  std::map<FileId, std::string> objects;                             // Unity orders them by id.

  std::string reference(const controller::Link& link) const;
  void write(ByteSink& sink) const;
};

void put_mask(OutputFile& file, const controller::Mask& mask, FileId id, std::string_view name);
void put_script_object(OutputFile& file, FileId id, const controller::Behaviour& behaviour, std::string_view name = "");

}  // namespace sinew::unity
