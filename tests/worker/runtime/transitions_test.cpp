#include <fmt/core.h>

#include "tests/support/playing.hpp"

namespace sinew::test {
namespace {

const std::string k_states = R"(
  let a = layer.state("A").set_motion(aac.held(0)); let b = layer.state("B").set_motion(aac.held(100));
  let c = layer.state("C").set_motion(aac.held(-100)); let d = layer.state("D").set_motion(aac.held(7));
)";

TEST(Transitions, ExitTimesFallOnTheUpdatesThatUnityGives) {
  for (const auto& [frames, update] : {std::pair(2, 2), {3, 3}, {59, 59}, {60, 61}}) {
    expect_scenario(fmt::format(R"(layer.state("A").set_motion(aac.ramp(0, 1, {} / 60.0))
                                       .transition_to(layer.state("B")).exit_time(1);)",
                                frames),
                    fmt::format(R"(a.step({}).expect_state("A").step().expect_state("B");)", update - 1));
  }
}

TEST(Transitions, TheFirstUpdateTakesEntryAndTheStatesOwnTransition) {
  expect_scenario(k_states + "layer.entry().transition_to(b).when(go); b.transition_to(c).when(x > 0);",
                  R"(a.step().expect_state("A");
                     animator("c.rhai").set("Go", true).step().expect_state("B");
                     let both = animator("c.rhai"); both.set("Go", true).set("X", 1).step(); both.shows(-100);)");
}

TEST(Transitions, ALayerTakesOneAnUpdate) {
  expect_scenario(k_states + "for p in [[a, b], [b, c], [c, d]] { p[0].transition_to(p[1]).when(go); }",
                  R"(a.step().set("Go", true); for name in ["B", "C", "D"] { a.step().expect_state(name); })");
}

TEST(Transitions, AnyStateComesFirstAndThenTheListsOrder) {
  expect_scenario(k_states + R"(a.transition_to(b).when(x > 0.5); a.transition_to(c).when(x > 0);
                                layer.any_state().transition_to(d).when(go);)",
                  R"(a.set("X", 0.5).step().expect_state("C");
                     animator("c.rhai").set("X", 1).step().expect_state("B");
                     animator("c.rhai").set("X", 1).set("Go", true).step().expect_state("D");)");
}

TEST(Transitions, IntegersCompareExactly) {
  expect_scenario(k_states + R"(let n = aac.int_param("N", 3); a.transition_to(b).when(n == 4);
                                b.transition_to(c).when(n != 4 && n < 0); c.transition_to(d).when(n >= 2);)",
                  R"(a.step().expect_state("A").set("N", 4).step().expect_state("B").set("N", 0).step();
                     a.expect_state("B").set("N", -1).step().expect_state("C").set("N", 1).step().expect_state("C");
                     a.set("N", 2).step().expect_state("D");)");
}

TEST(Transitions, MuteBeatsSoloWhichSilencesTheRest) {
  expect_scenario(k_states + R"(a.transition_to(b).when(go); a.transition_to(c).when(go).solo().mute();
                                a.transition_to(d).when(go).solo();)",
                  R"(a.set("Go", true).step().expect_state("D");)");
}

TEST(Transitions, ATriggerWaitsUntilItIsUsedAndEveryLayerSeesIt) {
  expect_scenario(k_states + R"(a.transition_to(b).when(fire && go); b.transition_to(c).when(fire);
                                let top = controller.layer("Top");
                                top.state("P").transition_to(top.state("Q")).when(fire && go);)",
                  R"(a.trigger("Fire").step(5).expect_param("Fire", true).expect_state("A");
                     a.set("Go", true).step().expect_state("B").expect_state("Q").expect_param("Fire", false);
                     a.trigger("Fire").reset_trigger("Fire").step().expect_state("B");)");
}

TEST(Transitions, AnExitTimeHoldsOnlyOnTheUpdateThatCrossesIt) {
  const std::string looping = R"(let a = layer.state("A").set_motion(aac.ramp(0, 1, 1).looping(true));
                                 let way = a.transition_to(layer.state("B"));)";
  expect_scenario(looping + "way.exit_time(0.5).when(go);",
                  R"(a.advance(0.6).set("Go", true).advance(0.85).expect_state("A").advance(0.1).expect_state("B");)");
  expect_scenario(looping + "way.exit_time(2.5);",
                  R"(a.advance(2.45).expect_state("A").advance(0.1).expect_state("B");)");
  expect_scenario(looping + "way.exit_time(1.5).when(go);",
                  R"(a.advance(2).set("Go", true).advance(5).expect_state("A");)");
  expect_scenario(looping + "way.exit_time(0);", R"(a.step().expect_state("A").step().expect_state("B");)");
}

TEST(Transitions, AnExitTimeAtTheEndOfAClipThatDoesNotLoopStaysTrue) {
  expect_scenario(k_states + "a.transition_to(b).exit_time(1).when(go);",
                  R"(a.advance(3.3).expect_state("A").set("Go", true).step().expect_state("B");)");
}

