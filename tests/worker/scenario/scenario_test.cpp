#include "tests/support/playing.hpp"

namespace sinew::test {
namespace {

using testing::AllOf;

const std::string k_states = R"(let a = layer.state("Idle").set_motion(aac.held(1).event(0.5, "Blink"));
    let b = layer.state("Run").set_motion(aac.held(2).position("Arm", [1, 0, 0])); let c = layer.state("Fall");
)";

std::string only_fault(const std::string& body, const std::string& steps) {
  const std::vector<std::string> faults = faults_of(k_states + body, steps);
  EXPECT_EQ(faults.size(), 1) << steps;
  return faults.empty() ? "" : faults[0];
}

TEST(Scenarios, EveryExpectationCanFail) {
  for (const auto& [steps, message] : std::map<std::string, std::string>{
           {R"(expect(1 > 2, "sense"))", "expected sense"},
           {"expect_eq([1], [2])", "expected [2], but it is [1]"},
           {"expect_near(1.01, 1)", "expected about 1, but it is 1.01"},
           {R"(a.expect_state("Run"))", "expected `Run`, but at 0.017 s `Base` is in `Idle`"},
           {R"(a.expect_not_state("Idle"))", "expected any state but `Idle`"},
           {R"(a.advance_until("Run", 1))", "at 1.017 s `Base` is in `Idle`"},
           {R"(a.expect_param("Go", true))", "expected `Go` to be true, but at 0.017 s it is false"},
           {R"(a.expect_value("Body", "blendShape.V", 1.01))", "to be 1.01, but at 0.017 s it is 1 "},
           {R"(a.expect_event("Blink"))", "by 0.017 s it has not fired"},
           {R"(a.advance(1).expect_event("Blink", 2))", "it has fired once"},
           {R"(a.advance(1).expect_event("Blink").expect_event("Blink"))", "it has not fired"},
           {R"(a.expect_position("Arm", [0, 0.01, 0]))", "which is 0.01 away"},
           {R"(a.expect_rotation("Arm", [0, 1, 0]))", "which is 1 degrees away"},
           {"a.expect_root_position([1, 0, 0])", "the root's position"},
           {"a.expect_root_rotation([0, 5, 0])", "the root's rotation"},
           {R"(try { a.expect_state("Run"); } catch { })", "expected `Run`"}}) {
    EXPECT_THAT(only_fault("", "a.step(); " + steps + ";"),
                AllOf(HasSubstr("t.test.rhai:2:"), HasSubstr(message), HasSubstr("[expectation]")));
  }
}

TEST(Scenarios, AMistakenNameIsAnErrorWithASuggestion) {
  for (const auto& [steps, message] :
       std::map<std::string, std::string>{{R"(a.set("Firee", 1))", "did you mean `Fire`"},
                                          {R"(a.expect_not_state("Idel"))", "did you mean `Idle`"},
                                          {R"(a.expect_event("Blinc", 0))", "did you mean `Blink`"},
                                          {R"(a.value("Body", "blendShape.v"))", "did you mean `blendShape.V`"},
                                          {R"(a.set("Go", 0.5))", "`Go`, whose type is bool, cannot hold 0.5"},
                                          {R"(a.muscle("Jaw Close"))", "plays no humanoid clip"},
                                          {"a.advance(-1)", "time cannot go backwards"},
                                          {R"(animator("gone.rhai"))", "`gone.rhai` is not there"},
                                          {R"(animator("../c.rhai"))", "is not within the project"},
                                          {R"(animator("c.rhai", #{ sead: 1 }))", "did you mean `seed`"}}) {
    EXPECT_THAT(only_fault("", steps + ";"), AllOf(HasSubstr("t.test.rhai:2:"), HasSubstr(message)));
  }
}

TEST(Scenarios, APropertyOfSeveralComponentsNeedsOneNamed) {
  const std::string body = R"(controller.layer("Hat").state("On").set_motion(
      aac.clip("on").toggle("Hat", "MeshRenderer", false).toggle("Hat", "VRCPhysBone", true));)";
  EXPECT_THAT(only_fault(body, R"(a.value("Hat", "m_Enabled");)"),
              HasSubstr("MeshRenderer.m_Enabled, VRCPhysBone.m_Enabled"));
  EXPECT_THAT(
      faults_of(
          body,
          R"(a.step().expect_value("Hat", "MeshRenderer.m_Enabled", false).expect_value("Hat", "VRCPhysBone.m_Enabled", true);)"),
      IsEmpty());
}

