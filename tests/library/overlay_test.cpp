#include "sinew/runtime.hpp"
#include "tests/support/conversions.hpp"
#include "tests/support/playing.hpp"

namespace sinew::test {
namespace {

// The packed clip lasts a second. It walks a metre, nods from 0 to 30 degrees and raises the left arm as far.
class Overlays : public testing::Test {
 protected:
  void SetUp() override {
    rig::Model model = make_figure();
    add_clip(model, "walk", 31, [&](size_t frame, rig::LocalPose& pose) {
      pose[joint_named(model, "Hips")].translation.z += static_cast<double>(frame) / 30;
      pose[joint_named(model, "Head")].rotation = turn({1, 0, 0}, static_cast<double>(frame));
      pose[joint_named(model, "LeftUpperArm")].rotation = turn({0, 0, 1}, static_cast<double>(frame));
    });
    const Settings options = {{"format", "packed"},
                              {"root_motion", "extract"},
                              {"root_xz_basis", "original"},
                              {"root_rotation", "bake"},
                              {"root_rotation_basis", "original"},
                              {"tolerance", 0.01},
                              {"events", records(jobs::Scope::event, {"function=Step,time=0.5"})}};
    m_folder.write("walk.sclip", converted("walk.glb", {{"walk.glb", to_glb(model)}}, options));
    m_folder.write("figure.glb", to_glb(make_figure()));
  }

  Clip clip() const { return Clip::load(m_folder / "walk.sclip"); }

  Animator make(const std::string& body = "layer.state(`Idle`);") const {
    m_folder.write("c.rhai", controller_script(body));
    return Animator(Controller::load(m_folder / "c.rhai", {m_folder / "figure.glb"}));
  }

  Animator playing(const OverlayControls& controls, const OverlaySettings& settings = {}) const {
    Animator animator = make();
    animator.set_overlay(0, clip(), settings);
    animator.set_overlay_controls(0, controls);
    return animator;
  }

  Animator linked(const StateLink& link, double state_seconds) const {
    Animator animator = make("let idle = layer.state(`Idle`); let act = layer.state(`Act`).set_motion(aac.ramp(0, 1, " +
                             std::to_string(state_seconds) + R"().looping(true));
        idle.transition_to(act).when(go).duration(0.2); layer.state(`Done`); act.transition_to(idle).when(x > 0);)");
    animator.set_overlay(0, clip(), {.link = link});
    run(animator, 0.5);
    animator.set_bool("Go", true);
    return animator;
  }

  // Returns the number of events.
  static int run(Animator& animator, double seconds) {
    int events = 0;
    for (int64_t left = std::lround(seconds * 100); left > 0; --left) {
      animator.update(0.01F);
      events += animator.event_count();
    }
    return events;
  }

  static double degrees(const Animator& animator, const std::string& joint = "Head") {
    const auto [x, y, z, w] = animator.local_transform(animator.controller().find_joint(joint)).rotation;
    return rig::degrees_of(glm::normalize(rig::Quat(w, x, y, z)));
  }

  static double travel(const Animator& animator) { return animator.root().translation[2]; }