TEST(Transitions, ACrossFadeIsLinearAndBothStatesRun) {
  expect_scenario(R"(let b = layer.state("B").set_motion(aac.ramp(100, 200, 2));
                     let a = layer.state("A").set_motion(aac.ramp(0, 40, 4)); layer.default_state(a);
                     a.transition_to(b).when(go).duration_share(0.25).offset(0.25);)",
                  R"(a.advance(1).set("Go", true).advance(0.25);
                     a.shows(0.75 * 12.5 + 0.25 * 137.5);
                     expect_eq([a.state(), a.next_state(), a.in_transition()], ["A", "B", true]);
                     a.advance(0.75).shows(175);
                     expect_eq([a.state(), a.next_state(), a.in_transition()], ["B", (), false]);
                     expect_near(a.normalized_time(), 0.75);)");
}

TEST(Transitions, TheRunningTransitionDecidesWhatInterrupts) {
  // A's transition to C is ahead of the running one, and B's leads to D.
  for (const auto& [source, state] : {std::pair("none", "B"),
                                      {"source", "C"},
                                      {"destination", "D"},
                                      {"source_then_destination", "C"},
                                      {"destination_then_source", "D"}}) {
    expect_scenario(k_states + fmt::format(R"(a.transition_to(c).when(x > 0); b.transition_to(d).when(x > 0);
                                              a.transition_to(b).when(go).duration(1).interruption("{}");)",
                                           source),
                    fmt::format(R"(a.set("Go", true).step(9).set("X", 1).step().expect_state("{}");)", state));
  }
}

TEST(Transitions, OrderedInterruptionStopsAtTheRunningTransition) {
  for (const bool is_ordered : {true, false}) {
    expect_scenario(
        k_states + fmt::format(R"(a.transition_to(b).when(go).duration(1).source_interruption()
                                               .ordered_interruption({}); a.transition_to(c).when(x > 0);)",
                               is_ordered),
        fmt::format(R"(a.set("Go", true).step(9).set("X", 1).step().expect_state("{}");)", is_ordered ? "B" : "C"));
  }
}

TEST(Transitions, AnInterruptionFadesFromAStillPose) {
  expect_scenario(k_states + R"(a.transition_to(b).when(go).duration(1);
                                layer.any_state().transition_to(c).when(fire).duration(1);)",
                  R"(a.step().set("Go", true).advance(0.5).shows(50);
                     a.trigger("Fire").advance(0.5).expect_value("Body", "blendShape.V", -25, 1);
                     a.advance(0.5).shows(-100); expect_eq(a.state(), "C");)");
}

TEST(Transitions, AnyStateRestartsItsDestinationOnlyIfItMay) {
  const std::string any = k_states + "let way = layer.any_state().transition_to(b).when(go);";
  expect_scenario(any, R"(a.set("Go", true).advance(0.5); expect_near(a.normalized_time(), 0.5);)");
  expect_scenario(any + "way.to_self();", R"(a.set("Go", true).advance(0.5); expect(a.normalized_time() < 0.02);)");
}

TEST(Transitions, RoutesThroughEntryAndExitCostNoUpdate) {
  expect_scenario(k_states + R"(
      let outer = layer.sub_machine("Outer"); let usual = outer.state("Usual"); let inner = outer.sub_machine("Inner");
      let deep = inner.state("Deep");
      a.transition_to(outer).when(go); outer.entry().transition_to(inner).when(x > 0);
      deep.exits().when(fire); usual.exits().when(fire); inner.exits(); outer.transition_to(c).when(y > 0);
      c.exits().when(fire);)",
                  R"(a.set("Go", true).set("X", 1).set("Y", 1).step().expect_state("Base/Outer/Inner/Deep");
                     a.trigger("Fire").step().expect_state("C").set("Go", false).trigger("Fire").step().expect_state("A");
                     a.set("X", 0).set("Y", 0).set("Go", true).step().expect_state("Usual");
                     a.trigger("Fire").step().expect_state("A");)");
}

TEST(Transitions, AnyStateInASubMachineFiresOnlyFromThere) {
  expect_scenario(k_states + R"(let sub = layer.sub_machine("Sub"); a.transition_to(sub.state("In")).when(go);
                                sub.any_state().transition_to(d).when(x > 0);)",
                  R"(a.set("X", 1).step(3).expect_state("A").set("Go", true).step(2).expect_state("D");)");
}

TEST(Transitions, PlayAndCrossFadeTakeEffectInTheNextUpdate) {
  expect_scenario(k_states, R"(a.step().play("B", 0.5).expect_state("A").step().shows(100);
                               expect_near(a.normalized_time(), 0.5 + 1 / 60.0);
                               a.cross_fade("C", 0.5).advance(0.25).shows(0); a.advance(0.25).shows(-100);)");
}