TEST(Scenarios, IsLocalFollowsTheRoleOnlyInVrchat) {
  const std::string body = k_states + R"(aac.vrchat_param("IsLocal");)";
  EXPECT_THAT(
      faults_of(
          body,
          R"(a.expect_param("IsLocal", false); animator("c.rhai", #{ local: true }).expect_param("IsLocal", true);)"),
      IsEmpty());
  EXPECT_THAT(
      faults_of(
          body + "a.driver();",
          R"(a.expect_param("IsLocal", true); animator("c.rhai", #{ local: false }).expect_param("IsLocal", false);)"),
      IsEmpty());
}

TEST(Scenarios, EventsFollowTheRangeAndDirectionThatArePlayed) {
  expect_scenario(
      R"(layer.state("A").speed(-1).set_motion(aac.held(1).lasting(1).looping(true).event(0, "Start").event(1, "End"));)",
      R"(a.advance(0.5).expect_event("End", 1).expect_event("Start", 0);)");
  expect_scenario(R"(layer.state("A").set_motion(aac.held(1).event(0.1, "In").event(0.5, "In").event(0.9, "In")
                         .settings(#{ start_time: 0.25, stop_time: 0.75 }));)",
                  R"(a.advance(2).expect_event("In", 1);)");
}

TEST(Scenarios, AFailureSaysWhatWasTakenAndWhyTheExpectedWasNot) {
  const std::string expect_run = R"(a.set("X", 0.25).advance(0.5).expect_state("Run");)";
  EXPECT_THAT(only_fault("a.transition_to(b).when(x > 0.5 && !go);", expect_run),
              AllOf(HasSubstr("c.rhai:5"), HasSubstr("X > 0.5"), HasSubstr("0.25"), HasSubstr("starts in Idle")));
  EXPECT_THAT(only_fault("a.transition_to(b).exit_time(0.9);", expect_run), HasSubstr("exit time"));
  EXPECT_THAT(only_fault("a.transition_to(b).when(x > 0).mute();", expect_run), HasSubstr("muted"));
  EXPECT_THAT(only_fault("a.transition_to(c).when(x > 0); a.transition_to(b).when(x > 0.1);", expect_run),
              AllOf(HasSubstr("Idle -> Fall"), HasSubstr("comes after the one that was taken")));
  EXPECT_THAT(only_fault("", expect_run), HasSubstr("no transition"));
}

TEST(Scenarios, AFailureEndsItsTestAndALimitTheFile) {
  const Played played = run_scenarios({{"c.rhai", controller_script(k_states)}, {"t.test.rhai", R"(
      test("first", || { throw "broken"; });
      test("second", || { animator("c.rhai").step().expect_state("Idle"); });
      test("third", || { animator("c.rhai").advance(1e12); });)"}});
  ASSERT_EQ(played.results.verdicts.size(), 2);
  EXPECT_FALSE(played.results.verdicts[1].failure);
  EXPECT_THAT(summaries(played.diagnostics), ElementsAre(HasSubstr("broken"), HasSubstr("[limit]")));
}

TEST(Scenarios, AFileWithNoTestOrOneNameTwiceIsAFault) {
  EXPECT_THAT(summaries(run_scenarios({{"t.test.rhai", "let a = 1;"}}).diagnostics),
              ElementsAre(HasSubstr("[no-tests]")));
  EXPECT_THAT(summaries(run_scenarios({{"t.test.rhai", "test(`a`, || {});\ntest(`a`, || {});"}}).diagnostics),
              ElementsAre(HasSubstr("t.test.rhai:2:")));
}

}  // namespace
}  // namespace sinew::test
