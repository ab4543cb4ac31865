#include "tests/support/playing.hpp"

namespace sinew::test {
namespace {

// Child `i` sets the property `i` to 1 and the others to 0, so the properties are the weights.
std::string tree_of(const std::string& type, const std::string& places) {
  return "let places = " + places + "; let tree = aac.blend_tree(\"t\")." + type + R"((x, y);
      for (place, i) in places { tree.add_motion(aac.clip(`c${i}`).blend_shape("Body", `${i}`, 1), place[0], place[1]); }
      layer.state("A").set_motion(tree).write_defaults(true);)";
}

const std::string k_weighs = R"(let weighs = |x, y, weights| {
  a.set("X", x).set("Y", y).step();
  for (weight, i) in weights { a.expect_value("Body", `blendShape.${i}`, weight); }
};)";

TEST(Trees, OneDimensionMixesNeighboursAndHoldsItsEnds) {
  expect_scenario(
      R"(layer.state("A").set_motion(aac.blend_tree("t").simple_1d(x)
                       .add_motion(aac.held(10), -1).add_motion(aac.held(20), 0).add_motion(aac.held(60), 2));)",
      R"(for p in [[-5, 10], [-0.5, 15], [0, 20], [0.5, 30], [9, 60]] { a.set("X", p[0]).step().shows(p[1]); })");
}

TEST(Trees, SimpleDirectionalSolvesForItsTwoNeighbours) {
  expect_scenario(tree_of("simple_directional_2d", "[[0, 0], [1, 0], [0, 2], [-1, 0], [0, -1]]"),
                  k_weighs + R"(weighs.call(0, 0, [1, 0, 0, 0, 0]); weighs.call(0.25, 1, [0.25, 0.25, 0.5, 0, 0]);
                                weighs.call(-3, -1, [0, 0, 0, 0.75, 0.25]);)");
  expect_scenario(tree_of("simple_directional_2d", "[[1, 0], [0, 1], [-1, 0], [0, -1]]"),
                  k_weighs + "weighs.call(0.6, 0, [0.7, 0.1, 0.1, 0.1]);");
}

TEST(Trees, FreeformCartesianUsesGradientBands) {
  // At (0.25, 0.5) the bands give 0.5, 0.25 and 0.5.
  expect_scenario(tree_of("freeform_cartesian_2d", "[[0, 0], [1, 0], [0, 1]]"),
                  k_weighs + "weighs.call(0.25, 0.5, [0.4, 0.2, 0.4]); weighs.call(5, 0, [0, 1, 0]);");
}

TEST(Trees, FreeformDirectionalKeepsSpeedAndDirectionApart) {
  expect_scenario(tree_of("freeform_directional_2d", "[[0, 0], [0, 1], [0, 3], [1, 0]]"),
                  k_weighs + R"(weighs.call(0, 0.5, [0.5, 0.5, 0, 0]); weighs.call(0, 3, [0, 0, 1, 0]);
                                weighs.call(0, 2, [0, 0.5, 0.5, 0]); weighs.call(1, 0, [0, 0, 0, 1]);
                                a.set("X", sqrt(0.5)).set("Y", sqrt(0.5)).step();
                                expect_near(a.value("Body", "blendShape.1"), a.value("Body", "blendShape.3"));)");
}

TEST(Trees, DirectWeightsAreFreeUnlessNormalised) {
  const std::string direct = R"(let tree = aac.blend_tree("t").direct();
      tree.add_motion_direct(aac.held(10), x).add_motion_direct(aac.held(100), y); layer.state("A").set_motion(tree);)";
  expect_scenario(direct, R"(a.set("X", 2).set("Y", 3).step().shows(320); a.set("X", -1).set("Y", 0.5).step().shows(50);
                             a.set_default("Body", "blendShape.V", 8).step().shows(54);)");
  expect_scenario(direct + "tree.normalized();", R"(a.set("X", 1).set("Y", 3).step().shows(77.5);)");
}