TEST(States, SpeedTimeAndOffsetPlaceTheClip) {
  const std::string state = R"(let s = layer.state("A").set_motion(aac.ramp(0, 100, 2).looping(true));)";
  expect_scenario(state + "s.speed(2);", "a.advance(0.25).shows(25); a.advance(1).shows(25);");
  expect_scenario(state + "s.speed(-1);", "a.advance(0.5).shows(75);");
  expect_scenario(
      state + "s.speed(2).speed_parameter(x);",
      R"(a.advance(1).shows(0); a.set("X", 0.5).advance(1).shows(50); a.set("X", -1).advance(0.25).shows(25);)");
  expect_scenario(state + "s.cycle_offset(0.25);", "a.advance(0.5).shows(50);");
  expect_scenario(state + "s.cycle_offset(0.25).cycle_offset_parameter(x);",
                  R"(a.set("X", 0.5).advance(0.5).shows(75);)");
  expect_scenario(state + "s.time_parameter(x);",
                  R"(a.set("X", 0.3).advance(1).shows(30); a.set("X", 1).step().shows(0);)");
  expect_scenario(R"(layer.state("A").set_motion(aac.ramp(0, 100, 2)).time_parameter(x);)",
                  R"(a.set("X", 1.5).step().shows(100);)");
}

TEST(States, AClockIsStillRightAfterADay) {
  expect_scenario(R"(layer.state("A").set_motion(aac.ramp(0, 100, 1).looping(true));)",
                  R"(let slow = animator("c.rhai", #{ rate: 4 }); slow.advance(86400.25).shows(25);
                     expect_near(slow.normalized_time(), 86400.25);)");
}

TEST(Behaviours, ADriverRunsItsEntriesInOrderOnEntering) {
  expect_scenario(k_states + R"(let n = aac.int_param("N", 5); a.transition_to(b).when(fire).duration(1);
                                b.driver().add(n, 2).copy(n, x).remap(x, 0, 10, y, 0, 1).set(go, true).add(n, 1);)",
                  R"(a.step().expect_param("N", 5).trigger("Fire").step(90).expect_param("N", 8).expect_param("X", 7);
                     a.expect_param("Y", 0.7).expect_param("Go", true);)");
}

TEST(Behaviours, SyncedValuesAreClampedAndRemoteCopiesSkipLocalDrivers) {
  expect_scenario(k_states + R"(let n = aac.int_param("N", 250).expose(); x.expose();
                                a.driver().add(n, 10).add(x, 3); a.driver(#{ local_only: true }).set(y, 3);)",
                  R"(a.step().expect_param("N", 255).expect_param("X", 1).expect_param("Y", 3);
                     animator("c.rhai", #{ local: false }).step().expect_param("N", 255).expect_param("Y", 0);)");
}

TEST(Behaviours, RandomDriversFollowTheirSeedsAndCoverTheirRanges) {
  expect_scenario(k_states + R"(a.driver().random(aac.int_param("N"), 1, 3).random(go, 0.25);)",
                  R"(let counts = [0, 0, 0, 0]; let heads = 0;
                     for seed in 0..600 {
                       let own = animator("c.rhai", #{ seed: seed }).step();
                       expect_eq(animator("c.rhai", #{ seed: seed }).step().get("N"), own.get("N"));
                       counts[own.get("N")] += 1;
                       if own.get("Go") { heads += 1; }
                     }
                     expect_eq(counts[0], 0); for n in 1..=3 { expect_near(counts[n], 200, 45); }
                     expect_near(heads, 150, 45);)");
}

TEST(Behaviours, ALayerControlBlendsAndJumpsIfItsStateIsLeft) {
  expect_scenario(k_states + R"(let top = controller.layer("Top").weight(0); top.state("P");
                                a.transition_to(b).when(go); b.transition_to(c).when(fire);
                                b.layer_control(#{ playable: "fx", layer: top, weight: 1, duration: 1 });)",
                  R"(a.set("Go", true).step(31); expect_near(a.layer_weight("Top"), 0.5);
                     a.trigger("Fire").step(2); expect_eq(a.layer_weight("Top"), 1.0);
                     let action = animator("c.rhai", #{ playable: "action" });
                     expect_eq(action.set("Go", true).advance(2).layer_weight("Top"), 0.0);)");
}

TEST(Events, EachFiresOnceALoopAtAnyFrameRate) {
  expect_scenario(R"(layer.state("A").set_motion(aac.ramp(0, 1, 1).looping(true)
                          .event(0, "Start").event(0.5, "Middle").event(1, "End"));)",
                  R"(for rate in [0.5, 7, 60, 144] {
                       let own = animator("c.rhai", #{ rate: rate }).advance(10).advance(0.01);
                       let laps = (own.time() + 1e-3).floor().to_int();
                       own.expect_event("Start", laps + 1).expect_event("End", laps);
                       own.expect_event("Middle", (own.time() + 0.5).floor().to_int());
                     })");
}

TEST(Events, OneAtTheExitTimeFiresAndALayerOfNoWeightIsSilent) {
  expect_scenario(R"(layer.state("A").set_motion(aac.ramp(0, 1, 0.51).event(0.51, "End"))
                          .transition_to(layer.state("B")).exit_time(1);
                     controller.layer("Top").weight(0).state("P").set_motion(aac.held(1).event(0.1, "Quiet"));)",
                  R"(a.advance(2).expect_event("End", 1).expect_event("Quiet", 0);)");
}

}  // namespace
}  // namespace sinew::test
