#include "tests/support/playing.hpp"

#include "worker/jobs/playback_loader.hpp"

namespace sinew::test {
namespace {

template <typename Work>
auto with_loader(const Files& files, Diagnostics& diagnostics, Work work) {
  MemorySources sources(files);
  jobs::Surroundings surroundings;
  const jobs::Context context{sources, diagnostics, {}};
  jobs::PlaybackLoader loader(surroundings, context);
  return work(loader, sources);
}

}  // namespace

std::string controller_script(const std::string& body) {
  return k_preamble +
         "let go = aac.bool_param(\"Go\"); let x = aac.float_param(\"X\"); let y = aac.float_param(\"Y\"); "
         "let fire = aac.trigger_param(\"Fire\"); "
         "fn ramp(from, to, seconds) { let clip = this.clip(`${from} to ${to} in ${seconds}`); "
         "  clip.curve(\"Body\", \"blendShape.V\").linear(0, from).linear(seconds, to); clip } "
         "fn held(value) { this.ramp(value, value, 1) }\n" +
         body;
}

std::shared_ptr<const runtime::Program> load_program(const Files& files, const scenario::Casting& casting) {
  Diagnostics warnings;
  return with_loader(files, warnings, [&](jobs::PlaybackLoader& loader, Sources&) { return loader.program(casting); });
}

std::shared_ptr<const runtime::Program> load_program(const std::string& body) {
  return load_program({{"c.rhai", controller_script(body)}}, {"c.rhai"});
}

Played run_scenarios(const Files& files) {
  Played played;
  played.results = with_loader(files, played.diagnostics, [&](jobs::PlaybackLoader& loader, Sources& sources) {
    return scenario::run(sources, "t.test.rhai", loader, {}, played.diagnostics);
  });
  return played;
}

std::vector<std::string> faults_of(const std::string& body, const std::string& steps, Files files) {
  files["c.rhai"] = controller_script(body);
  files["t.test.rhai"] =
      "fn shows(value) { this.expect_value(\"Body\", \"blendShape.V\", value) } "
      "test(\"t\", || { let a = animator(\"c.rhai\");\n" +
      steps + "\n});";
  return summaries(run_scenarios(files).diagnostics);
}

void expect_scenario(const std::string& body, const std::string& steps, const Files& files) {
  EXPECT_THAT(faults_of(body, steps, files), IsEmpty()) << steps;
}

}  // namespace sinew::test
