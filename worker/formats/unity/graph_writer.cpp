#include "worker/formats/unity/graph_writer.hpp"

#include <algorithm>
#include <set>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/unity/clip_writer.hpp"
#include "worker/formats/unity/controller_writer.hpp"
#include "worker/formats/unity/expression_writer.hpp"
#include "worker/formats/unity/references.hpp"

namespace sinew::unity {
namespace {

using controller::Index;
using controller::Link;

class GraphWriter {
 public:
  GraphWriter(const controller::Graph& graph, const GraphOutput& output, Sources& sources)
      : m_graph(graph), m_output(output), m_sources(sources), m_ids(graph), m_controller(output.stem + ".controller") {}

  void write() {
    if (m_graph.has_controller)
      write_file(m_controller, {}, [&](OutputFile& file, std::string_view name) { fill_controller(file, name); });
    for (Index i = 0; i < m_graph.clips.size(); ++i) {
      const controller::Clip& clip = m_graph.clips[i];
      const auto [home, id] = home_of({Link::Kind::clip, i});
      if (!clip.model.empty()) claim(home, clip.origin);
      if (home == m_controller || !clip.model.empty()) continue;
      write_file(home, clip.origin, [&, main = id](OutputFile& file, std::string_view name) {
        put_clip(file, clip, main, name, m_sources);
      });
    }
    for (Index i = 0; i < m_graph.masks.size(); ++i) {
      const auto [home, id] = home_of({Link::Kind::mask, i});
      if (home == m_controller) continue;
      write_file(home, m_graph.masks[i].origin, [&, main = id](OutputFile& file, std::string_view name) {
        put_mask(file, m_graph.masks[i], main, name);
      });
    }
    for (const controller::OverrideController& own : m_graph.overrides) {
      write_file(own_file_stem(m_output.stem, own) + ".overrideController", own.origin,
                 [&](OutputFile& file, std::string_view name) { put_override(file, own, name); });
    }
    if (std::ranges::any_of(m_graph.parameters,
                            [](const controller::Parameter& parameter) { return parameter.exposure.has_value(); })) {
      write_file(m_output.stem + "@Parameters.asset", {}, put_expression_parameters);
    }
    if (!m_graph.menus.empty()) write_file(m_output.stem + "@Menu.asset", {}, put_menus);
  }

 private:
  // The file that holds a clip, tree or mask, and its id there.
  std::pair<std::string, FileId> home_of(const Link& link) const {
    if (link.kind == Link::Kind::clip) {
      const controller::Clip& clip = m_graph.clips[link.index];
      if (clip.has_own_file || !clip.model.empty() || !m_graph.has_controller)
        return {own_file_stem(m_output.stem, clip) + ".anim", main_file_id(ClassId::animation_clip)};
    } else if (link.kind == Link::Kind::mask && (m_graph.masks[link.index].has_own_file || !m_graph.has_controller)) {
      return {own_file_stem(m_output.stem, m_graph.masks[link.index]) + ".mask", main_file_id(ClassId::avatar_mask)};
    }
    return {m_controller, m_ids.of(link)};
  }

  controller::Asset locate(const Link& link, const std::string& from) const {
    if (link.kind == Link::Kind::nothing) return {};
    if (link.kind == Link::Kind::asset) return m_graph.assets[link.index];
    const auto [home, id] = home_of(link);
    return {home == from ? "" : m_output.guid_of(home), id};
  }

  void claim(const std::string& name, const Location& origin) {
    if (m_names.insert(fold_name(name)).second) return;
    throw InputError("duplicate-name", origin,
                     fmt::format("this and another would both be the file `{}`", shorten(name, 200)));
  }

  template <typename Fill>
  void write_file(const std::string& name, const Location& origin, Fill fill) {
    claim(name, origin);
    OutputFile file{m_graph, m_ids, [&](const Link& link) { return locate(link, name); }};
    fill(file, stem_of(name));
    file.write(m_output.open(name));
  }

  void fill_controller(OutputFile& file, std::string_view name) {
    put_controller(file, name);
    for (Index i = 0; i < m_graph.clips.size(); ++i) {
      if (home_of({Link::Kind::clip, i}).first == m_controller)
        put_clip(file, m_graph.clips[i], m_ids.clips[i], asset_name(m_graph, m_graph.clips[i]), m_sources);
    }
    for (Index i = 0; i < m_graph.masks.size(); ++i) {
      if (!m_graph.masks[i].has_own_file)
        put_mask(file, m_graph.masks[i], m_ids.masks[i], asset_name(m_graph, m_graph.masks[i]));
    }
    // With Write Defaults off, a state with no motion would overwrite lower layers, so it plays a clip that animates
    // an object which is not there.
    if (std::ranges::all_of(m_graph.states, [](const controller::State& state) { return state.motion.has_value(); }))
      return;
    const controller::Clip nothing = controller::placeholder_clip();
    put_clip(file, nothing, m_ids.empty_clip, asset_name(m_graph, nothing), m_sources);
  }

  void put_override(OutputFile& file, const controller::OverrideController& own, std::string_view name) const {
    constexpr FileId k_id = main_file_id(ClassId::override_controller);
    std::string& out = file.objects[k_id];
    put_object_head(out, ClassId::override_controller, k_id, name);
    put(out, "  m_Controller: {}\n",
        own.base.kind == Link::Kind::asset
            ? file.reference(own.base)
            : reference_text({m_output.guid_of(m_controller), main_file_id(ClassId::animator_controller)}));
    put_list(out, "m_Clips", own.clips, [&](const auto& pair) {
      put(out, "  - m_OriginalClip: {}\n    m_OverrideClip: {}\n", file.reference(pair.first),
          file.reference(pair.second));
    });
  }

  const controller::Graph& m_graph;
  const GraphOutput& m_output;
  Sources& m_sources;
  FileIds m_ids;
  std::string m_controller;
  std::set<std::string> m_names;
};

}  // namespace

std::string own_file_stem(const std::string& stem, const controller::Part& part) {
  return stem + "@" + safe_file_name(part.name);
}

void write_graph(const controller::Graph& graph, const GraphOutput& output, Sources& sources) {
  GraphWriter(graph, output, sources).write();
}

std::string clip_file(const controller::Graph& graph, const controller::Clip& clip, Sources& sources) {
  const FileIds no_ids({});
  OutputFile file{graph, no_ids, [&](const Link& link) {
                    return link.kind == Link::Kind::asset ? graph.assets[link.index] : controller::Asset();
                  }};
  put_clip(file, clip, main_file_id(ClassId::animation_clip), clip.name, sources);
  StringSink sink;
  file.write(sink);
  return sink.text();
}

void check_stored_clips(const controller::Graph& graph, Sources& sources, Diagnostics& diagnostics) {
  for (const controller::Clip& clip : graph.clips) {
    try {
      if (!clip.source.empty()) check_stored_clip(clip, sources);
    } catch (const InputError& fault) {
      diagnostics.push_back(fault.diagnostic());
    }
  }
}

}  // namespace sinew::unity
