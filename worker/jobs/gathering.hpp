#pragma once

#include "worker/controller/graph.hpp"
#include "worker/jobs/asset.hpp"
#include "worker/jobs/surroundings.hpp"

namespace sinew::jobs {

// Copies clips, trees, masks and references from one graph into another, each once.
class Transplant {
 public:
  Transplant(const controller::Graph& from, controller::Graph& to) : m_from(from), m_to(to) {}
  controller::Link operator()(controller::Link link);

 private:
  controller::Link place(controller::Link link);

  const controller::Graph& m_from;
  controller::Graph& m_to;
  std::map<controller::Link, controller::Link> m_placed;
  std::vector<controller::Link> m_unlinked;  // Copies whose own links are still those of their old graph.
};

// Brings into a lowered graph all that it plays from other files: clips from stores and models, and the clips, trees
// and masks that it refers to. A reference that leads nowhere is a warning. Throws InputError and Cancelled.
void gather(controller::Graph& graph, Surroundings& surroundings, const Context& context);

// Empty if it is not in the project.
std::string path_of(const controller::Asset& asset, Surroundings& surroundings);

}  // namespace sinew::jobs
