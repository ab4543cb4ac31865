#include <algorithm>
#include <nlohmann/json.hpp>

#include "tests/support/support.hpp"
#include "worker/dsl/evaluate.hpp"
#include "worker/formats/crab/writer.hpp"

namespace sinew::test {
namespace {

dsl::Evaluation evaluate(const std::string& script) {
  MemorySources sources(Files{{"a.rhai", script}});
  return dsl::evaluate_controller(sources, "a.rhai");
}

TEST(Dsl, GivesTheWireFormatExactly) {
  const dsl::Evaluation result = evaluate(k_preamble + R"(
    let x = aac.float_param("X", 0.1); let n = aac.int_param("N", 2); let on = aac.bool_param("On", true);
    let c = aac.clip("c"); c.blend_shape("Body", "Smile", 1.0, 80.0); c.blend_shape("Body", "Smile", 0.0, 0.0);
    let walk = aac.AnimationStore("Assets/Clips").clip("Walk"); walk.looping(true);
    let flat = aac.blend_tree("flat"); flat.simple_directional_2d(x, x); flat.add_motion(walk, 0.0, 1.0);
    let direct = aac.blend_tree("direct"); direct.direct(); direct.add_motion_direct(flat, x);
    let a = layer.state("A", 1, 2); a.set_motion(direct);
    let sub = layer.sub_machine("Sub", 3, 4); let b = sub.state("B", 0, 0);
    sub.any_state().transition_to(a).when_all([x == 0.1, n != 1, on == false]).exit_time(0.5).to_self();)");
  ASSERT_THAT(summaries(result.diagnostics), IsEmpty());
  const auto expected = nlohmann::ordered_json::parse(R"({
    "system_name": "S", "asset_key": "K_",
    "parameters": [{"type": "float", "name": "X", "default": 0.1}, {"type": "int", "name": "N", "default": 2},
                   {"type": "bool", "name": "On", "default": true}],
    "clips": [{"name": "c", "looping": null, "curves": [{"path": "Body", "target": "skinned_mesh_renderer",
                "property": "blendShape.Smile", "keys": [{"time": 0.0, "value": 0.0, "in_tangent": 0.0, "out_tangent": 0.0},
                {"time": 1.0, "value": 80.0, "in_tangent": 0.0, "out_tangent": 0.0}]}]},
              {"name": "Walk", "looping": true, "curves": [], "source": "Assets/Clips/Walk.anim"}],
    "blend_trees": [
      {"name": "flat", "blend_type": "simple_directional_2d", "param_x": "X", "param_y": "X", "children": [
        {"motion": {"type": "clip", "name": "Walk"}, "threshold": 0.0, "threshold_y": 1.0, "direct_param": null}],
       "use_automatic_thresholds": false},
      {"name": "direct", "blend_type": "direct", "param_x": null, "param_y": null, "children": [
        {"motion": {"type": "blend_tree", "name": "flat"}, "threshold": 0.0, "threshold_y": null, "direct_param": "X"}],
       "use_automatic_thresholds": false}],
    "controller": {"layers": [{"name": "Base", "state_machine": {"name": null, "position": {"x": 0, "y": 0},
      "states": [{"name": "A", "position": {"x": 1, "y": 2}, "motion": {"type": "blend_tree", "name": "direct"}, "transitions": []}],
      "sub_machines": [{"name": "Sub", "position": {"x": 3, "y": 4},
        "states": [{"name": "B", "position": {"x": 0, "y": 0}, "motion": null, "transitions": []}], "sub_machines": [],
        "any_state_transitions": [{"to": "A", "conditions": [{"parameter": "X", "mode": "equals", "threshold": 0.1},
            {"parameter": "N", "mode": "not_equal", "threshold": 1.0}, {"parameter": "On", "mode": "if_not", "threshold": 0.0}],
          "has_exit_time": true, "exit_time": 0.5, "duration": 0.0, "ordered_interruption": true,
          "source_interruption": false, "can_transition_to_self": true}]}],
      "any_state_transitions": []}}]}})");
  EXPECT_EQ(crab::to_json(result.graph.value()), expected.dump(2));
}

TEST(Dsl, ReportsEveryFaultInOneRunAtItsLine) {
  const std::vector<std::pair<std::string, std::string>> lines = {
      {R"(let f = aac.float_param("P", 0.0); let i = aac.int_param("I", 0); let b = aac.bool_param("B", false);)", ""},
      {R"(let c = aac.clip("c"); let s = layer.state("S.1", 0, 0); let t = aac.blend_tree("t").simple_1d(f);)", ""},
      {R"(aac.int_param("P", 0);)", "a parameter called `P` [duplicate-name] the first is at a.rhai:2:13"},
      {R"(aac.clip("c");)", "a clip called `c`"},
      {R"(let later = aac.blend_tree("t").direct();)", "a blend tree called `t`"},
      {R"(let other = controller.layer("Base").state("Far", 0, 0);)", "a layer called `Base`"},
      {R"(layer.sub_machine("M", 0, 0); layer.state("S_1", 0, 0);)", "a state called `S_1`"},
      {R"(layer.sub_machine("M", 0, 0);)", "a sub-machine called `M`"},
      {R"(layer.state("", 0, 0);)", "[empty-name]"},
      {R"(aac.new_controller();)", "exactly one controller"},
      {R"(aac.asset_key("");)", "`asset_key` is not set"},
      {R"(c.keyframe("Hat", "m_isActive", 0.0, 1.0);)", "did you mean `m_IsActive`?"},
      {R"(c.keyframe("Hat", "m_IsActive", -1.0, 1.0);)", "cannot be negative"},
      {R"(c.blend_shape("Body", "Smile", 0.0, 0.0 / 0.0);)", "not a number that Unity can store"},
      {R"(aac.int_param("Big", 1 << 40);)", "32-bit"},
      {R"(aac.blend_tree("untyped");)", "has no type"},
      {R"(aac.blend_tree("ints").simple_1d(i);)", "needs a float parameter"},
      {R"(later.add_motion_direct(c, b);)", "needs a float parameter"},
      {R"(t.add_motion(c, 0.0, 1.0);)", "use add_motion(motion, threshold)"},
      {R"(t.add_motion(later, 0.0);)", ""},
      {R"(t.add_motion(t, 0.0);)", "would hold itself"},
      {R"(s.transition_to(other);)", "[transition-target]"},
      {R"(s.transition_to(s).when(b > true);)", "only `==` and `!=` work"},
      {R"(s.transition_to(s).when(b == 1);)", "cannot be compared with 1"},
      {R"(s.transition_to(s).when(i > 0.5);)", "cannot be compared with 0.5"},
      {R"(s.transition_to(s).when(!aac.trigger_param("T"));)", "has no opposite"},
      {R"(s.transition_to(s).when(f);)", "expected a condition, found FloatParam"},
      {R"(layer.entry().transition_to(s).duration(1);)", "[no-timing]"},
      {R"(c.curve("Hat", "m_LocalScale.x").hold(1);)", "`m_LocalScale.y` of `Hat` has no keys"},
      {R"(aac.asset("Gone.mat");)", "[missing-asset]"},
      {R"(layer.synced_state(other);)", "[synced-layer]"},
      {R"(for n in 0..9 { s.transition_to(s).duration(-1); })", "a duration cannot be negative"},
  };
  std::string script = k_preamble;
  std::vector<testing::Matcher<std::string>> expected;
  for (size_t i = 0; i < lines.size(); ++i) {
    script += lines[i].first + "\n";
    if (lines[i].second.empty()) continue;
    expected.emplace_back(
        testing::AllOf(testing::StartsWith("a.rhai:" + std::to_string(i + 2) + ":"), HasSubstr(lines[i].second)));
  }
  const dsl::Evaluation result = evaluate(script);
  EXPECT_THAT(summaries(result.diagnostics), testing::ElementsAreArray(expected));
  EXPECT_FALSE(result.graph);
}

TEST(Dsl, TheReferenceHasEveryCall) {
  std::string words = read_file("docs/scripts.md") + read_file("docs/language.md") + read_file("docs/decompiling.md");
  std::ranges::replace_if(words, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
  std::vector<std::string> missing = dsl::library().names(nullptr);
  ASSERT_GT(missing.size(), 200);
  std::erase_if(missing, [&](const std::string& name) {
    return std::isalpha(name[0]) == 0 || words.find(" " + name + " ") != std::string::npos;
  });
  EXPECT_THAT(missing, IsEmpty());
}

TEST(Dsl, NeedsItsSettingsAndAController) {
  EXPECT_THAT(summaries(evaluate("\nlet aac = AnimatorAsCode();").diagnostics),
              ElementsAre(HasSubstr("a.rhai:2:11: the script makes no controller"),
                          HasSubstr("`system_name` is not set"), HasSubstr("`asset_key` is not set")));
}

TEST(Dsl, KeepsEarlierFaultsWhenTheScriptStops) {
  const std::string script =
      k_preamble + "aac.int_param(\"a\", 1 << 40); aac.clip(\"c\"); aac.clip(\"c\");\nlayer.stat(\"A\", 0, 0);";
  EXPECT_THAT(summaries(evaluate(script).diagnostics),
              ElementsAre(HasSubstr("32-bit"), HasSubstr("[duplicate-name]"), HasSubstr("did you mean `state`?")));
}

TEST(Dsl, AScriptWithNoControllerBuildsToNothing) {
  const JobOutput output = run_job("lib.rhai", {{"lib.rhai", "fn helper() { AnimatorAsCode() } print(1);"}});
  EXPECT_THAT(output.artifacts, IsEmpty());
  EXPECT_THAT(summaries(output.diagnostics), ElementsAre("lib.rhai:1:34: 1 [script-print] "));
}

TEST(Dsl, TheGraphCountsAsTheScriptsMemory) {
  MemorySources sources(
      Files{{"a.rhai", k_preamble + "let s = layer.state(\"A\", 0, 0); loop { s.transition_to(s); }"}});
  EXPECT_THAT(summaries(dsl::evaluate(sources, "a.rhai", {.limits = {.memory = 1 << 20}}).diagnostics),
              ElementsAre(HasSubstr("1 MiB")));
}

}  // namespace
}  // namespace sinew::test
