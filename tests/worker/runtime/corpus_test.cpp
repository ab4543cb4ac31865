#include <filesystem>
#include <numeric>

#include "server/os/disk_sources.hpp"
#include "server/project/surroundings.hpp"
#include "tests/support/support.hpp"
#include "worker/jobs/playback_loader.hpp"

namespace sinew::test {
namespace {

namespace fs = std::filesystem;

double random_value(controller::ParameterType type, Random& random) {
  if (type == controller::ParameterType::integer) return static_cast<double>(random.below(10));
  if (type != controller::ParameterType::floating) return static_cast<double>(random.below(2));
  return random.below(20) == 0 ? random.between(-1000, 1000) : random.between(-1, 1.5);
}

// Returns how many transitions it took.
size_t play_at_random(const std::shared_ptr<const runtime::Program>& program) {
  scenario::Simulation simulation(program, {});
  runtime::Animator& animator = simulation.animator;
  std::vector<float> matrices(16 * program->layout.parents.size());
  const auto is_finite = [](float value) { return std::isfinite(value); };
  Random random(1);
  for (int frame = 0; frame < 10'000; ++frame) {
    for (size_t i = 0; i < (program->parameters.size() + 19) / 20 && random.below(4) > 0; ++i) {
      const auto parameter = static_cast<runtime::Index>(random.below(program->parameters.size()));
      animator.set(parameter, random_value(program->parameters[parameter].type, random));
    }
    simulation.step(static_cast<float>(random.between(0, 0.04)));
    animator.matrices(matrices.data());
    // Any value that is not finite spoils the sum.
    const float sum = std::reduce(matrices.begin(), matrices.end()) +
                      std::reduce(animator.pose(), animator.pose() + program->layout.size());
    if (is_finite(sum) && is_finite(static_cast<float>(animator.root.translation.x))) continue;
    ADD_FAILURE() << "at frame " << frame;
    break;
  }
  return simulation.transition_count;
}

TEST(Corpus, EveryControllerPlaysRandomParametersAndStaysFinite) {
  if (!fs::is_directory("../shared/corpus/unity")) GTEST_SKIP() << "needs files that Unity made";
  const std::string root = fs::canonical("../shared/corpus");
  os::DiskSources sources(root);
  project::GuidIndex guids(root);
  size_t played = 0;
  size_t transitions = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(root + "/unity")) {
    if (file.extension() != ".controller" && file.extension() != ".overrideController") continue;
    SCOPED_TRACE(file);
    Diagnostics warnings;
    const jobs::Context context{sources, warnings, {}};
    project::ProjectSurroundings surroundings(guids, sources);
    try {
      transitions +=
          play_at_random(jobs::PlaybackLoader(surroundings, context)
                             .program({file.lexically_relative(root), "humanoid/battleboy-running/source.fbx"}));
      ++played;
    } catch (const InputError& fault) {
      // A file from before Unity 5, or an override whose controller is not in the corpus.
      EXPECT_THAT(fault.diagnostic().code, testing::AnyOf("unity-version", "missing-asset")) << fault.what();
    }
  }
  EXPECT_GE(played, 45);
  EXPECT_GT(transitions, 10'000);
}

}  // namespace
}  // namespace sinew::test
