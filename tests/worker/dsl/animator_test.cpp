#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "tests/support/support.hpp"
#include "worker/dsl/evaluate.hpp"
#include "worker/formats/rhai/writer.hpp"
#include "worker/formats/unity/asset_reader.hpp"

namespace sinew::test {
namespace {

using controller::Graph;

std::string build(const std::string& script, Files files = {}) {
  files["a.rhai"] = script;
  const JobOutput output = run_job("a.rhai", files);
  if (has_errors(output.diagnostics)) throw std::runtime_error(summary(output.diagnostics[0]) + "\n" + script);
  return output.artifacts.at("a.controller");
}

Graph read(const std::string& text) {
  MemorySources sources(Files{{"a.controller", text}});
  Diagnostics warnings;
  return unity::read_graph(sources, "a.controller", warnings);
}

Graph built(const std::string& body, const Files& files = {}) { return read(build(k_preamble + body, files)); }

bool holds(const controller::Condition& condition, float value) {
  const auto threshold = static_cast<float>(condition.threshold);
  return std::array{value != 0,        value == 0,         value > threshold,
                    value < threshold, value == threshold, value != threshold}[static_cast<size_t>(
      condition.comparison)];
}

std::string random_condition(Random& random, int depth) {
  if (depth == 0) {
    if (random.below(4) == 0) return "b";
    return fmt::format(
        "({} {} {})", "fi" [random.below(2)], std::array { "<", "<=", ">", ">=", "==", "!=" }[random.below(6)],
        random.below(3));
  }
  const std::string left = random_condition(random, depth - 1);
  return random.below(4) == 0
             ? "!" + left
             : fmt::format("({} {} {})", left, random.below(2) == 0 ? "&&" : "||", random_condition(random, depth - 1));
}

// The language itself is the oracle: the same text is run on plain numbers.
TEST(Conditions, BecomeTransitionsThatFireExactlyWhenTheyHold) {
  Random random(7);
  for (int round = 0; round < 150; ++round) {
    const std::string text = random_condition(random, 2);
    const Graph graph = built(
        R"(let f = aac.float_param("f"); let i = aac.int_param("i"); let b = aac.bool_param("b"); let s = layer.state("S"); s.transition_to(s).when()" +
        text + ");");
    std::string expected;
    MemorySources sources(
        Files{{"t.rhai", "for n in 0..56 { let f = n % 7 / 2.0 - 0.5; let i = n / 7 % 4; let b = n >= 28; print(" +
                             text + "); }"}});
    dsl::evaluate(sources, "t.rhai", {.print = [&](std::string_view line) { expected += line[0]; }});
    std::string fired;
    for (int n = 0; n < 56; ++n) {
      const std::map<std::string, float> values = {
          {"f", static_cast<float>(n % 7) / 2 - 0.5F}, {"i", n / 7 % 4}, {"b", n >= 28}};
      const auto passes = [&](const controller::Transition& transition) {
        return std::ranges::all_of(transition.clauses[0], [&](const auto& condition) {
          return holds(condition, values.at(condition.parameter));
        });
      };
      fired += std::ranges::any_of(graph.transitions, passes) ? 't' : 'f';
    }
    ASSERT_EQ(fired, expected) << text;
  }
}

TEST(Curves, KeysGetTheirSlopesAndVectorsShareTheirs) {
  const Graph graph = built(R"(let c = aac.clip("c"); layer.state("S").set_motion(c);
    c.curve("a", "m_LocalPosition.x").eased(0, 0).eased(2, 1); c.curve("a", "m_LocalPosition.y").linear(1, 5); c.curve("a", "m_LocalPosition.z").hold(3, 2);
    c.curve("a", "Light", "m_Intensity").in_frames(10).linear(0, 0).linear(10, 2).constant(30, 0).key(40, 1, 0, 0, 0.5, ());
    c.curve("a", "Light", "m_Type").discrete().constant(0, 2);)");
  const std::vector<controller::Curve>& curves = graph.clips.at(0).curves;
  ASSERT_EQ(curves.at(0).keys.size(), 3);
  EXPECT_EQ(std::pair(curves[0].keys[1].value, curves[0].keys[1].in_slope), std::pair(0.5, 0.75));
  EXPECT_EQ(curves.at(1).keys.at(2).value, 5);
  const std::vector<controller::Key>& keys = curves.at(3).keys;
  EXPECT_THAT((std::array{keys[0].in_slope, keys[0].out_slope, keys[1].in_slope, keys[1].out_slope, keys[2].out_slope}),
              ElementsAre(0, 2, 2, -1, INFINITY));
  EXPECT_EQ(std::tuple(keys[3].time, keys[3].in_weight, keys[3].out_weight), std::tuple(4, 0.5, std::nullopt));
  EXPECT_EQ(controller::stored_number(curves.at(4).keys[0].value), "3e-45");
}

TEST(Curves, ObjectCurvesHaveCompleteBindings) {
  const std::string text = build(
      k_preamble +
          R"(aac.clip("c").material("Body", "SkinnedMeshRenderer", 1, aac.asset("Red.mat")).color("Body", 137, "material._Color", [1, 0, 0, 1]);)",
      {{"Red.mat.meta", "fileFormatVersion: 2\nguid: " + std::string(32, 'c') + "\n"}});
  EXPECT_THAT(text,
              HasSubstr("pptrCurveMapping:\n    - {fileID: 2100000, guid: " + std::string(32, 'c') + ", type: 2}"));
  EXPECT_THAT(text, HasSubstr("path: 2073732236\n      attribute: 1303350129\n"));
}

TEST(Assets, AModelsClipIsFoundInItsMetaOrElseByHash) {
  const std::string head =
      "fileFormatVersion: 2\nguid: " + std::string(32, 'c') + "\nModelImporter:\n  internalIDToNameTable:";
  const auto id_with = [&](const std::string& table) {
    return built(R"(layer.state("S").set_motion(aac.asset("m.fbx", "walk"));)", {{"m.fbx.meta", head + table}})
        .assets.at(0)
        .file_id;
  };
  EXPECT_EQ(id_with(" []\n"), -3419257869308726280);
  EXPECT_EQ(id_with("\n  - first:\n      74: 7400002\n    second: walk\n"), 7400002);
}

TEST(Layout, NodesNeverShareACell) {
  const Graph graph = built(R"(layer.state("Fixed", 0, 2); for n in 0..40 { layer.state(`${n}`); })");
  std::set<controller::Point> places(graph.machines[0].node_positions.begin(), graph.machines[0].node_positions.end());
  for (const controller::State& state : graph.states) EXPECT_TRUE(places.insert(state.position).second) << state.name;
}

TEST(Merging, LayersMoveWithWhatRefersToThem) {
  const Files files = {
      {"old.controller",
       build(
           k_preamble +
           R"(aac.int_param("N"); layer.weight(0); let top = controller.layer("Top"); controller.layer("Copy").synced_to(top);
      top.state("S").layer_control(#{ playable: "fx", layer: top });)")}};
  const Graph graph = built(
      R"(aac.int_param("N"); controller.merge("old.controller", #{ playable: "fx" }); controller.find_layer("Top").find_state("S").speed(3);)",
      files);
  EXPECT_EQ(graph.parameters.size(), 1);
  EXPECT_EQ(graph.layers.at(1).weight, 1);
  EXPECT_EQ(graph.layers.at(3).synced_to, 2);
  EXPECT_EQ(graph.behaviours.at(0).fields["layer"].text, "2");
  EXPECT_EQ(graph.states.at(0).speed, 3);
  const auto fault = [&](const std::string& body) {
    Files all = files;
    all["a.rhai"] = k_preamble + body;
    return summaries(run_job("a.rhai", all).diagnostics).at(0);
  };
  EXPECT_THAT(fault(R"(controller.merge("old.controller");)"), HasSubstr("say which playable layer"));
  EXPECT_THAT(fault(R"(aac.bool_param("N"); controller.merge("old.controller");)"), HasSubstr("has another type"));
  EXPECT_THAT(fault(R"(controller.merge("old.controller", #{ only: ["Tpo"] });)"),
              HasSubstr("there is no layer `Tpo`"));
}

const std::string k_everything = k_preamble + R"(
  let f = aac.float_param("f", 0.5).unused(#{ int: 2 }); let i = aac.int_param("if", 3); let b = aac.bool_param("帽 \"x\""); let t = aac.trigger_param("t");
  let script = aac.asset_by_guid("0123456789abcdef0123456789abcdef", 11500000, 3);
  let c = aac.clip("c").quaternion("a", 0, [0, 0, 0, 1]).quaternion("a", 1, [0, 1, 0, 0]).event(0.5, "Hit", #{ int: 2, object: script }).settings(#{ mirror: true });
  c.curve("a", script, "glow").key(0, 1, 0.0 / 0.0, 1.0 / 0.0, (), 0.2); c.parameter(f).hold(2); c.material("a", 23, 0, ());
  let outer = aac.blend_tree("outer").shown_as("same"); let inner = aac.blend_tree("inner").shown_as("same");
  outer.direct().normalized().add_motion_direct(inner, f, #{ speed: 2 }).unused(#{ x: "f", thresholds: [0.5] });
  inner.simple_1d(f).add_motion(c, 0).add_motion((), 1, #{ mirror: true }).automatic_thresholds(-1, 3);
  let m = layer.sub_machine("M").at_pixel(13, 14); let a = layer.state("A").set_motion(outer).tagged("x").time_parameter(f); let a2 = m.state("A").set_motion(c).mirror_parameter(b);
  layer.default_state(a2).mask(aac.mask("k").body_parts(["head"]).transform("a")).ik_pass();
  layer.entry().transition_to(m).when(b || i > 1); m.exits().when(t); m.transition_to(m).solo();
  a.transition_to(layer).when(!b && f < 2).duration_share(0.5).offset(0.1).interruption("destination_then_source").shown_as("up");
  a2.exits().no_exit_time(0.7).when(condition("gone", "if", 2)).mute(); layer.any_state().transition_to(a).to_self().when(t).exit_time(0).stored(#{ exit_time: -0.25 });
  a.driver().set(b, true).add(i, 1).random(b, 0.5).random(i, 1, 4).copy(f, i).entry_fields(#{ preventRepeats: 1 }).remap(f, 0, 1, i, 0, 9);
  m.play_audio(#{ path: "a", clips: [script], volume: [0.5, 1] }).field("future", 1);
  a.behaviour(script).field("z", record([["b", "007"], ["a", [#{ x: 1, y: 2.5, z: 0 }, #{}, []]]])).field("m_Enabled", false);
  controller.layer("Copy").synced_to(layer).additive().weight(0.5).synced_state(a2).set_motion(inner).pose_space(#{ enter: true });
)";

TEST(Decompiling, ReachesAFixedPointOnEveryFeature) {
  const std::string script = rhai::write_script(read(build(k_everything)));
  EXPECT_EQ(rhai::write_script(read(build(script))), script);
  for (const char* part : {".when(帽", "let if ="}) EXPECT_THAT(script, Not(HasSubstr(part)));
  for (const char* part :
       {R"(["b", "007"])", "#{ x: 1, y: 2.5, z: 0 }", "preventRepeats", "stored(#{ exit_time: -0.25 })",
        "add_motion(k_c, -1)", "no_exit_time(0.7)", "|| if_param > 1", "pose_space(#{ enter: true })"}) {
    EXPECT_THAT(script, HasSubstr(part));
  }
}

TEST(Decompiling, SurvivesDamagedControllers) {
  const std::string whole = build(k_everything);
  Random random(8);
  for (int round = 0; round < 400; ++round) {
    const std::string fault =
        fault_of([&] { run_job("a.rhai", {{"a.rhai", rhai::write_script(read(random.damage(whole)))}}); });
    ASSERT_TRUE(fault.empty() || fault.starts_with("a.controller")) << fault;
  }
}

TEST(Controller, ChangingOneTransitionChangesOnlyItsLine) {
  const std::string before = build(k_everything);
  const std::string after = build(replaced(k_everything, "f < 2", "f < 7"));
  ASSERT_EQ(before.size(), after.size());
  const auto first = std::ranges::mismatch(before, after).in1 - before.begin();
  EXPECT_EQ(before.substr(first + 1), after.substr(first + 1));
}

}  // namespace
}  // namespace sinew::test
