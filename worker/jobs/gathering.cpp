#include "worker/jobs/gathering.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/base/cancellation.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/unity/asset_reader.hpp"
#include "worker/formats/unity/graph_writer.hpp"
#include "worker/formats/unity/meta.hpp"
#include "worker/formats/unity/motion_reader.hpp"
#include "worker/formats/unity/references.hpp"
#include "worker/jobs/conversion.hpp"
#include "worker/jobs/formats.hpp"
#include "worker/jobs/one_artifact.hpp"

namespace sinew::jobs {
namespace {

using controller::Graph;
using controller::Index;
using controller::Link;

constexpr std::string_view k_humanoid_import = "3";  // A model importer's `animationType`.

// One of Unity's files, from which objects are taken as they are asked for.
struct Donor {
  Donor(std::string_view text, const std::string& path, Graph& into)
      : file(text, path), reader(file, graph, warnings), transplant(graph, into) {}

  // Nothing if the file has no such clip, tree or mask.
  Link take(unity::FileId id) {
    const auto object = std::ranges::find(file.objects, id, &unity::AssetObject::id);
    if (object == file.objects.end()) return {};
    const Link link = reader.link(*object);
    reader.finish();
    return transplant(link);
  }

  unity::AssetFile file;
  Graph graph;
  Diagnostics warnings;
  unity::MotionReader reader;
  Transplant transplant;
};

class Gatherer {
 public:
  Gatherer(Graph& graph, Surroundings& surroundings, const Context& context)
      : m_graph(graph), m_surroundings(surroundings), m_context(context) {}

  void run() {
    for (controller::State& state : m_graph.states) {
      if (state.motion) state.motion = resolve(*state.motion, state.origin);
    }
    for (controller::Layer& layer : m_graph.layers) {
      layer.mask = resolve(layer.mask, layer.origin);
      for (controller::SyncedState& state : layer.synced_states) {
        if (state.motion) state.motion = resolve(*state.motion, state.origin);
      }
    }
    while (!m_unvisited.empty()) {
      const Link link = m_unvisited.back();
      m_unvisited.pop_back();
      if (link.kind == Link::Kind::clip) visit_clip(link.index);
      if (link.kind == Link::Kind::blend_tree) visit_tree(link.index);
    }
    if (m_missing.empty()) return;
    m_context.diagnostics.push_back(warning("missing-asset", m_first_missing,
                                            fmt::format("not in the project: {}", list_some(m_missing, 4)),
                                            "such a motion plays nothing for a second, and such a mask hides nothing"));
  }

 private:
  // The graph's lists grow meanwhile, so these work by index.
  void visit_tree(Index index) {
    // NOLINTNEXTLINE(modernize-loop-convert)
    for (size_t i = 0; i < m_graph.blend_trees[index].children.size(); ++i) {
      const controller::BlendChild child = m_graph.blend_trees[index].children[i];
      const Link motion = resolve(child.motion, child.origin);
      m_graph.blend_trees[index].children[i].motion = motion;
    }
  }

  void visit_clip(Index index) {
    for (const controller::Curve& curve : m_graph.clips[index].curves) {
      for (size_t i = 0; curve.holds_objects && i < curve.keys.size(); ++i) {
        const Link object = curve.keys[i].object;
        if (object.kind == Link::Kind::asset)
          m_graph.assets[object.index].path = path_of(m_graph.assets[object.index], m_surroundings);
      }
    }
    const Link reference = resolve(m_graph.clips[index].additive_reference, Location(m_graph.clips[index].origin));
    m_graph.clips[index].additive_reference = reference;
  }

  Link resolve(Link link, const Location& user) {
    if (const auto known = m_resolved.find(link); known != m_resolved.end()) return known->second;
    throw_if_cancelled(m_context.stop);
    Link found = link;
    if (link.kind == Link::Kind::asset) found = import_asset(link, user);
    if (link.kind == Link::Kind::clip) found = import_clip(link);
    m_resolved[link] = found;
    if (found == link || m_resolved.emplace(found, found).second) m_unvisited.push_back(found);
    return found;
  }

  Link take_clip(std::string_view text, const std::string& path) {
    return Donor(text, path, m_graph).take(unity::main_file_id(unity::ClassId::animation_clip));
  }

  // What a conversion warns of belongs to the model's own build.
  Link convert_clip(Job job, Format format) {
    const OptionInfo& option = *find_option("format");
    job.options.set(option, option.choices[static_cast<size_t>(format)]);
    OneArtifact artifact;
    Diagnostics ignored;
    convert({job, job.output_stem(), true}, artifact, {m_context.sources, ignored, m_context.stop});
    if (artifact.sink.text().empty()) throw InputError("no-animation", {job.source}, "the model has no animation");
    return take_clip(artifact.sink.text(), job.source);
  }

  Link import_clip(Link link) {
    if (m_graph.clips[link.index].model.empty() && m_graph.clips[link.index].source.empty()) return link;
    const controller::Clip own = m_graph.clips[link.index];
    Link whole;
    if (own.model.empty()) {
      whole = take_clip(unity::clip_file(m_graph, own, m_context.sources), own.source);
    } else {
      const Job job = job_for({own.model, "clip", own.options, own.origin});
      whole =
          convert_clip(job, format_of(own.model, job.options) == Format::generic ? Format::generic : Format::humanoid);
    }
    controller::Clip& clip = m_graph.clips[whole.index];
    static_cast<controller::Part&>(clip) = static_cast<const controller::Part&>(own);
    if (own.additive_reference != Link()) clip.additive_reference = own.additive_reference;
    return whole;
  }

