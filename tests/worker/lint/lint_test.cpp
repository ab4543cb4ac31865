#include "tests/support/figures.hpp"

namespace sinew::test {
namespace {

const std::string k_parts = R"(let f = aac.float_param("f"); let i = aac.int_param("i"); let b = aac.bool_param("b");
let t = aac.trigger_param("t"); for p in [f, i, b, t] { p.allow("unused-parameter"); }
let x = layer.state("X"); let y = layer.state("Y"); x.transition_to(y).exit_time(1);
let moving = aac.clip("moving").keyframe("", "m_IsActive", 0, 0).keyframe("", "m_IsActive", 1, 1);
)";

std::string findings(const std::string& body, Files files = {}) {
  files["a.rhai"] = k_preamble + k_parts + body;
  std::string text;
  for (const Diagnostic& finding : run_job("a.rhai", files).diagnostics)
    text += (text.empty() ? "" : " ") + finding.code;
  return text;
}

TEST(Lint, EachFindsItsMistakeAndCanBeSilenced) {
  for (
      const auto& [body, code] : std::vector<std::pair<std::string, std::string>>{
          {R"(layer.state("Z").transition_to(layer.state("W")).when(b);)", "unreachable-state"},
          {"y.transition_to(x);", "never-fires"},
          {R"(y.transition_to(layer.sub_machine("M")).when(b);)", "never-fires"},
          {"y.transition_to(x).when(f > 0.2); y.transition_to(y).when(f > 0.5 && b);", "shadowed-transition"},
          {"layer.any_state().transition_to(x).when(i != 3); y.transition_to(y).when(i == 1 || i > 3);",
           "shadowed-transition"},
          {"y.transition_to(x).when(i > 1 && i < 2);", "contradictory-conditions"},
          {"y.transition_to(x).when(i >= 1 && i <= 2 && i != 1 && i != 2);", "contradictory-conditions"},
          {"y.transition_to(x).when(b && !b);", "contradictory-conditions"},
          {"layer.any_state().transition_to(y.set_motion(moving)).when(b).to_self();", "any-state-loop"},
          {R"(aac.int_param("Spare");)", "unused-parameter"},
          {R"(y.speed_parameter("gone");)", "missing-parameter"},
          {R"(y.transition_to(x).when(condition(f, "equals", 1));)", "mistyped-parameter"},
          {R"(y.driver().set("GestureLeft", 1);)", "mistyped-parameter"},
          {R"(aac.menu().toggle("x", "gone");)", "missing-parameter"},
          {R"(aac.menu().toggle("x", i, 300);)", "parameter-value"},
          {"y.driver().set(i, 1.5);", "parameter-value"},
          {"y.driver().random(b, 30);", "parameter-value"},
          {R"(aac.menu().radial("x", f.default_value(50));)", "parameter-value"},
          {R"(aac.clip("c").toggle("Armature\neck", true);)", "missing-path"},
          {"y.write_defaults(true);", "mixed-write-defaults"},
          {R"(y.write_defaults(false).set_motion(aac.blend_tree("d").direct().add_motion_direct(moving, f).add_motion_direct(moving, f));)",
           "harmful-write-defaults"},
          {R"(let l = controller.layer("L"); l.state("A").set_motion(moving); l.state("B").set_motion(());)",
           "harmful-write-defaults"},
          {"for n in 0..33 { aac.int_param(`n${n}`).expose(); }", "sync-budget"},
          {R"(for n in 0..9 { aac.menu().toggle("x", i, n); })", "menu-size"}}) {
    EXPECT_EQ(findings(body), code) << body;
    EXPECT_EQ(findings(body + "aac.allow(\"" + code + "\");"), "") << body;
  }
}

TEST(Lint, SoundPatternsRaiseNoAlarm) {
  for (
      const char* body :
      {"y.transition_to(x).when(f > 0.5 && b); y.transition_to(y).when(f > 0.2);",
       "y.transition_to(x).when(f > 1 && f < 2); y.transition_to(y).when(f != 1 && f != 2);",
       "y.transition_to(x).when(b).exit_time(0.5); y.transition_to(y).when(b);",
       "y.transition_to(x).when((b || t) && !b);",
       "layer.any_state().transition_to(y).when(b); y.transition_to(x).when(b);",
       "layer.any_state().transition_to(y.set_motion(moving)).when(t).to_self();",
       "layer.any_state().transition_to(y.set_motion(moving)).when(b).to_self(); y.driver().set(b, false);",
       "layer.any_state().transition_to(y).when(b).to_self().duration(0.25); y.time_parameter(\"\");",
       R"(let t = aac.blend_tree("t").simple_1d(f); y.set_motion(aac.blend_tree("u").simple_1d(f).add_motion(t, 0)); layer.state("Edit").set_motion(t);)",
       R"(aac.float_param("IKWeight"); y.set_motion(aac.asset_by_guid("0123456789abcdef0123456789abcdef", 7400000, 3));)",
       R"(layer.state("Credits").set_motion(()); y.transition_to(x).mute();)",
       R"(let l = controller.layer("By name"); l.state("A"); l.state("B");)",
       R"(layer.state("Played").allow("unreachable-state").transition_to(layer.state("Next")).when(b);)",
       R"(controller.toggles("T").toggle("Hat", "Hat"); controller.layer("One").state("A").write_defaults(true);)",
       "for n in 0..32 { aac.int_param(`n${n}`).expose(); } b.expose(#{ synced: false });"}) {
    EXPECT_EQ(findings(body), "") << body;
  }
}

TEST(Lint, ChecksPathsAgainstAPrefabAndItsModel) {
  const std::string guid(32, 'a');
  const Files files = {{"m.glb", to_glb(make_figure())},
                       {"m.glb.meta", "fileFormatVersion: 2\nguid: " + guid + "\n"},
                       {"p.prefab", R"(%YAML 1.1
--- !u!1 &1
GameObject:
  m_Name: Avatar
--- !u!4 &2
Transform:
  m_GameObject: {fileID: 1}
  m_Father: {fileID: 0}
--- !u!1001 &3
PrefabInstance:
  m_Modification:
    m_TransformParent: {fileID: 2}
    m_Modifications:
    - propertyPath: m_Name
      value: Rig
  m_SourcePrefab: {fileID: 100100000, guid: )" +
                                        guid + ", type: 3}\n"}};
  const auto check = [&](const std::string& avatar, const std::string& path, const std::string& shape = "") {
    return findings(avatar + "moving." +
                        (shape.empty() ? "toggle(\"" + path + "\", true);"
                                       : "blend_shape(\"" + path + "\", \"" + shape + "\", 1);"),
                    files);
  };
  const std::string alone = R"(aac.avatar("p.prefab");)";
  const std::string both = alone + R"(aac.avatar("m.glb");)";
  EXPECT_EQ(check(alone, "Rig/Anything"), "");
  EXPECT_EQ(check(alone, "Rug"), "missing-path");
  EXPECT_EQ(check(alone, "Avatar/Rig"), "");
  EXPECT_EQ(check(both, "Rig/Hips/Spine"), "");
  EXPECT_EQ(check(both, "Rig/Hips/Spin"), "missing-path");
  EXPECT_EQ(check(both, "Rig/Hips", "Smile"), "missing-blend-shape");
  EXPECT_EQ(check(R"(aac.avatar("gone.fbx");)", "Rig"), "missing-asset");
}

}  // namespace
}  // namespace sinew::test
