#include "sinew/runtime.hpp"
#include "tests/support/conversions.hpp"

namespace sinew::test {
namespace {

using rig::Vec3;

const std::array<std::string, 6> k_feet = {"FrontLeftFoot",  "FrontRightFoot", "MiddleRightFoot",
                                           "MiddleLeftFoot", "BackLeftFoot",   "BackRightFoot"};

// The script gives it legs, and the options a tail.
Controller load_beetle(const std::vector<std::pair<std::string, std::string>>& effects = {
                           {"bone_chain", "Tail1:Sting"}}) {
  const ScratchFolder folder;
  std::string legs;
  for (const std::string& foot : k_feet) legs += "`" + foot + "`,";
  folder.write("beetle.gltf", read_file("examples/models/beetle.gltf"));
  folder.write("c.rhai",
               k_preamble + "layer.state(`Idle`); aac.avatar(`beetle.gltf`).live_effects(#{ legs: [" + legs + "] });");
  return Controller::load(folder / "c.rhai", {.effects = effects});
}

Vec3 local_place(const Animator& animator, const std::string& joint) {
  std::vector<Matrix> matrices(animator.controller().joint_count());
  animator.write_matrices(matrices);
  const Matrix& m = matrices[animator.controller().find_joint(joint)];
  return {m[3], m[7], m[11]};
}

Vec3 world_place(const Animator& animator, const std::string& joint) {
  const auto [t, q, s] = animator.root();
  return Vec3(t[0], t[1], t[2]) + rig::Quat(q[3], q[0], q[1], q[2]) * local_place(animator, joint);
}

// Round a circle of three metres, at half a metre a second.
void move_to(Animator& animator, double time) {
  const auto angle = static_cast<float>(time / 6);
  animator.set_root(
      {{3 - 3 * std::cos(angle), 0, 3 * std::sin(angle)}, {0, std::sin(angle / 2), 0, std::cos(angle / 2)}});
}

TEST(LiveEffects, FeetStayPlantedAtUnevenFrameTimesAndStopWithTheBody) {
  Animator animator(load_beetle());
  Random random(1);
  std::array<Vec3, 6> last{};
  int frames_up = 0;
  for (double time = 0; time < 12;) {
    const double seconds = random.between(0.002, 0.04);
    move_to(animator, std::min(time += seconds, 10.0));
    animator.update(static_cast<float>(seconds));
    std::array<bool, 2> is_up{};
    for (size_t leg = 0; leg < k_feet.size(); ++leg) {
      const Vec3 foot = world_place(animator, k_feet[leg]);
      if (foot.y < 1e-5 && last[leg].y < 1e-5 && time > 0.05) {
        ASSERT_THAT(foot, IsNear(last[leg], 1e-4)) << time;
      }
      is_up[leg % 2] |= foot.y > 1e-5;
      last[leg] = foot;
    }
    ASSERT_FALSE(is_up[0] && is_up[1]);
    ASSERT_FALSE(time > 11 && (is_up[0] || is_up[1]));
    ASSERT_LT(animator.overreach(), 1e-4);
    frames_up += is_up[0] ? 1 : 0;
  }
  EXPECT_GT(frames_up, 150);
}

TEST(LiveEffects, PausedLegsGoAlongWithTheBodyAndHurriedOnesSaySo) {
  Animator animator(load_beetle());
  const auto walk = [&](double from, double to, double pace) {
    float overreach = 0;
    for (int frame = static_cast<int>(60 * from); frame < 60 * to; ++frame) {
      move_to(animator, pace * frame / 60);
      animator.update(1.0F / 60);
      overreach = std::max(overreach, animator.overreach());
    }
    return overreach;
  };
  walk(0, 1, 1);
  GaitSettings gait = animator.gait();
  gait.paused = true;
  animator.set_gait(gait);
  const Vec3 before = local_place(animator, k_feet[0]);
  walk(1, 3, 1);
  EXPECT_THAT(local_place(animator, k_feet[0]), IsNear(before, 1e-4));
  gait.paused = false;
  animator.set_gait(gait);
  EXPECT_LT(walk(3, 5, 1), 1e-4);
  EXPECT_GT(walk(5, 7, 15), 0.1);
}

TEST(LiveEffects, AChainIsNearlyTheSameAtAnyFrameRateAndCanBeSwitchedOff) {
  const Controller controller = load_beetle();
  const auto after_a_start = [&](int rate) {
    Animator animator(controller);
    for (int frame = 0; frame <= rate / 4; ++frame) {
      animator.set_root({{2.0F * static_cast<float>(frame) / static_cast<float>(rate), 0, 0}});
      animator.update(frame == 0 ? 0 : 1 / static_cast<float>(rate));
    }
    return animator;
  };
  Animator usual = after_a_start(60);
  const Vec3 swung = local_place(usual, "Sting");
  EXPECT_LT(swung.x, -0.1);
  for (const int rate : {20, 32, 144, 1000})
    EXPECT_THAT(local_place(after_a_start(rate), "Sting"), IsNear(swung, 1e-3)) << rate;

  usual.reload(load_beetle());
  usual.update(0);
  EXPECT_THAT(local_place(usual, "Sting"), IsNear(swung, 1e-6));
  ChainSettings chain = usual.chain(0);
  chain.enabled = false;
  EXPECT_FALSE(usual.set_chain(1, chain));
  usual.set_chain(0, chain);
  usual.update(0);
  EXPECT_NEAR(local_place(usual, "Sting").x, 0, 1e-6);
}

TEST(LiveEffects, ACrowdMovesAsEachWouldAlone) {
  std::vector<Animator> crowd(
      23,
      Animator(load_beetle({{"bone_chain", "Tail1,gravity=1"}, {"collider", "Tail1,radius=0.3,offset=0 0.3 0.3"}})));
  for (size_t i = 0; i < crowd.size(); ++i) crowd[i].update(0.003F * static_cast<float>(i));
  std::vector<Animator> alone = crowd;
  for (int frame = 0; frame < 50; ++frame) {
    for (size_t i = 0; i < crowd.size(); ++i) {
      for (Animator* own : {&crowd[i], &alone[i]}) move_to(*own, 0.002 * static_cast<double>(frame * i));
      alone[i].update(0.02F);
    }
    Animator::update(crowd, 0.02F);
  }
  for (size_t i = 0; i < crowd.size(); ++i) {
    for (const std::string& joint : {k_feet[0], std::string("Sting")})
      EXPECT_EQ(local_place(crowd[i], joint), local_place(alone[i], joint));
  }
}

TEST(LiveEffects, StepsOfOnesOwnRunBeforeOrAfterThemAndDoNotPileUp) {
  Animator animator(load_beetle({{"ik", "Tail3"}}));
  const int body = animator.controller().find_joint("Body");
  const int tail = animator.controller().find_joint("Tail3");
  float seen = 0;
  animator.add_step([&](Pose& pose, float /*seconds*/) { seen = pose.matrix(tail)[3]; });
  animator.add_step(
      [&](Pose& pose, float seconds) {
        Transform own = pose.local_transform(body);
        own.translation[1] += seconds;
        pose.set_local_transform(body, own);
      },
      StepOrder::before_effects);
  const double height = 0.3 + 0.02;
  animator.set_ik_goal(0, {0.1F, 0.4F, -0.5F});
  for (int frame = 0; frame < 5; ++frame) animator.update(0.02F);
  EXPECT_NEAR(local_place(animator, "Body").y, height, 0.065);
  EXPECT_NEAR(local_place(animator, k_feet[0]).y, 0, 1e-5);
  EXPECT_THAT(local_place(animator, "Tail3"), IsNear(Vec3(0.1, 0.4, -0.5), 1e-5));
  EXPECT_NEAR(seen, 0.1, 1e-5);
  const double lifted = local_place(animator, "Body").y;
  animator.update(0.01F);
  EXPECT_NEAR(local_place(animator, "Body").y, lifted - 0.01, 1e-6);
  EXPECT_THROW(load_beetle({{"plant_feet", "true"}}), Error);
}

TEST(LiveEffects, TheSolverByItselfReachesOrStaysFinite) {
  Random random(5);
  const auto point = [&] {
    return std::array{static_cast<float>(random.between(-1, 1)), static_cast<float>(random.between(-1, 1)),
                      static_cast<float>(random.between(-1, 1))};
  };
  std::vector<TwoBones> limbs = {{}, {.middle = {0, 1, 0}, .end = {0, 2, 0}}};
  while (limbs.size() < 2003) limbs.push_back({point(), point(), point(), point(), point(), point()});
  std::vector<TwoBoneTurns> turns(limbs.size());
  solve_two_bones(limbs, turns);
  const auto vector = [](const std::array<float, 3>& v) { return Vec3(v[0], v[1], v[2]); };
  const auto rotation = [](const std::array<float, 4>& q) { return rig::Quat(q[3], q[0], q[1], q[2]); };
  for (size_t i = 0; i < limbs.size(); ++i) {
    const Vec3 upper = vector(limbs[i].middle) - vector(limbs[i].upper);
    const Vec3 lower = vector(limbs[i].end) - vector(limbs[i].middle);
    const Vec3 goal = vector(limbs[i].goal) - vector(limbs[i].upper);
    const Vec3 end = rotation(turns[i].upper) * upper + rotation(turns[i].middle) * lower;
    ASSERT_NEAR(glm::length(rotation(turns[i].upper)), 1, 1e-5);
    const double distance = glm::length(goal);
    if (distance < glm::length(upper) + glm::length(lower) &&
        distance > std::abs(glm::length(upper) - glm::length(lower)) + 0.1) {
      ASSERT_THAT(end, IsNear(goal, 1e-3)) << i;
    }
  }
}

}  // namespace
}  // namespace sinew::test
