#include <algorithm>
#include <set>

#include "tests/support/support.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/unity/yaml_reader.hpp"

namespace sinew::test {
namespace {

using unity::YamlNode;

// The .controller that a script builds to, read back.
class Built {
 public:
  explicit Built(const std::string& body, Files files = {},
                 const std::map<std::string, jobs::OptionValue>& options = {}) {
    files["a.rhai"] = k_preamble + body;
    const JobOutput output = run_job("a.rhai", files, options);
    if (has_errors(output.diagnostics)) throw std::runtime_error(summary(output.diagnostics[0]));
    objects = unity::read_asset(output.artifacts.at("a.controller"), "a.controller");
  }

  const unity::AssetObject& object(const std::string& name) const {
    for (const unity::AssetObject& candidate : objects) {
      if (candidate.fields["m_Name"].text == name) return candidate;
    }
    throw std::runtime_error("no object " + name);
  }
  const YamlNode& operator[](const std::string& name) const { return object(name).fields; }

  const YamlNode& follow(const YamlNode& reference) const {
    const auto found = std::ranges::find(objects, std::stoll(reference["fileID"].text), &unity::AssetObject::id);
    if (found == objects.end()) throw std::runtime_error("a dangling reference");
    return found->fields;
  }

  // Each as its destination, then each condition's parameter, mode and threshold.
  std::vector<std::string> transitions(const std::string& name, const char* list = "m_Transitions") const {
    std::vector<std::string> found;
    for (const YamlNode& reference : (*this)[name][list].children) {
      std::string& text = found.emplace_back(follow(follow(reference)["m_DstState"])["m_Name"].text);
      for (const YamlNode& c : follow(reference)["m_Conditions"].children) {
        text += ", " + c["m_ConditionEvent"].text + " " + c["m_ConditionMode"].text + " " + c["m_EventTreshold"].text;
      }
    }
    return found;
  }