 private:
  ScratchFolder m_folder;
};

TEST_F(Overlays, WrapModesPlaceTheClipAndRootMotionAddsUp) {
  for (const auto& [wrap, nod, distance, events] : {std::tuple(Wrap::once, 30.0, 1.0, 1),
                                                    {Wrap::clamp, 30, 1, 1},
                                                    {Wrap::loop, 6, 3.2, 3},
                                                    {Wrap::ping_pong, 24, 0.8, 3}}) {
    Animator animator = playing({.speed = 2, .wrap = wrap});
    EXPECT_EQ(run(animator, 1.6), events);
    EXPECT_NEAR(degrees(animator), nod, 0.1);
    EXPECT_NEAR(travel(animator), distance, 2e-3);
  }
}

TEST_F(Overlays, WeightMaskAndAdditiveDecideWhatShows) {
  Animator half = playing({.weight = 0.5F});
  Animator masked = playing({}, {.mask = {"left_arm"}});
  Animator below_neck = playing({}, {.mask = {"Neck"}});
  Animator twice = playing({});
  twice.set_overlay(5, clip(), {.additive = true});
  for (Animator* animator : {&half, &masked, &below_neck, &twice}) run(*animator, 1);
  EXPECT_NEAR(degrees(half), 15, 0.1);
  EXPECT_NEAR(travel(half), 0.5, 2e-3);
  EXPECT_NEAR(degrees(masked), 0, 0.1);
  EXPECT_NEAR(degrees(masked, "LeftUpperArm"), 30, 0.1);
  EXPECT_EQ(travel(masked), 0);
  EXPECT_NEAR(degrees(below_neck) - degrees(below_neck, "LeftUpperArm"), 30, 0.1);
  EXPECT_NEAR(degrees(twice), 60, 0.2);
  EXPECT_NEAR(travel(twice), 1, 2e-3);

  twice.remove_overlay(0);
  twice.remove_overlay(5);
  twice.update(0);
  EXPECT_NEAR(degrees(twice), 0, 0.1);
}

TEST_F(Overlays, PlayAsMusclesOverAHumanoidController) {
  Animator animator =
      make(R"(let clip = aac.clip("c"); clip.muscle("RootT.y").hold(1); layer.state("A").set_motion(clip);)");
  animator.set_overlay(0, clip());
  run(animator, 0.5);
  EXPECT_NEAR(degrees(animator), 15, 0.2);
  EXPECT_NEAR(animator.property(animator.controller().find_muscle("Head Nod Down-Up")), -15.0 / 40, 0.01);
  EXPECT_NEAR(travel(animator), 0.5, 2e-3);
}

TEST_F(Overlays, SeekingPlaysTheWayAndRewindingJumps) {
  Animator animator = playing({.advances = false});
  run(animator, 0.3);
  EXPECT_EQ(animator.overlay_time(0), 0);
  animator.seek_overlay(0, 0.8);
  EXPECT_EQ(run(animator, 0.1), 1);
  EXPECT_NEAR(travel(animator), 0.8, 2e-3);
  animator.rewind_overlay(0, 0.1);
  EXPECT_EQ(run(animator, 0.1), 0);
  EXPECT_NEAR(travel(animator), 0.8, 2e-3);
  EXPECT_NEAR(degrees(animator), 3, 0.1);
}

TEST_F(Overlays, ScalesApplyToTheBodyAndItsTravel) {
  Animator plain = playing({});
  Animator scaled = plain;
  scaled.set_overlay_scales({1, 0.5F, 1}, {1, 1, 3});
  run(plain, 0.5);
  run(scaled, 0.5);
  const int hips = plain.controller().find_joint("Hips");
  EXPECT_NEAR(scaled.local_transform(hips).translation[1], plain.local_transform(hips).translation[1] / 2, 1e-5);
  EXPECT_NEAR(travel(scaled), 1.5, 5e-3);
}

TEST_F(Overlays, AStateFadesItsOverlayAndTimesItOrNot) {
  using Timing = StateLink::Timing;
  for (const auto& [timing, state_seconds, time] : {std::tuple(Timing::clip_driven, 2.0, 0.5),
                                                    {Timing::state_driven, 2, 0.25},
                                                    {Timing::automatic, 2, 0.5},
                                                    {Timing::automatic, 1.015, 0.5 / 1.015}}) {
    Animator animator = linked({"Act", timing}, state_seconds);
    EXPECT_EQ(travel(animator), 0);
    run(animator, 0.1);
    EXPECT_NEAR(degrees(animator), 30 * time / 5 / 2, 0.1);
    run(animator, 0.4);
    EXPECT_NEAR(animator.overlay_time(0), time, 1e-4);

    // Entering again rewinds it, and the root does not jump back.
    const double before = travel(animator);
    animator.set_float("X", 1);
    run(animator, 0.01);
    EXPECT_NEAR(degrees(animator), 0, 0.01);
    animator.set_float("X", 0);
    run(animator, 0.02);
    EXPECT_LT(animator.overlay_time(0), 0.021);
    EXPECT_NEAR(travel(animator), before + 0.005, 0.005);
  }
}

TEST_F(Overlays, AnExitComesItsLeadTimeBeforeTheEnd) {
  Animator fading = linked({"Act", StateLink::Timing::clip_driven, StateLink::Exit::cross_fade, "Done", 0.3F}, 5);
  run(fading, 0.68);
  EXPECT_FALSE(fading.is_in_transition());
  run(fading, 0.04);
  EXPECT_EQ(fading.next_state().state, fading.controller().find_state("Done"));

  Animator firing = linked({"Act", StateLink::Timing::clip_driven, StateLink::Exit::trigger, "Fire", 0, 0.1F}, 5);
  firing.set_overlay_controls(0, {.wrap = Wrap::loop});
  for (const double wait : {0.88, 0.96}) {
    run(firing, wait);
    EXPECT_FALSE(firing.get_bool("Fire"));
    run(firing, 0.04);
    EXPECT_TRUE(firing.get_bool("Fire"));
    firing.reset_trigger("Fire");
  }
}

TEST_F(Overlays, AMistakeChangesNothing) {
  Animator animator = playing({.speed = 0.5F});
  run(animator, 1);
  EXPECT_THROW(animator.set_overlay(0, clip(), {.mask = {"Tail"}}), Error);
  EXPECT_THROW(animator.set_overlay(0, clip(), {.link = StateLink{"Nowhere"}}), Error);
  EXPECT_THROW(animator.set_overlay(-1, clip()), Error);
  EXPECT_THROW(animator.reload(Controller::load("examples/avatar.rhai")), Error);
  run(animator, 0.2);
  EXPECT_NEAR(degrees(animator), 18, 0.1);
}

}  // namespace
}  // namespace sinew::test