TEST(Trees, NestedWeightsMultiplyAndChildrenPlayInStep) {
  // The weights are 0.5, 0.25 and 0.25, so the state lasts 0.5 * 1 + 0.25 * 2 + 0.25 * 8 / 2 = 2 seconds.
  expect_scenario(R"(let inner = aac.blend_tree("inner").simple_1d(y)
                         .add_motion(aac.ramp(0, 200, 2), 0).add_motion(aac.ramp(0, 400, 8), 1, #{ speed: 2 });
                     layer.state("A").set_motion(
                         aac.blend_tree("t").simple_1d(x).add_motion(aac.ramp(0, 100, 1), 0).add_motion(inner, 1));)",
                  R"(a.set("X", 0.5).set("Y", 0.5).advance(0.5).shows(50); expect_near(a.normalized_time(), 0.25);)");
}

TEST(Layers, OverrideMixesByWeightAndAdditiveAddsItsDifference) {
  expect_scenario(R"(layer.weight(0.1).state("A").set_motion(aac.held(10));
                     controller.layer("Over").weight(0.25).state("P").set_motion(aac.held(50));
                     controller.layer("Add").additive().weight(0.5).state("Q").set_motion(aac.ramp(30, 70, 1));)",
                  R"(a.advance(0.5).shows(30); a.set_layer_weight("Over", 1).advance(5).shows(70);
                     a.set_layer_weight("Add", 0).set_layer_weight("Over", 0).step().shows(10);)");
}

TEST(Layers, AStateThatLacksAPropertyLeavesItToTheLayersBelow) {
  expect_scenario(R"(aac.write_defaults(true); layer.state("A").set_motion(aac.held(10));
                     let top = controller.layer("Top");
                     top.state("Empty").transition_to(top.state("P").set_motion(aac.held(50))).when(go).duration(1);)",
                  R"(a.step().shows(10); a.set("Go", true).advance(0.25).shows(20);)");
}

TEST(Layers, AMaskFiltersTransformsOnePathAtATimeAndLetsShapesPass) {
  expect_scenario(R"(layer.state("A");
                     let clip = aac.held(5).position("Arm", [1, 0, 0]).position("Arm/Hand", [0, 2, 0]);
                     controller.layer("Top").mask(aac.mask("m").transform("Arm")).state("P").set_motion(clip);)",
                  R"(a.step().expect_position("Arm/Hand", [1, 0, 0]).shows(5);)");
}

TEST(Layers, AMaskFiltersMusclesByBodyPart) {
  expect_scenario(R"(let all = |name, value| {
                       let clip = aac.clip(name);
                       for muscle in ["Left Arm Down-Up", "Right Arm Down-Up"] { clip.muscle(muscle).hold(value); }
                       clip
                     };
                     layer.state("A").set_motion(all.call("low", -0.5));
                     controller.layer("Top").mask(aac.mask("m").body_parts(["left_arm"])).state("P")
                         .set_motion(all.call("high", 0.75));)",
                  R"(a.step().expect_muscle("Left Arm Down-Up", 0.75).expect_muscle("Right Arm Down-Up", -0.5);)");
}

TEST(Layers, ASyncedLayerFollowsWithItsOwnMotions) {
  const std::string synced = R"(
      let a = layer.state("A").set_motion(aac.clip("short").lasting(1)); let b = layer.state("B");
      a.transition_to(b).when(go);
      let twin = controller.layer("Twin").synced_to(layer);
      twin.synced_state(a).set_motion(aac.ramp(0, 100, 3)); twin.synced_state(b).set_motion(aac.held(-1));)";
  expect_scenario(synced, R"(a.advance(0.5).shows(50); a.set("Go", true).step().shows(-1);
                             expect_eq(a.state("Twin"), "B");)");
  expect_scenario(synced + "twin.affects_timing().weight(0.5);",
                  "a.advance(1); expect_near(a.normalized_time(), 0.5);");
}

TEST(WriteDefaults, LeavingAStateRestoresOrKeepsItsValue) {
  const std::string states = R"(layer.state("A").set_motion(aac.held(40)).transition_to(layer.state("B")).when(go);)";
  const std::string leave = R"(a.set_default("Body", "blendShape.V", 3).step().shows(40); a.set("Go", true).step(3))";
  expect_scenario(states + "aac.write_defaults(true);", leave + ".shows(3);");
  expect_scenario(states + "aac.write_defaults(false);", leave + ".shows(40);");
  expect_scenario(states + R"(aac.write_defaults(true); controller.layer("Top").state("P").write_defaults(false);)",
                  leave + ".shows(40);");
}

