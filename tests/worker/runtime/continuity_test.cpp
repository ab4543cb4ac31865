// Followers and reloading: an animator's state goes on elsewhere.
#include "tests/support/playing.hpp"

namespace sinew::test {
namespace {

using runtime::Animator;
using runtime::Index;

const std::string k_busy = R"(
    let n = aac.int_param("N");
    let tree = aac.blend_tree("t").simple_1d(x).add_motion(aac.ramp(0, 9, 1).looping(true), -1)
        .add_motion(aac.ramp(5, 50, 0.4).looping(true), 1);
    let a = layer.state("A").set_motion(tree).speed_parameter(y);
    let sub = layer.sub_machine("Sub"); let b = sub.state("B").set_motion(aac.ramp(70, 20, 0.3));
    let c = sub.state("C").set_motion(aac.clip("other").blend_shape("Body", "W", 3));
    a.transition_to(sub).when(go).duration(0.3).interruption("destination_then_source"); sub.entry().transition_to(c).when(n > 1);
    b.exits().exit_time(0.8).duration(0.1); c.transition_to(b).when(!go); sub.transition_to(a);
    layer.any_state().transition_to(b).when(fire).duration(0.2).offset(0.1).to_self();
    let top = controller.layer("Top").weight(0.5);
    let p = top.state("P"); let q = top.state("Q").set_motion(aac.ramp(-5, -50, 2));
    p.transition_to(q).when(x > 0.3).duration(0.25); q.transition_to(p).when(x < 0).exit_time(0.2).duration(0.15);
    b.driver().random(n, 0, 3).random(y, -1, 2);
    c.layer_control(#{ playable: "fx", layer: top, weight: 0.9, duration: 0.2 });
    controller.layer("Twin").synced_to(layer).additive().affects_timing().synced_state(a).set_motion(aac.ramp(0, 3, 3));
)";

void poke(Animator& animator, Random& random) {
  const runtime::Program& program = animator.program();
  const size_t choice = random.below(60);
  if (choice < program.parameters.size()) {
    const bool is_float = program.parameters[choice].type == controller::ParameterType::floating;
    animator.set(choice, is_float ? random.between(-1, 1) : static_cast<double>(random.below(2)));
  }
  if (choice == 10) animator.set_layer_weight(1 + random.below(2), static_cast<float>(random.between(0, 1)));
  if (choice == 11)
    animator.play(
        {static_cast<Index>(random.below(program.states.size())), 0.2F * static_cast<float>(random.below(2))});
}

std::vector<float> pose_of(const Animator& animator) {
  return {animator.pose(), animator.pose() + animator.program().layout.size()};
}

TEST(Followers, ReachTheAuthoritysPoseToTheBit) {
  for (uint32_t seed = 0; seed < 6; ++seed) {
    const auto program = load_program(k_busy + (seed % 2 == 0 ? "aac.write_defaults(true);" : ""));
    Random random(seed);
    Animator authority(program, {.seed = seed});
    Animator follower(program, {.is_follower = true});
    Animator newcomer(program, {.is_follower = true});
    for (int frame = 0; frame < 3000; ++frame) {
      poke(authority, random);
      poke(follower, random);  // Which it must ignore.
      const auto seconds = static_cast<float>(random.between(0, 0.05));
      authority.update(seconds);
      std::string message;
      authority.write_changes(message);
      for (Animator* own : {&follower, &newcomer}) {
        if (!message.empty()) own->follow(message);
        own->update(seconds);
      }
      ASSERT_EQ(pose_of(follower), pose_of(authority)) << "seed " << seed << ", frame " << frame;
      ASSERT_EQ(pose_of(newcomer), pose_of(authority)) << "seed " << seed << ", frame " << frame;
      if (frame % 7 != 0) continue;
      authority.write_snapshot(message = {});
      (newcomer = Animator(program, {.is_follower = true})).follow(message);
    }
  }
}

TEST(Followers, DecideNothingAndHearNothingWhileNothingChanges) {
  const auto program = load_program(R"(layer.state("A").transition_to(layer.state("B")).when(x > 0);)");
  Animator authority(program);
  Animator follower(program, {.is_follower = true});
  const auto changes = [&] {
    std::string message;
    authority.update(0.1F);
    authority.write_changes(message);
    return message;
  };
  follower.follow(changes());
  EXPECT_EQ(changes(), "");

  // It hears of the parameter from an authority that has not taken the transition yet.
  std::string parameter;
  authority.set(program->find_parameter("X"), 1);
  authority.write_changes(parameter);
  follower.follow(parameter);
  for (int i = 0; i < 3; ++i) follower.update(0.1F);
  EXPECT_EQ(follower.status().values[program->find_parameter("X")], 1);
  EXPECT_EQ(follower.status().layers[0].phase.heading().state, program->find_state("A"));
  EXPECT_LE(parameter.size(), 12);

  const std::string transition = changes();
  follower.follow(transition);
  follower.update(0.1F);
  EXPECT_EQ(follower.status().layers[0].phase.heading().state, program->find_state("B"));
  EXPECT_LE(transition.size(), 32);
}

TEST(Followers, RefuseOrSurviveDamagedMessages) {
  const auto program = load_program(k_busy);
  Random random(1);
  Animator authority(program);
  Animator follower(program, {.is_follower = true});
  size_t refused = 0;
  for (int i = 0; i < 5000; ++i) {
    poke(authority, random);
    authority.update(0.05F);
    std::string message;
    i % 2 == 0 ? authority.write_snapshot(message) : authority.write_changes(message);
    if (message.empty()) continue;
    std::string before;
    std::string after;
    follower.write_snapshot(before);
    if (!fault_of([&] { follower.follow(random.damage(message)); }).empty()) {
      ++refused;
      follower.write_snapshot(after);
      ASSERT_EQ(after, before);
    }
    follower.update(0.05F);
    for (const float value : pose_of(follower)) ASSERT_TRUE(std::isfinite(value)) << i;
  }
  EXPECT_GT(refused, 1000);
}

TEST(Followers, RefuseAnotherControllersMessages) {
  std::string message;
  Animator(load_program(k_busy)).write_snapshot(message);
  Animator follower(load_program(k_busy + "layer.state(`New`);"), {.is_follower = true});
  EXPECT_THAT(fault_of([&] { follower.follow(message); }), HasSubstr("[message-invalid]"));
}

TEST(Reloading, TheSameControllerChangesNothing) {
  const auto program = load_program(k_busy);
  const auto again = load_program(k_busy);
  Random random(4);
  Animator steady(program);
  for (int frame = 0; frame < 2000; ++frame) {
    poke(steady, random);
    Animator reloaded = steady;
    reloaded.reload(again);
    const bool was_frozen = steady.status().layers[0].phase.is_frozen || steady.status().layers[1].phase.is_frozen;
    steady.update(0.02F);
    reloaded.update(0.02F);
    ASSERT_EQ(reloaded.status().values, steady.status().values);
    if (!was_frozen) {
      ASSERT_EQ(pose_of(reloaded), pose_of(steady)) << frame;
    }
  }
}

TEST(Reloading, MatchesPartsByNameAndRestartsWhatIsGone) {
  const auto old = load_program(R"(aac.float_param("Kept", 1); aac.float_param("Untouched", 1);
      layer.state("A").transition_to(layer.state("B").set_motion(aac.ramp(0, 100, 1))).when(go).duration(1);
      let top = controller.layer("Top"); top.state("P").transition_to(top.state("Gone")).when(go);)");
  const auto rebuilt =
      load_program(R"(aac.write_defaults(true); aac.float_param("Untouched", 2); aac.float_param("Kept", 2);
      controller.layer("New").state("N"); controller.layer("Top").state("P");
      layer.state("First"); layer.state("B").set_motion(aac.ramp(0, 200, 1)); layer.state("A");)");
  Animator animator(old);
  animator.set(old->find_parameter("Kept"), 5);
  animator.set(old->find_parameter("Go"), 1);
  animator.set_layer_weight(1, 0.25F);
  animator.update(0.25F);
  animator.reload(rebuilt);
  animator.update(0.25F);

  const runtime::Status& status = animator.status();
  EXPECT_EQ(status.values[rebuilt->find_parameter("Kept")], 5);
  EXPECT_EQ(status.values[rebuilt->find_parameter("Untouched")], 2);
  EXPECT_EQ(status.layers[0].phase.next.state, rebuilt->find_state("B"));
  EXPECT_EQ(animator.pose()[rebuilt->layout.find_channel("Body", "blendShape.V")->slot], 50);
  EXPECT_EQ(status.layers[2].weight, 0.25F);
  EXPECT_EQ(status.layers[2].phase.current.state, rebuilt->find_state("P"));
}

}  // namespace
}  // namespace sinew::test
