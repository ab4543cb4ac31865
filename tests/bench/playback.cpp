// Playback through the public API, one frame an iteration, with model-space matrices. docs/performance.md has the
// method.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <numbers>
#include <utility>

#include "sinew/runtime.h"
#include "sinew/runtime.hpp"

namespace {

constexpr float k_frame = 1.0F / 60;

struct Workload {
  bool is_humanoid;
  int layers = 1;
  int clips = 1;
};

// Each joint's parent, depth first.
std::vector<int> make_rig(bool is_humanoid) {
  std::vector<int> parents;
  const auto chain = [&](int above, int length) {
    for (int i = 0; i < length; ++i) parents.push_back(std::exchange(above, static_cast<int>(parents.size())));
    return above;
  };
  const int hips = chain(-1, is_humanoid ? 1 : 32);
  if (!is_humanoid) return parents;
  for (int leg = 0; leg < 2; ++leg) chain(hips, 5);
  const int chest = chain(hips, 3);
  chain(chest, 3);
  for (int arm = 0; arm < 2; ++arm) {
    const int hand = chain(chest, 4);
    for (int finger = 0; finger < 5; ++finger) chain(hand, 4);
  }
  return parents;
}

// Two seconds, with 30 keys a second on each component of each joint's translation and rotation.
std::string make_capture(const std::vector<int>& parents, int seed) {
  std::string text = "HIERARCHY\n";
  for (int joint = 0; joint < std::ssize(parents); ++joint) {
    text +=
        fmt::format("{} j{} {{ OFFSET 0 0.1 0 CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation\n",
                    joint == 0 ? "ROOT" : "JOINT", joint);
    const int next_parent = joint + 1 < std::ssize(parents) ? parents[joint + 1] : -1;
    for (int open = joint; open != next_parent; open = parents[open]) text += "}\n";
  }
  text += "MOTION\nFrames: 61\nFrame Time: 0.0333333\n";
  for (int key = 0; key <= 60; ++key, text += '\n') {
    for (int joint = 0; joint < std::ssize(parents); ++joint) {
      const double sway = std::sin(std::numbers::pi * key / 30 + joint + seed);
      for (const double size : {0.003, 0.006, -0.003, 11.0, 8.0, 10.0}) text += fmt::format("{:.6f} ", size * sway);
    }
  }
  return text;
}

// Every state has two transitions, and every layer one from Any State. All are tried on each frame.
constexpr std::string_view k_script = R"(
let aac = AnimatorAsCode();
aac.system_name("Crowd").no_asset_key().write_defaults(true);
let controller = aac.new_controller();
let speed = aac.float_param("Speed");
let hit = aac.trigger_param("Hit");
let falls = aac.bool_param("Falls");
let every_key = #{ format: "generic", interpolation: "linear", tolerance: 0, wrap: "loop", root_motion: "keep" };
for number in 0..LAYERS {
    let layer = controller.layer(`Layer${number}`);
    if number == 1 { layer.weight(0.7).mask(aac.mask("upper").transforms(UPPER_HALF)); }
    if number == 2 { layer.weight(0.5).additive(); }
    let other = layer.state("Other");
    layer.any_state().transition_to(other).when(hit);
    for i in 0..CLIPS {
        let state = layer.state(`Clip${i}`).set_motion(aac.model_clip(`sway${number + i}.bvh`, every_key));
        state.transition_to(other).when(speed > 0.5).duration(0.2);
        state.transition_to(other).when(falls).duration(0.2);
    }
}
)";

class Project {
 public:
  explicit Project(const Workload& workload) {
    std::filesystem::create_directories(m_folder);
    const std::vector<int> parents = make_rig(workload.is_humanoid);
    for (int i = 0; i < workload.layers + workload.clips - 1; ++i)
      std::ofstream(m_folder / fmt::format("sway{}.bvh", i)) << make_capture(parents, i);
    std::vector<std::string> paths;
    for (const int parent : parents)
      paths.push_back(fmt::format("{}j{}", parent < 0 ? "" : paths[parent] + "/", paths.size()));
    std::ofstream(script()) << fmt::format("const LAYERS = {}; const CLIPS = {}; const UPPER_HALF = [`{}`];{}",
                                           workload.layers, workload.clips,
                                           fmt::join(std::span(paths).subspan(paths.size() / 2), "`, `"), k_script);
  }
  ~Project() {
    std::error_code ignored;
    std::filesystem::remove_all(m_folder, ignored);
  }
  Project(const Project&) = delete;
  Project& operator=(const Project&) = delete;

  std::string script() const { return m_folder / "crowd.rhai"; }

 private:
  std::filesystem::path m_folder = std::filesystem::temp_directory_path() / fmt::format("sinew-bench-{}", getpid());
};

// A layer that moved nothing would be quick.
void require_motion(sinew::Animator animator, const Workload& workload) {
  const int last = animator.controller().joint_count() - 1;
  animator.update(k_frame);
  for (int layer = workload.layers - 1; layer >= 0; --layer) {
    const sinew::Transform before = animator.local_transform(last);
    if (layer > 0) animator.set_layer_weight(layer, 0);
    animator.update(layer > 0 ? 0 : k_frame);
    const sinew::Transform after = animator.local_transform(last);
    if (last + 1 != std::ssize(make_rig(workload.is_humanoid)) || after.rotation == before.rotation ||
        after.translation == before.translation)
      throw std::logic_error("the workload is not played as it is meant to be");
  }
}