  std::vector<unity::AssetObject> objects;
};

std::vector<std::string> column(const YamlNode& list, const char* key) {
  std::vector<std::string> values;
  for (const YamlNode& item : list.children) values.push_back(item[key].text);
  return values;
}

const std::string k_two_states = R"(let a = layer.state("A", 0, 0); let b = layer.state("B", 2, 1);
  let f = aac.float_param("f", 0.5); let i = aac.int_param("i", 16777217); let t = aac.bool_param("t", true);)";

TEST(Controller, HoldsParametersLayersAndTransitions) {
  const Built built(k_two_states +
                    R"(a.transition_to(b).when_all([f > 0.1, 3 > i, i == 2, i != 1, t == true, t != true])
      .duration(0.25).exit_time(0.9).source_interruption().ordered_interruption(false).to_self();)");
  EXPECT_TRUE(std::ranges::is_sorted(built.objects, {}, &unity::AssetObject::id));
  EXPECT_EQ(built.object("a").id, 9100000);
  const YamlNode& parameters = built["a"]["m_AnimatorParameters"];
  EXPECT_THAT(column(parameters, "m_Type"), ElementsAre("1", "3", "4"));
  EXPECT_THAT(column(parameters, "m_DefaultFloat"), ElementsAre("0.5", "0", "0"));
  EXPECT_THAT(column(parameters, "m_DefaultInt"), ElementsAre("0", "16777217", "0"));
  EXPECT_THAT(column(parameters, "m_DefaultBool"), ElementsAre("0", "0", "1"));
  EXPECT_THAT(column(built["a"]["m_AnimatorLayers"], "m_DefaultWeight"), ElementsAre("1"));
  EXPECT_EQ(&built.follow(built["Base"]["m_DefaultState"]), &built["A"]);
  EXPECT_EQ(built["Base"]["m_ChildStates"].children[1]["m_Position"]["x"].text, "500");
  EXPECT_THAT(built.transitions("A"), ElementsAre("B, f 3 0.1, i 4 3, i 6 2, i 7 1, t 1 0, t 2 0"));

  const YamlNode& transition = built.follow(built["A"]["m_Transitions"].children[0]);
  for (const auto& [key, value] : Files{{"m_TransitionDuration", "0.25"},
                                        {"m_ExitTime", "0.9"},
                                        {"m_HasExitTime", "1"},
                                        {"m_InterruptionSource", "1"},
                                        {"m_OrderedInterruption", "0"},
                                        {"m_CanTransitionToSelf", "1"}}) {
    EXPECT_EQ(transition[key].text, value) << key;
  }
}

TEST(Controller, FloatEqualityBecomesGreaterAndLess) {
  const Built built(k_two_states +
                    "a.transition_to(b).when(f == 1.0); a.transition_to(b).when(f == 0);"
                    "b.transition_to(a).when(f != 0.5).when(t == true);");
  EXPECT_THAT(built.transitions("A"),
              ElementsAre("B, f 3 0.99999994, f 4 1.0000001", "B, f 3 -1.1754944e-38, f 4 1.1754944e-38"));
  EXPECT_THAT(built.transitions("B"), ElementsAre("A, f 4 0.5, t 1 0", "A, f 3 0.5, t 1 0"));
}

TEST(Controller, AnyStateInASubMachineGoesToEachOfItsStatesFirst) {
  const Built built(k_two_states + R"(let m = layer.sub_machine("M", 0, 0); let c = m.state("C", 0, 0);
      let d = m.sub_machine("N", 0, 0).state("D", 0, 0);
      d.transition_to(a); m.any_state().transition_to(c); m.any_state().transition_to(d).to_self();
      layer.any_state().transition_to(b);)");
  EXPECT_THAT(built.transitions("C"), ElementsAre("D"));
  EXPECT_THAT(built.transitions("D"), ElementsAre("C", "D", "A"));
  EXPECT_THAT(built.transitions("A"), IsEmpty());
  EXPECT_THAT(built.transitions("M", "m_AnyStateTransitions"), IsEmpty());
  EXPECT_THAT(built.transitions("Base", "m_AnyStateTransitions"), ElementsAre("B"));
}

TEST(Controller, RefusesATransitionThatWouldExplode) {
  const std::string script =
      k_preamble + k_two_states + "let x = a.transition_to(b); for n in 0..70 { x.when(f != n); }";
  EXPECT_THAT(summaries(run_job("a.rhai", {{"a.rhai", script}}).diagnostics), testing::Contains(HasSubstr("[limit]")));
}

TEST(Controller, TreesAreSortedAndDirectOnesWriteDefaults) {
  const std::string script = k_two_states + R"(let c = aac.clip("c");
      let line = aac.blend_tree("line").simple_1d(f).add_motion(c, 4).add_motion(c, 0).add_motion(c, 1);
      aac.blend_tree("even").simple_1d(f).add_motion(c, 0).add_motion(c, 1).add_motion(c, 4).automatic_thresholds(true);
      let direct = aac.blend_tree("direct").direct().add_motion_direct(line, f);
      a.set_motion(line); b.set_motion(aac.blend_tree("flat").freeform_cartesian_2d(f, f).add_motion(direct, 1, 2));)";
  const Built built(script);
  EXPECT_THAT(column(built["K_line"]["m_Childs"], "m_Threshold"), ElementsAre("0", "1", "4"));
  EXPECT_THAT(column(built["K_even"]["m_Childs"], "m_Threshold"), ElementsAre("0", "2", "4"));
  EXPECT_THAT(column(built["K_direct"]["m_Childs"], "m_DirectBlendParameter"), ElementsAre("f"));
  EXPECT_EQ(built["K_flat"]["m_BlendType"].text, "3");
  EXPECT_EQ(built["K_flat"]["m_Childs"].children[0]["m_Position"]["y"].text, "2");
  EXPECT_EQ(built["A"]["m_WriteDefaultValues"].text, "0");
  EXPECT_EQ(built["B"]["m_WriteDefaultValues"].text, "1");
  EXPECT_EQ(Built(script, {}, {{"write_defaults", true}})["A"]["m_WriteDefaultValues"].text, "1");
}

