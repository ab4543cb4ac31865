#pragma once

#include "worker/jobs/asset.hpp"
#include "worker/jobs/surroundings.hpp"
#include "worker/scenario/scenario.hpp"

namespace sinew::jobs {

// Makes scripts, Unity's controllers, models and clips ready to play. Warnings go to the context. Throws InputError and
// Cancelled.
class PlaybackLoader final : public scenario::Loader {
 public:
  PlaybackLoader(Surroundings& surroundings, const Context& context)
      : m_surroundings(surroundings), m_context(context) {}

  std::shared_ptr<const runtime::Program> program(const scenario::Casting& casting) override;

  // That in two steps, between which the graph can be changed.
  struct Gathered {
    controller::Graph graph;  // Lowered, with all that it plays.
    std::string controller;
    std::string model;
    runtime::Takes takes;
  };
  Gathered read(const scenario::Casting& casting);
  std::shared_ptr<const runtime::Program> prepare(Gathered gathered, size_t playable = 1);

  // From a packed clip or any model. The name may be empty if it has one clip.
  std::shared_ptr<const runtime::LooseClip> clip(const std::string& path, const std::string& name) override;

  Options effects;  // Over those of the controller.

 private:
  controller::Graph read_controller(const std::string& path, const std::string& override, size_t depth);
  Gathered read_takes(const scenario::Casting& casting);
  // Also gives what effects need of the model.
  runtime::Figure read_figure(const std::string& path, const controller::Graph& graph, bool has_springs,
                              rig::Model& model, rig::Quat& upright);

  Surroundings& m_surroundings;
  const Context& m_context;
};

// Replaces a graph's layers by one that has a state for each of these clips.
void play_only(controller::Graph& graph, const std::vector<controller::Index>& clips);

// Those of a model's options in the manifest that describe its rig.
Options rig_options(Surroundings& surroundings, const std::string& model);

}  // namespace sinew::jobs