// The golden ratio spreads them evenly, and keeps neighbours from sharing keys.
float phase_of(int character) { return static_cast<float>(std::fmod(character * 0.6180339887, 1.0)); }

void time_frames(benchmark::State& state, std::vector<sinew::Animator>& crowd, float seconds = k_frame) {
  std::vector<sinew::Matrix> matrices(crowd.size() * crowd[0].controller().joint_count());
  sinew::Animator::update(crowd, seconds, matrices);
  for ([[maybe_unused]] const auto frame : state) {
    sinew::Animator::update(crowd, seconds, matrices);
    benchmark::DoNotOptimize(matrices.data());
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(crowd));
}

void play(benchmark::State& state, const Workload& workload, int characters) {
  const auto controller = sinew::Controller::load(Project(workload).script());
  std::vector<sinew::Animator> crowd;
  for (int i = 0; i < characters; ++i) {
    sinew::Animator& animator = crowd.emplace_back(controller);
    for (int layer = 0; layer < workload.layers; ++layer)
      animator.play(controller.find_state(fmt::format("Clip{}", i % workload.clips), layer), phase_of(i));
  }
  require_motion(crowd.back(), workload);
  time_frames(state, crowd);
}

// One call a character, as a C program has to.
void play_from_c(benchmark::State& state) {
  SinewController* controller = sinew_controller_load(Project({true}).script().c_str(), nullptr);
  const size_t joints = sinew_joint_count(controller);
  std::vector<SinewAnimator*> crowd;
  for (int i = 0; i < 1000; ++i) {
    crowd.push_back(sinew_animator_create(controller, 0));
    sinew_cross_fade(crowd.back(), sinew_find_state(controller, "Clip0"), 0, phase_of(i));
  }
  std::vector<float> matrices(crowd.size() * joints * 16);
  for ([[maybe_unused]] const auto frame : state) {
    for (size_t i = 0; i < crowd.size(); ++i) {
      sinew_update(crowd[i], k_frame);
      sinew_write_matrices(crowd[i], &matrices[i * joints * 16], joints);
    }
    benchmark::ClobberMemory();
  }
  for (SinewAnimator* animator : crowd) sinew_animator_free(animator);
  sinew_controller_free(controller);
}

// The chain hangs from a root that sways, at this many frames a second.
void swing_chains(benchmark::State& state, float rate) {
  const auto controller =
      sinew::Controller::load(Project({false}).script(), {.effects = {{"bone_chain", "j0,tip_length=1"}}});
  std::vector<sinew::Animator> crowd;
  for (int i = 0; i < 1000; ++i) crowd.emplace_back(controller).play("Clip0", phase_of(i));
  time_frames(state, crowd, 1 / rate);
}

// A thousand bent limbs, each with a goal of its own, a pole and soft reach.
void solve_limbs(benchmark::State& state) {
  std::vector<sinew::TwoBones> limbs;
  for (int i = 0; i < 1000; ++i) {
    const float a = phase_of(i);
    const float b = phase_of(7 * i);
    limbs.push_back({{a, 1, 0}, {a, 0.55F, 0.2F * b}, {a, 0.1F, 0}, {b, a / 2, a - b}, {0, 0, 1}, {0, 0, 1}, 1, 0.05F});
  }
  std::vector<sinew::TwoBoneTurns> turns(limbs.size());
  for ([[maybe_unused]] const auto round : state) {
    solve_two_bones(limbs, turns);
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(limbs));
}

// The example's character: a blend of two humanoid clips, with root motion, events and foot IK, turned into joints.
void play_muscles(benchmark::State& state, int characters) {
  const auto controller = sinew::Controller::load(SINEW_EXAMPLES "/locomotion.rhai");
  std::vector<sinew::Animator> crowd;
  for (int i = 0; i < characters; ++i) {
    crowd.emplace_back(controller).play("Moving", phase_of(i));
    crowd.back().set_float("Speed", 0.1F + 2.6F * phase_of(7 * i));
  }
  time_frames(state, crowd);
}

template <typename Function, typename... Arguments>
void add(const std::string& name, Function function, Arguments... arguments) {
  benchmark::RegisterBenchmark(name.c_str(), function, arguments...)->Unit(benchmark::kMicrosecond);
}

}  // namespace

int main(int argc, char** argv) try {
  for (const auto& [rig, is_humanoid] : {std::pair<std::string, bool>("Chain32", false), {"Humanoid65", true}}) {
    add("Playback/" + rig + "/OneClip", play, Workload{is_humanoid}, 1000);
    add("Playback/" + rig + "/ThreeLayers", play, Workload{is_humanoid, 3}, 1000);
    add("Playback/" + rig + "/HundredClips", play, Workload{is_humanoid, 1, 100}, 1000);
    add("Playback/" + rig + "/Alone", play, Workload{is_humanoid}, 1);
  }
  add("Playback/Humanoid65/FromC", play_from_c);
  for (const int characters : {10'000, 100'000})
    add(fmt::format("Playback/Chain32/Crowd{}", characters), play, Workload{false}, characters);
  add("Playback/Walker/Muscles", play_muscles, 1000);
  add("Playback/Walker/Alone", play_muscles, 1);
  add("Procedural/Chain32/OnSteps", swing_chains, 60.0F);
  add("Procedural/Chain32/BetweenSteps", swing_chains, 59.0F);
  add("Procedural/TwoBones", solve_limbs);

  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::RunSpecifiedBenchmarks();
  return 0;
} catch (const std::exception& fault) {
  fmt::print(stderr, "{}\n", fault.what());
  return 1;
}