  // As Unity imports it, so by its .meta file alone.
  Link import_from_model(const controller::Asset& asset, const std::string& path) {
    const std::string meta = m_context.sources.read_required(path + ".meta", unity::k_largest_asset);
    std::vector<std::pair<unity::FileId, std::string>> clips = unity::listed_clips(meta, path + ".meta");
    if (clips.empty()) {
      Diagnostics ignored;
      const Context quiet{m_context.sources, ignored, m_context.stop};
      const Asset model(quiet, path, {});
      for (const rig::Clip& take : model.model.clips)
        clips.emplace_back(unity::find_asset(m_context.sources, path, take.name, {}).file_id, take.name);
    }
    const auto clip = std::ranges::find(clips, asset.file_id, &std::pair<unity::FileId, std::string>::first);
    if (clip == clips.end()) return {};
    Job job{JobKind::conversion, path, {}, true};
    job.options.set(*find_option("clip"), clip->second);
    const bool is_humanoid =
        unity::read_meta(meta, path + ".meta")["ModelImporter"]["animationType"].text == k_humanoid_import;
    const Link link = convert_clip(job, is_humanoid ? Format::humanoid : Format::generic);
    m_graph.clips[link.index].name = clip->second;
    return link;
  }

  Link import_asset(Link link, const Location& user) {
    const controller::Asset asset = m_graph.assets[link.index];
    const std::string path = path_of(asset, m_surroundings);
    Link found;
    if (is_model(path)) {
      found = import_from_model(asset, path);
    } else if (extension_of(path) == ".anim") {
      found = Donor(m_context.sources.read_required(path, unity::k_largest_asset), path, m_graph).take(asset.file_id);
    } else if (unity::is_graph_file(path)) {
      // Such a file can hold hundreds of clips, so it is kept.
      std::unique_ptr<Donor>& donor = m_donors[path];
      if (!donor)
        donor = std::make_unique<Donor>(m_context.sources.read_required(path, unity::k_largest_asset), path, m_graph);
      found = donor->take(asset.file_id);
    }
    if (found != Link()) return found;
    if (m_missing.empty()) m_first_missing = user;
    m_missing.push_back(path.empty() ? asset.guid : fmt::format("{} in {}", asset.file_id, path));
    return link;
  }

  Graph& m_graph;
  Surroundings& m_surroundings;
  const Context& m_context;
  std::map<Link, Link> m_resolved;
  std::vector<Link> m_unvisited;
  std::map<std::string, std::unique_ptr<Donor>> m_donors;
  std::vector<std::string> m_missing;
  Location m_first_missing;
};

}  // namespace

Link Transplant::place(Link link) {
  const auto [entry, is_new] = m_placed.try_emplace(link, link);
  if (!is_new) return entry->second;
  Index& index = entry->second.index;
  if (link.kind == Link::Kind::clip) index = append(m_to.clips, m_from.clips[link.index]);
  if (link.kind == Link::Kind::blend_tree) index = append(m_to.blend_trees, m_from.blend_trees[link.index]);
  if (link.kind == Link::Kind::mask) index = append(m_to.masks, m_from.masks[link.index]);
  if (link.kind == Link::Kind::asset) {
    const controller::Asset& asset = m_from.assets[link.index];
    index = static_cast<Index>(std::ranges::find_if(m_to.assets, [&](const auto& known) { return known.is(asset); }) -
                               m_to.assets.begin());
    if (index == m_to.assets.size()) m_to.assets.push_back(asset);
  }
  return m_unlinked.emplace_back(entry->second);
}

Link Transplant::operator()(Link link) {
  const Link placed = place(link);
  while (!m_unlinked.empty()) {
    const auto [kind, index] = m_unlinked.back();
    m_unlinked.pop_back();
    if (kind == Link::Kind::blend_tree) {
      std::vector<controller::BlendChild> children = std::move(m_to.blend_trees[index].children);
      for (controller::BlendChild& child : children) child.motion = place(child.motion);
      m_to.blend_trees[index].children = std::move(children);
    }
    if (kind != Link::Kind::clip) continue;
    controller::Clip clip = std::move(m_to.clips[index]);
    clip.additive_reference = place(clip.additive_reference);
    for (controller::Event& event : clip.events) event.object = place(event.object);
    for (controller::Curve& curve : clip.curves) {
      curve.script = place(curve.script);
      for (size_t i = 0; curve.holds_objects && i < curve.keys.size(); ++i)
        curve.keys[i].object = place(curve.keys[i].object);
    }
    m_to.clips[index] = std::move(clip);
  }
  return placed;
}

void gather(Graph& graph, Surroundings& surroundings, const Context& context) {
  Gatherer(graph, surroundings, context).run();
}

std::string path_of(const controller::Asset& asset, Surroundings& surroundings) {
  return asset.path.empty() ? surroundings.path_of_guid(asset.guid).value_or("") : asset.path;
}

}  // namespace sinew::jobs
