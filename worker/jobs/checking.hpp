#pragma once

#include "worker/controller/graph.hpp"
#include "worker/controller/hierarchy.hpp"
#include "worker/jobs/asset.hpp"

namespace sinew::jobs {

// The files that the graph and the `avatar` option name. The first is the avatar, and the rest are what a prefab is
// made from.
std::vector<controller::Setting> avatar_files(const controller::Graph& graph, const Options& options);

// The first of those that is a model; empty if none is.
std::string avatar_model(std::span<const controller::Setting> files);

// Nothing if there are no files. Throws InputError.
std::optional<controller::Hierarchy> read_avatar(std::span<const controller::Setting> files, const Context& context);

// Whether lints look into the clips that a graph refers to by path. A build does so only when it has an avatar to check
// them against, so that editing a clip does not otherwise rebuild a controller.
enum class Depth : uint8_t { own_clips, all_clips };

// Adds the lints of a valid graph, under a controller job's options.
void check_graph(const controller::Graph& graph, const Options& options, const controller::Hierarchy* avatar,
                 Depth depth, const Context& context);

}  // namespace sinew::jobs