TEST(WriteDefaults, AnAdditiveLayerDoesNotPileUpWithoutThem) {
  expect_scenario(R"(layer.state("A");
                     controller.layer("Add").additive().state("Q").set_motion(aac.ramp(0, 10, 0.1));)",
                  "a.advance(3).shows(10);");
}

TEST(Curves, AnAnimatedParameterIsReadAnUpdateLater) {
  expect_scenario(R"(let writes = aac.clip("writes"); writes.parameter(x).hold(2);
                     let a = layer.state("A"); let b = layer.state("B").set_motion(writes);
                     a.transition_to(b).when(go); b.transition_to(a).when(!go);
                     controller.layer("Top").state("P").set_motion(aac.blend_tree("t").direct().add_motion_direct(aac.held(10), x));)",
                  R"(a.step().set("Go", true).step().expect_param("X", 2).shows(0); a.step().shows(20);
                     a.set("Go", false).step().expect_param("X", 0);)");
}

TEST(Curves, KeysAreHermiteStepsOrWeightedBeziers) {
  const auto curve = [](const std::string& keys) {
    return R"(let clip = aac.clip("c"); clip.curve("Body", "blendShape.V"))" + keys +
           R"(; layer.state("A").set_motion(clip);)";
  };
  expect_scenario(curve(".eased(0, 0).eased(1, 64)"), "a.advance(0.25).shows(10); a.advance(4).shows(64);");
  expect_scenario(curve(".key(0, 0, 0, 64).key(1, 0, 0, 0)"), "a.advance(0.25).shows(9);");
  expect_scenario(curve(".constant(0, 1).constant(0.5, 2).constant(1, 3)"), "a.step(29).shows(1); a.step().shows(2);");
  // At its parameter 1/2 this Bezier is at the time 0.25 and the value 5.
  expect_scenario(curve(".key(0, 0, 0, 0, (), 0).key(1, 10, 0, 0, 2 / 3.0, ())"),
                  R"(a.advance(0.25).expect_value("Body", "blendShape.V", 5, 0.01);)");
}

TEST(Curves, AnObjectIsThatOfTheHeaviestClip) {
  const auto meta = [](char digit) { return "fileFormatVersion: 2\nguid: " + std::string(32, digit) + "\n"; };
  expect_scenario(R"(let wear = |name| aac.clip(name).material("Body", "MeshRenderer", 0, aac.asset(`${name}.mat`));
                     layer.state("A").set_motion(aac.blend_tree("t").simple_1d(x)
                         .add_motion(wear.call("red"), 0).add_motion(wear.call("blue"), 1));)",
                  R"(for p in [[0.4, "red.mat"], [0.6, "blue.mat"]] {
                       a.set("X", p[0]).step().expect_value("Body", "m_Materials.Array.data[0]", p[1]);
                     })",
                  {{"red.mat", ""}, {"red.mat.meta", meta('a')}, {"blue.mat", ""}, {"blue.mat.meta", meta('b')}});
}

TEST(Curves, EulerAnglesTurnZThenXThenY) {
  expect_scenario(R"(layer.state("A").set_motion(aac.clip("c").rotation("Arm", 0, [0, 0, 0])
                         .rotation("Arm", 1, [180, 180, 0]).position("Arm/Hand", [0, 1, 0]));)",
                  R"(a.advance(0.5).expect_position("Hand", [1, 0, 0]).expect_rotation("Arm", [90, 90, 0]);)");
}

TEST(Overrides, SwapClipsAndExitTimesFollowTheNewLengths) {
  expect_scenario(
      R"(let usual = aac.held(1); layer.state("A").set_motion(usual).transition_to(layer.state("B")).exit_time(1);
                     aac.override_controller("Slow").replace(usual, aac.ramp(9, 9, 3));)",
      R"(a.advance(2).expect_state("B");
                     animator("c.rhai", #{ override: "Slow" }).advance(2).expect_state("A").shows(9);)");
}

}  // namespace
}  // namespace sinew::test
