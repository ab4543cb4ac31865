#include <fmt/core.h>

#include <algorithm>

#include "client/cli/commands.hpp"
#include "client/cli/event_printer.hpp"
#include "client/cli/interrupt.hpp"
#include "client/cli/output_files.hpp"
#include "client/cli/trace.hpp"
#include "client/console/console.hpp"
#include "server/project/surroundings.hpp"
#include "worker/base/cancellation.hpp"
#include "worker/base/text.hpp"
#include "worker/jobs/baking.hpp"
#include "worker/jobs/playback_loader.hpp"

namespace sinew::cli {
namespace {

using jobs::Format;

// Remembers what was read, so that the output cannot replace it.
class WatchedSources final : public Sources {
 public:
  explicit WatchedSources(os::DiskSources& disk) : m_disk(disk) {}

  std::unique_ptr<ByteStream> open(const std::string& path) override {
    opened.push_back(os::real_path(m_disk.root() + "/" + path));
    return m_disk.open(path);
  }
  std::unique_ptr<Helper> start_helper(const std::string& program) override { return m_disk.start_helper(program); }

  std::vector<std::string> opened;

 private:
  os::DiskSources& m_disk;
};

class Run {
 public:
  Run(const Arguments& arguments, console::SingleFile& file, const std::stop_token& stop)
      : m_arguments(arguments),
        m_play(arguments.simulation),
        m_path(file.path),
        m_sources(file.sources),
        m_context{m_sources, file.diagnostics, stop},
        m_guids(file.sources.root()),
        m_surroundings(m_guids, m_sources),
        m_loader(m_surroundings, m_context),
        m_trace({arguments.json, m_play.poses}),
        m_rate(m_play.rate) {
    m_loader.effects = arguments.options;
  }

  void follow_cues(const std::string& model) {
    scenario::Simulation simulation(m_loader.program({m_path, model, m_play.override_name}), {.seed = m_play.seed});
    std::vector<Cue> cues = m_play.cues;
    std::ranges::stable_sort(cues, {}, &Cue::time);
    runtime::Animator rehearsal = simulation.animator;  // So that a mistake is found before anything is printed.
    for (const Cue& cue : cues) apply(cue, rehearsal);

    const double seconds = m_play.seconds.value_or((cues.empty() ? 0 : cues.back().time) + 2);
    auto cue = cues.begin();
    for (int64_t frame = 0; static_cast<double>(frame) <= std::ceil(seconds * m_rate - 1e-6); ++frame) {
      for (; cue != cues.end() && cue->time * m_rate <= static_cast<double>(frame) + 1e-6; ++cue)
        apply(*cue, simulation.animator);
      simulation.step(frame == 0 ? 0 : static_cast<float>(1 / m_rate));
      observe(simulation);
    }
  }

  // Follows the first animator that the scenario makes.
  void follow_scenario() {
    bool has_animator = false;
    const auto on_animator = [&](scenario::Simulation& simulation, double rate) {
      if (std::exchange(has_animator, true)) return;
      m_rate = rate;
      // A clip starts at time 0, and a scenario's first step is already a frame on.
      simulation.on_start = [this](const scenario::Simulation& waiting) {
        runtime::Animator start = waiting.animator;
        start.update(0);
        if (!m_arguments.out.empty()) m_recording.add_frame(start);
      };
      simulation.on_step = [this](const scenario::Simulation& stepped) { observe(stepped); };
    };
    scenario::run(m_sources, m_path, m_loader, {m_play.scenario, on_animator, m_context.stop}, m_context.diagnostics);
  }

  // A scenario that fails is still worth looking at.
  void finish(std::optional<Format> format) {
    if (m_arguments.out.empty()) return m_trace.print_end();
    if (m_recording.is_empty() && has_errors(m_context.diagnostics)) return;
    const std::string out = os::real_path(m_arguments.out);
    OutputFiles files(out, false);
    m_recording.write(valid_utf8(stem_of(out)), format, m_rate, files, m_surroundings, m_context);
    files.commit(m_sources.opened);
    for (const v1::ClipReport& report : m_arguments.json ? std::vector<v1::ClipReport>() : files.reports)
      console::print(describe(report) + "\n");
  }

 private:
  void observe(const scenario::Simulation& simulation) {
    throw_if_cancelled(m_context.stop);
    if (const auto& effects = simulation.animator.effects; effects && !m_has_overreached) {
      m_has_overreached = effects->overreach > 1e-4 * simulation.program().effects->gait.leg_length;
      if (m_has_overreached) {
        m_context.diagnostics.push_back(warning(
            "out-of-reach", {m_path},
            fmt::format("at {:.2f} s the legs cannot keep up with the body, and a foot slides", simulation.time)));
      }
    }
    if (m_arguments.out.empty() || m_arguments.json) m_trace.print_step(simulation);
    if (m_arguments.out.empty()) return;
    m_recording.add_frame(simulation.animator);
    for (const scenario::Happening& happening : simulation.latest) {
      if (happening.kind == scenario::Happening::Kind::event) m_recording.add_event(happening.event);
    }
  }

  const Arguments& m_arguments;
  const SimulationArguments& m_play;
  std::string m_path;
  WatchedSources m_sources;
  jobs::Context m_context;
  project::GuidIndex m_guids;
  project::ProjectSurroundings m_surroundings;
  jobs::PlaybackLoader m_loader;
  Trace m_trace;
  jobs::Recording m_recording;
  double m_rate;
  bool m_has_overreached = false;
};

int misuse(std::string_view problem) {
  console::print_error("sinew: " + std::string(problem) + "\nSee `sinew simulate --help`.\n");
  return console::k_usage_error;
}

}  // namespace

int simulate(const Arguments& arguments) {
  const SimulationArguments& play = arguments.simulation;
  const std::string extension = extension_of(arguments.out);
  std::optional<Format> format;
  for (const Format candidate : {Format::glb, Format::gltf, Format::tanim, Format::packed}) {
    if (jobs::extension_for(candidate) == extension) format = candidate;
  }
  if (!arguments.out.empty() && !format && extension != ".anim")
    return misuse("--output must end in .anim, .glb, .gltf, .tanim or .sclip");
  if (scenario::is_scenario_file(arguments.file) != play.scenario.has_value())
    return misuse("--scenario goes with a .test.rhai file, and names one of its tests");
  if (std::ranges::any_of(play.cues, [&](const Cue& cue) { return cue.time > play.seconds.value_or(cue.time); }))
    return misuse("a time after `@` lies beyond --seconds");

  std::vector<std::string> named = {arguments.file};
  if (!play.model.empty()) named.push_back(play.model);
  const Interrupt interrupt;
  try {
    return console::with_files(named, [&](console::SingleFile& file, const std::vector<std::string>& paths) {
      Run run(arguments, file, interrupt.token());
      if (play.scenario) {
        run.follow_scenario();
      } else {
        run.follow_cues(paths.size() > 1 ? paths[1] : "");
      }
      run.finish(format);
    });
  } catch (const Cancelled&) {
    return interrupt.exit_status();
  }
}

}  // namespace sinew::cli
