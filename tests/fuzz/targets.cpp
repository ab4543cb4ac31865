#include "tests/fuzz/targets.hpp"

#include <zstd.h>

#include <fstream>
#include <sstream>

#include "worker/base/text.hpp"
#include "worker/controller/lowering.hpp"
#include "worker/dsl/evaluate.hpp"
#include "worker/formats/packed/clip.hpp"
#include "worker/formats/rhai/writer.hpp"
#include "worker/formats/unity/asset_reader.hpp"
#include "worker/formats/unity/graph_writer.hpp"
#include "worker/formats/unity/prefab_reader.hpp"
#include "worker/jobs/checking.hpp"
#include "worker/jobs/clip_plan.hpp"
#include "worker/jobs/conversion.hpp"
#include "worker/jobs/formats.hpp"
#include "worker/jobs/one_artifact.hpp"
#include "worker/jobs/playback_loader.hpp"

namespace sinew::fuzz {
namespace {

// A few bytes can ask for hours of frames. That is within the limits, and would only slow the search.
constexpr size_t k_most_poses = 20'000;

const std::string& walker() {
  static const std::string k_text =
      (std::ostringstream() << std::ifstream(SINEW_EXAMPLES "/mocap/walker.bvh").rdbuf()).str();
  return k_text;
}

class Trial {
 public:
  Trial(const std::string& path, const std::string& bytes) : m_sources({{path, bytes}, {"walker.bvh", walker()}}) {}

  void convert(const std::string& source) {
    jobs::Job job{jobs::JobKind::conversion, source};
    job.options.set(*jobs::find_option("model"), std::string("walker.bvh"));
    const jobs::Asset asset(m_context, source, job.options, {.appearance = true, .springs = true});
    size_t frames = 0;
    for (const jobs::ClipPlan& plan : plan_clips(asset, {}, m_diagnostics)) frames += plan.timing.frame_count;
    for (const rig::Clip& clip : asset.model.clips) frames += clip.frame_count;
    if (frames * std::max<size_t>(1, asset.model.skeleton.size()) > k_most_poses) return;
    for (const char* format : {"glb", "humanoid"}) {
      job.options.set(*jobs::find_option("format"), std::string(format));
      jobs::OneArtifact artifacts;
      jobs::convert({job, "out"}, artifacts, m_context);
    }
  }

  bool run_script() {
    dsl::Evaluation evaluation = dsl::evaluate(m_sources, "a.rhai", {{.operations = 100'000, .memory = 4 << 20}});
    if (has_errors(evaluation.diagnostics)) return false;
    if (evaluation.graph) use(std::move(*evaluation.graph));
    return true;
  }

  void read_graph(const std::string& path) {
    controller::Graph graph = unity::read_graph(m_sources, path, m_diagnostics);
    rhai::write_script(graph);
    use(std::move(graph));
  }

 private:
  void use(controller::Graph graph) {
    jobs::check_graph(graph, {}, nullptr, jobs::Depth::own_clips, m_context);
    graph = lower_for_unity(std::move(graph), false);
    StringSink sink;
    unity::write_graph(graph,
                       {"out", [&](const std::string&) -> ByteSink& { return sink; },
                        [](const std::string&) { return std::string(32, 'a'); }},
                       m_sources);
    const auto is_long = [](const controller::Clip& clip) { return !(last_time(clip) < 100); };
    if (!graph.has_controller || std::ranges::any_of(graph.clips, is_long)) return;
    jobs::Surroundings nowhere;
    scenario::Simulation simulation(jobs::PlaybackLoader(nowhere, m_context).prepare({std::move(graph)}), {});
    for (int frame = 0; frame < 8; ++frame) simulation.step(0.3F);
  }

  MemorySources m_sources;
  Diagnostics m_diagnostics;
  jobs::Context m_context{m_sources, m_diagnostics};
};

std::string pack_sections(std::string_view sections) {
  const auto word = [](uint32_t value) { return std::string(reinterpret_cast<const char*>(&value), sizeof(value)); };
  std::string file = std::string(packed::k_magic) + word(packed::k_version);
  while (!sections.empty()) {
    const std::string_view section = take_until(sections, k_section_break);
    std::string frame(ZSTD_compressBound(section.size()), '\0');
    frame.resize(ZSTD_compress(frame.data(), frame.size(), section.data(), section.size(), -5));
    file += word(static_cast<uint32_t>(frame.size())) + frame;
  }
  return file;
}

void feed_unity(const std::string& bytes) {
  if (bytes.find("fileFormatVersion") != std::string::npos)
    return Trial("walker.bvh.meta", bytes).convert("walker.bvh");
  if (bytes.find("\nGameObject:") != std::string::npos) {
    unity::read_prefab(unity::AssetFile(bytes, "a.prefab"), {});
  } else if (bytes.find("!u!74 &7400000") < 80) {
    Trial("a.anim", bytes).read_graph("a.anim");
    Trial("a.anim", bytes).convert("a.anim");
  } else {
    const std::string path = bytes.find("\nAnimatorController:") != std::string::npos ? "a.controller" : "a.asset";
    Trial(path, bytes).read_graph(path);
  }
}

}  // namespace

bool feed(std::string_view target, const std::string& bytes) try {
  if (target == "rhai") return Trial("a.rhai", bytes).run_script();
  if (target == "unity") {
    feed_unity(bytes);
  } else if (target == "packed") {
    Trial("a.sclip", bytes.starts_with(packed::k_magic) ? bytes : pack_sections(bytes)).convert("a.sclip");
  } else if (target == "tallow" && bytes.starts_with('#')) {
    Trial("walker.bonemap", bytes).convert("walker.bvh");
  } else {
    const std::string path = target == "tallow"
                                 ? "a.tanim"
                                 : "a." + std::string(target == "gltf" && bytes.starts_with("glTF") ? "glb" : target);
    Trial(path, bytes).convert(path);
  }
  return true;
} catch (const InputError&) {
  return false;
}

}  // namespace sinew::fuzz