TEST(Controller, ClipsHaveCleanPathsAndStatesNeverLackAMotion) {
  const Built built(k_two_states + R"(a.set_clip(aac.clip("c").toggle("" + "/" + "Target//Hat/", true)
      .blend_shape("Body", "Smile", 2, 1).blend_shape("Body", "Smile", 2, 80).looping(true));)");
  const YamlNode& curves = built["K_c"]["m_FloatCurves"];
  EXPECT_THAT(column(curves, "path"), ElementsAre("Target/Hat", "Body"));
  EXPECT_THAT(column(curves, "classID"), ElementsAre("1", "137"));
  EXPECT_THAT(column(curves.children[1]["curve"]["m_Curve"], "value"), ElementsAre("80"));
  EXPECT_EQ(built["K_c"]["m_AnimationClipSettings"]["m_StopTime"].text, "2");
  EXPECT_EQ(built["K_c"]["m_AnimationClipSettings"]["m_LoopTime"].text, "1");
  EXPECT_THAT(column(built.follow(built["B"]["m_Motion"])["m_FloatCurves"], "path"), ElementsAre("_ignored"));
}

TEST(Controller, FileIdsSurviveEditsElsewhereAndReleases) {
  const Built before(k_two_states + R"(aac.clip("c");)");
  const Built after(R"(aac.clip("new"); layer.state("New", 0, 0);)" + k_two_states + R"(aac.clip("c");)");
  for (const char* name : {"B", "K_c", "Base"}) EXPECT_EQ(before.object(name).id, after.object(name).id);
  EXPECT_EQ(before.object("K_c").id, -7621710911040953202);
}

TEST(Yaml, AnyTextStaysText) {
  Random random(4);
  const std::vector<std::string> pieces = {" ", ":", "#", "-",  "'",  "\"",      "\\",      "\n",  "\t",     "{",
                                           "]", ",", "&", "*",  "!",  "|",       ">",       "%",   "@",      "?",
                                           "a", "0", "é", "帽", "😀", "\\uD83D", "\\uDE00", "---", "\u2028", "\x7F"};
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    for (size_t count = random.below(5); count > 0; --count) text += pieces[random.below(pieces.size())];
    const std::string file = "%YAML 1.1\n--- !u!1 &1\nA:\n  x: " + unity::scalar(text) +
                             "\n  y: {z: " + unity::scalar(text, unity::Context::flow) + "}\n";
    ASSERT_TRUE(std::ranges::all_of(file, [](char c) { return c > 0; }));
    const YamlNode fields = unity::read_asset(file, "a").at(0).fields;
    ASSERT_EQ(fields["x"].text, text) << file;
    ASSERT_EQ(fields["y"]["z"].text, text) << file;
  }
}

const std::string k_stored = R"(%YAML 1.1
%TAG !u! tag:unity3d.com,2011:
--- !u!74 &7400000
AnimationClip:
  m_Name: Wave
  m_Legacy: 0
  m_FloatCurves:
  - curve:
      m_Curve:
      - time: 3
        value: 3e-45
    attribute: m_IsActive
    path: Hat
    classID: 1
  - curve:
      m_Curve:
      - time: 1
        value: -Infinity
    attribute: glow
    path: "\uD83D\uDE00"
    classID: 114
    script: {fileID: 11500000, guid: 00000000000000000000000000001e10,
      type: 3}
  m_ClipBindingConstant:
    genericBindings:
    - path: 0
      attribute: 1
  m_AnimationClipSettings:
    m_AdditiveReferencePoseClip: {fileID: 7400000}
    m_StopTime: 3
    m_LoopTime: 1
  m_FromTheFuture: 'a: b'
  m_Events: []
)";

const std::string k_store = R"(let store = aac.AnimationStore("Assets\\Clips/"); let wave = store.clip("Wave");)";

