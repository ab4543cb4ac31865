#include "worker/runtime/workspace.hpp"

namespace sinew::runtime {

Workspace& Workspace::of(const Program& program) {
  thread_local Workspace workspace;
  if (workspace.mixes.back().size() < program.layout.size()) {
    for (Values& values : workspace.mixes) values.resize(program.layout.size());
  }
  if (workspace.weights.size() < program.most_nodes) workspace.weights.resize(program.most_nodes);
  if (program.layout.fit && !workspace.crowd) workspace.crowd = std::make_unique<humanoid::Crowd>();
  return workspace;
}

}  // namespace sinew::runtime
