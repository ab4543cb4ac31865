// The installed interface, through the shared library.
#include <atomic>
#include <cstdlib>
#include <thread>

#include "sinew/runtime.h"
#include "sinew/runtime.hpp"
#include "tests/support/conversions.hpp"
#include "tests/support/playing.hpp"

namespace {
std::atomic<size_t> allocations = 0;

void* counted(size_t size, size_t alignment) {
  ++allocations;
  void* memory = std::aligned_alloc(alignment, (size + alignment) / alignment * alignment);
  return memory != nullptr ? memory : throw std::bad_alloc();
}
}  // namespace

void* operator new(size_t size) { return counted(size, alignof(std::max_align_t)); }
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return counted(size, alignof(std::max_align_t));
}
void* operator new(size_t size, std::align_val_t alignment) { return counted(size, static_cast<size_t>(alignment)); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/, std::align_val_t /*alignment*/) noexcept { std::free(memory); }

namespace sinew::test {
namespace {

const std::string k_hero = "examples/locomotion.rhai";

std::vector<Matrix> matrices_of(const Animator& animator) {
  std::vector<Matrix> matrices(animator.controller().joint_count());
  animator.write_matrices(matrices);
  return matrices;
}

TEST(Library, NamesAndNumbersDriveTheSameAnimator) {
  const Controller controller = Controller::load(k_hero);
  Animator animator(controller);
  EXPECT_EQ(animator.current_state().state, k_missing);
  animator.set_float("Speed", 1.4F);
  animator.update(0.3F);
  EXPECT_EQ(animator.get_float(controller.find_parameter("Speed")), 1.4F);
  EXPECT_EQ(controller.state_name(animator.current_state().state), "Moving");
  EXPECT_NEAR(animator.current_state().length, 1.067, 1e-3);
  ASSERT_EQ(animator.event_count(), 1);
  EXPECT_STREQ(animator.event(0).function, "Step");

  animator.cross_fade("Air/Falling", 1);
  animator.set_trigger("Wave");
  animator.update(0.25F);
  EXPECT_EQ(animator.next_state().state, controller.find_state("Falling"));
  EXPECT_EQ(animator.transition_progress(), 0.25F);
  EXPECT_EQ(animator.current_state("Arm").state, controller.find_state("Greeting"));
  EXPECT_FALSE(animator.get_bool("Wave"));
  EXPECT_GT(animator.property(controller.find_muscle("Right Arm Down-Up")), 0.5);
  EXPECT_EQ(controller.parameter_type(controller.find_parameter("Wave")), ParameterType::trigger);
}

TEST(Library, WhatTheControllerLacksIsIgnoredAndNothingGoesAstray) {
  Animator animator(Controller::load(k_hero));
  for (const Key key : {Key("Nothing"), Key(-1), Key(1000)}) {
    EXPECT_FALSE(animator.set_float(key, 1) || animator.play(key) || animator.set_layer_weight(key, 1));
    EXPECT_EQ(animator.get_int(key), 0);
    EXPECT_EQ(animator.current_state(key).state, k_missing);
  }
  EXPECT_FALSE(animator.seek_overlay(0, 1) || animator.remove_overlay(-1) || animator.set_default(1 << 30, 1));
  for (const float odd : {NAN, INFINITY, -INFINITY, 1e38F, -1.0F}) {
    animator.set_float("Speed", odd);
    animator.set_layer_weight("Arm", odd);
    animator.cross_fade("Moving", odd, odd);
    animator.update(odd);
    for (const Matrix& matrix : matrices_of(animator)) EXPECT_TRUE(std::isfinite(matrix[0] + matrix[3] + matrix[7]));
    EXPECT_TRUE(std::isfinite(animator.root().translation[2]));
  }
  std::vector<Matrix> few(3);
  EXPECT_THROW(animator.write_matrices(few), std::length_error);
  EXPECT_THROW(Animator::update({&animator, 1}, 1, few), std::length_error);
}

TEST(Library, AFaultNamesItsFileAndPlace) {
  const ScratchFolder folder;
  folder.write("c.rhai", k_preamble + "layer.stat(`A`);");
  for (const auto& [file, text] :
       {std::pair("c.rhai", "c.rhai:2:7: error"), {"gone.rhai", "gone.rhai"}, {"no/c.rhai", "no"}}) {
    const auto load = [path = folder / file] { Controller::load(path); };
    EXPECT_THAT(load, testing::ThrowsMessage<Error>(HasSubstr(text)));
    EXPECT_EQ(sinew_controller_load((folder / file).c_str(), nullptr), nullptr);
    EXPECT_THAT(sinew_last_error(), HasSubstr(text));
  }
}

TEST(Library, AFrameAllocatesNothing) {
  const Clip clip = Clip::load("examples/mocap/walker.bvh");
  std::vector<Animator> crowd(20, Animator(Controller::load(k_hero)));
  crowd[3].set_overlay(1, clip, {.mask = {"left_arm"}, .link = StateLink{"Moving"}});
  crowd.emplace_back(Controller::load("examples/avatar.rhai"));
  crowd.resize(24,
               Animator(Controller::load(k_hero, {.effects = {{"bone_chain", "LeftUpperArm"}, {"leg", "LeftFoot"}}})));
  crowd.back().add_step([](Pose& pose, float /*seconds*/) { pose.set_local_transform(3, pose.local_transform(2)); });
  std::vector<Matrix> matrices(crowd.size() * crowd[0].controller().joint_count());
  Random random(1);
  int events = 0;
  const size_t before = allocations;
  for (int frame = 0; frame < 2000; ++frame) {
    Animator& animator = crowd[random.below(crowd.size())];
    const Controller& controller = animator.controller();
    animator.set_int(controller.parameter_name(static_cast<int>(random.below(controller.parameter_count()))),
                     static_cast<int>(random.below(3)));
    if (frame % 20 == 0) animator.cross_fade(controller.state_name(static_cast<int>(random.below(4))), 0.2F);
    Animator::update(crowd, 1.0F / 60, matrices);
    events += animator.event_count();
  }
  EXPECT_EQ(allocations, before);
  EXPECT_GT(before, 1000);
  EXPECT_GT(events, 0);
}

TEST(Library, ABatchAndOtherThreadsGiveWhatOneByOneGives) {
  const std::array controllers = {Controller::load(k_hero), Controller::load("examples/avatar.rhai")};
  std::vector<Animator> batch;
  std::vector<Matrix> wanted;
  for (int i = 0; i < 50; ++i) {
    batch.emplace_back(controllers[i % 23 == 22 ? 1 : 0]).set_float("Speed", 0.05F * static_cast<float>(i));
    Animator alone = batch.back();
    alone.update(0.4F);
    std::ranges::copy(matrices_of(alone), std::back_inserter(wanted));
  }
  const auto check = [&] {
    std::vector<Animator> own = batch;
    std::vector<Matrix> matrices(wanted.size());
    Animator::update(own, 0.4F, matrices);
    EXPECT_TRUE(matrices == wanted);
  };
  const std::jthread other(check);
  check();
}

TEST(Library, FromCAFollowerKeepsUpAcrossAReload) {
  SinewController* controller = sinew_controller_load(k_hero.c_str(), nullptr);
  SinewClip* clip = sinew_clip_load("examples/mocap/walker.bvh", nullptr);
  const std::array pair = {sinew_animator_create(controller, 0), sinew_animator_create(controller, 1)};
  const size_t joints = sinew_joint_count(controller);
  const std::array<const char*, 2> mask = {"head", nullptr};
  for (SinewAnimator* own : pair) ASSERT_TRUE(sinew_set_overlay(own, 0, clip, mask.data())) << sinew_last_error();
  sinew_clip_free(clip);
  sinew_set(pair[0], sinew_find_parameter(controller, "Jump"), 1);
  sinew_set_layer_weight(pair[0], sinew_find_layer(controller, "Arm"), 0.5F);
  std::array matrices = {std::vector<float>(16 * joints), std::vector<float>(16 * joints)};
  for (int frame = 0; frame < 3; ++frame) {
    size_t size = 0;
    sinew_update(pair[0], 0.03F);
    const void* message = sinew_write_message(pair[0], 0, &size);
    ASSERT_TRUE(sinew_follow(pair[1], message, size)) << sinew_last_error();
    sinew_update(pair[1], 0.03F);
    for (size_t i = 0; i < 2; ++i) ASSERT_TRUE(sinew_write_matrices(pair[i], matrices[i].data(), joints));
    EXPECT_EQ(matrices[0], matrices[1]);
    sinew_controller_free(std::exchange(controller, sinew_controller_load(k_hero.c_str(), nullptr)));
    for (SinewAnimator* own : pair) ASSERT_TRUE(sinew_reload(own, controller));
    ASSERT_TRUE(sinew_write_matrices(pair[1], matrices[1].data(), joints));
    EXPECT_EQ(matrices[0], matrices[1]);
  }
  EXPECT_STREQ(sinew_state_name(controller, sinew_state(pair[1], 0).current), "Air/Leaping");
  EXPECT_EQ(sinew_get(pair[1], sinew_find_parameter(controller, "Grounded")), 1);
  EXPECT_FALSE(sinew_follow(pair[1], "\xff", 1));
  for (SinewAnimator* own : pair) sinew_animator_free(own);
  sinew_controller_free(controller);
}

}  // namespace
}  // namespace sinew::test