TEST(AnimationStore, CopiesAClipWhole) {
  const Built built(k_store + R"(layer.state("A", 0, 0).set_clip(store.clip("Wave.anim"));)",
                    {{"Assets/Clips/Wave.anim", k_stored}});
  const YamlNode& clip = built.follow(built["A"]["m_Motion"]);
  EXPECT_EQ(std::ranges::count(built.objects, 74, &unity::AssetObject::class_id), 1);
  EXPECT_EQ(clip["m_Name"].text, "K_Wave");
  EXPECT_EQ(clip["m_FromTheFuture"].text, "a: b");
  EXPECT_THAT(column(clip["m_FloatCurves"], "path"), ElementsAre("Hat", "😀"));
  EXPECT_THAT(column(clip["m_FloatCurves"].children[0]["curve"]["m_Curve"], "value"), ElementsAre("3e-45"));
  EXPECT_EQ(clip["m_FloatCurves"].children[1]["script"]["guid"].text, "00000000000000000000000000001e10");
  EXPECT_EQ(clip["m_AnimationClipSettings"]["m_LoopTime"].text, "1");
  EXPECT_EQ(&built.follow(clip["m_AnimationClipSettings"]["m_AdditiveReferencePoseClip"]), &clip);
}

TEST(AnimationStore, AScriptsCurveReplacesTheFilesOwn) {
  const Built built(
      k_store + R"(wave.looping(false).keyframe("Hat", "m_IsActive", 0, 1).blend_shape("Body", "Smile", 0.5, 1);)",
      {{"Assets/Clips/Wave.anim", "\xEF\xBB\xBF" + replaced(k_stored, "\n", "\r\n")}});
  const YamlNode& clip = built["K_Wave"];
  EXPECT_THAT(column(clip["m_FloatCurves"], "attribute"), ElementsAre("glow", "m_IsActive", "blendShape.Smile"));
  EXPECT_EQ(clip["m_AnimationClipSettings"]["m_StopTime"].text, "1");
  EXPECT_EQ(clip["m_AnimationClipSettings"]["m_LoopTime"].text, "0");
  const YamlNode& bindings = clip["m_ClipBindingConstant"]["genericBindings"];
  EXPECT_EQ(bindings.children.at(1)["attribute"].text, "2086281974");
  EXPECT_EQ(bindings.children.at(2)["path"].text, "2073732236");
}

TEST(AnimationStore, SaysWhyAClipCannotBeUsed) {
  const auto faults = [](Files files, const std::string& more = "") {
    files["a.rhai"] = k_preamble + k_store + more;
    return summaries(run_job("a.rhai", files).diagnostics);
  };
  const auto with = [&](const std::string& text) { return faults({{"Assets/Clips/Wave.anim", text}}).at(0); };
  EXPECT_THAT(
      faults({}, R"(aac.clip("");)"),
      ElementsAre(HasSubstr("a.rhai:2:68: there is no clip `Assets/Clips/Wave.anim`"), HasSubstr("[empty-name]")));
  EXPECT_THAT(faults({}, R"(store.clip("../../../x");)"), ElementsAre(HasSubstr("outside the project")));
  EXPECT_THAT(with(replaced(k_stored, "m_Legacy: 0", "m_Legacy: 1")), HasSubstr("Wave.anim:6: this is a legacy clip"));
  EXPECT_THAT(with(replaced(k_stored, "path: Hat", "path: a: b")), HasSubstr("Wave.anim:13: this is not valid YAML"));
  EXPECT_THAT(with(k_stored.substr(0, k_stored.find("  m_From"))), HasSubstr("cut off"));
  EXPECT_THAT(with(std::string(100, '\0')), HasSubstr("Force Text"));
  EXPECT_THAT(with(k_stored + "  x: " + std::string(100'000, '[')), HasSubstr("nested"));
}

TEST(AnimationStore, SurvivesDamagedClips) {
  Random random(5);
  for (int round = 0; round < 1000; ++round) {
    const JobOutput output = run_job("a.rhai", {{"a.rhai", k_preamble + k_store + R"(wave.toggle("Hat", true);)"},
                                                {"Assets/Clips/Wave.anim", random.damage(k_stored)}});
    if (has_errors(output.diagnostics)) {
      ASSERT_EQ(output.diagnostics[0].location.file, "Assets/Clips/Wave.anim");
    } else {
      ASSERT_EQ(unity::read_asset(output.artifacts.at("a.controller"), "a").size(), 3);
    }
  }
}

}  // namespace
}  // namespace sinew::test
