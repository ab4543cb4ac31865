#include "worker/jobs/conversion.hpp"

#include "worker/rig/simd.hpp"

#include <hwy/targets.h>

#include <cmath>

#include "server/cache/digest.hpp"
#include "tests/support/conversions.hpp"
#include "tests/support/fbx_files.hpp"
#include "tests/support/ms3d_files.hpp"
#include "worker/base/cancellation.hpp"
#include "worker/formats/assimp/reader.hpp"
#include "worker/formats/unity/yaml_reader.hpp"

namespace sinew::test {
namespace {

// Evaluates a written curve at each frame, as Unity does.
std::vector<double> play(const unity::YamlNode& curve, size_t frames) {
  std::vector<std::array<double, 4>> keys;
  for (const unity::YamlNode& key : curve["curve"]["m_Curve"].children) {
    keys.push_back({std::stof(key["time"].text), std::stof(key["value"].text), std::stof(key["inSlope"].text),
                    std::stof(key["outSlope"].text)});
  }
  std::vector<double> values;
  for (size_t frame = 0, k = 0; frame < frames; ++frame) {
    const double time = static_cast<double>(frame) / 30;
    while (k + 2 < keys.size() && keys[k + 1][0] <= time) ++k;
    const double span = keys[k + 1][0] - keys[k][0];
    const double u = (time - keys[k][0]) / span;
    values.push_back((1 + 2 * u) * (1 - u) * (1 - u) * keys[k][1] + u * u * (3 - 2 * u) * keys[k + 1][1] +
                     span * u * (1 - u) * ((1 - u) * keys[k][3] - u * keys[k + 1][2]));
  }
  return values;
}

TEST(Conversion, AWrittenClipKeepsTheStatedBound) {
  constexpr size_t k_frames = 150;
  const Files files = {{"a.glb", to_glb(dancer(k_frames))}};
  const humanoid::MuscleClip exact = convert(read_model("a.glb", files));
  const std::string text = run_job("a.glb", files, {{"loop", true}}).artifacts.at("a.anim");
  const unity::YamlNode clip = unity::read_asset(text, "a.anim").at(0).fields;
  EXPECT_LT(text.size(), run_job("a.glb", files, {{"tolerance", 0.0}}).artifacts.at("a.anim").size() / 2);
  EXPECT_EQ(clip["m_SampleRate"].text, "30");
  EXPECT_EQ(clip["m_AnimationClipSettings"]["m_LoopTime"].text, "1");
  EXPECT_FLOAT_EQ(std::stof(clip["m_AnimationClipSettings"]["m_StopTime"].text), 149.0F / 30);
  ASSERT_EQ(clip["m_FloatCurves"].children.size(), 130);

  std::vector<std::vector<double>> played;
  for (const unity::YamlNode& curve : clip["m_FloatCurves"].children) played.push_back(play(curve, k_frames));
  for (size_t frame = 0; frame < k_frames; ++frame) {
    const auto at = [&](size_t c) {
      return std::pair<double, double>(played[c][frame], exact.curves[c].empty() ? 0 : exact.curves[c][frame]);
    };
    const auto off = [&](size_t c) { return at(c).first - at(c).second; };
    for (size_t c = 0; c < humanoid::k_first_muscle_curve; c += 7) {
      ASSERT_LE(std::hypot(off(c), off(c + 1), off(c + 2)), 0.001);
      const rig::Quat a(at(c + 6).first, at(c + 3).first, at(c + 4).first, at(c + 5).first);
      const rig::Quat b(at(c + 6).second, at(c + 3).second, at(c + 4).second, at(c + 5).second);
      ASSERT_LE(rig::degrees_of(rig::inverse(a) * b), 0.25);
    }
    for (size_t muscle = 0; muscle < humanoid::k_muscle_count; ++muscle) {
      const humanoid::MuscleInfo& info = humanoid::muscle_info(muscle);
      const auto degrees = [&](double value) { return value * (value > 0 ? info.max_degrees : -info.min_degrees); };
      const auto [got, wanted] = at(humanoid::k_first_muscle_curve + muscle);
      ASSERT_NEAR(degrees(got), degrees(wanted), 0.25) << info.attribute;
    }
  }
}

TEST(Conversion, EveryVectorTargetGivesTheSameBytes) {
  const rig::Model figure = dancer(203);
  const Files files = {{"a.bvh", to_bvh(figure, 100)}, {"a.glb", to_glb(figure)}};
  const auto results = [&] {
    return std::tuple(
        run_job("a.bvh", files).artifacts.at("a.anim"), run_job("a.glb", files).artifacts.at("a.anim"),
        convert(read_model("a.bvh", files)).curves,
        converted("a.bvh", files,
                  {{"target", "a.glb"}, {"foot_ik", true}, {"root_motion", "extract"}, {"format", "packed"}}),
        converted("a.bvh", files, {{"mirror", true}, {"format", "generic"}}));
  };
  const auto best = results();
  const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  ASSERT_GE(targets.size(), 2);
  for (const int64_t target : targets) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_TRUE(results() == best) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Conversion, OneClipGivesTheSameCurvesFromEachFormatAndUnit) {
  const rig::Model figure = dancer(60);
  const humanoid::MuscleClip from_gltf = convert(read_model("a.gltf", to_gltf(figure, "a")));
  EXPECT_EQ(largest_difference(from_gltf, convert(read_model("a.glb", {{"a.glb", to_glb(figure)}}))), 0);
  EXPECT_LT(largest_difference(from_gltf, convert(read_model("a.fbx", {{"a.fbx", to_fbx(figure)}}))), 2e-3);
  for (const double scale : {1, 100}) {
    const humanoid::MuscleClip from_bvh = convert(read_model("a.bvh", {{"a.bvh", to_bvh(figure, scale)}}));
    EXPECT_EQ(from_bvh.duration(), from_gltf.duration());
    EXPECT_LT(largest_difference(from_bvh, from_gltf, humanoid::k_first_muscle_curve), 2e-3);
    EXPECT_LT(largest_difference(from_bvh, from_gltf), 0.02);  // BVH's floor is an estimate.
  }
}

TEST(Conversion, NamesOutputsAfterTheClipsAndKeepsThemApart) {
  rig::Model figure = make_figure();
  for (const char* name : {"Rig|Run", "rig_run", "../up", "Idle"}) add_lively_clip(figure, name, 2, 1);
  const Files files = {{"m/hero.GLB", to_glb(figure)}};
  const auto names = [&](const std::map<std::string, jobs::OptionValue>& options) {
    std::vector<std::string> found;
    for (const auto& [name, text] : run_job("m/hero.GLB", files, options).artifacts) found.push_back(name);
    return found;
  };
  EXPECT_THAT(names({}), ElementsAre("hero@.._up.anim", "hero@Idle.anim", "hero@Rig_Run.anim", "hero@rig_run 2.anim"));
  EXPECT_THAT(names({{"clip", std::string("Idle")}}), ElementsAre("hero@Idle.anim"));
  EXPECT_THAT(summaries(run_job("m/hero.GLB", files, {{"clip", std::string("idel")}}).diagnostics),
              ElementsAre(HasSubstr("did you mean `Idle`?")));
}

TEST(Conversion, AModelThatIsNoHumanoidFailsOnlyIfItIsMeantToBeOne) {
  rig::Model legless = make_figure();
  legless.skeleton.resize(6);
  EXPECT_THAT(run_job("a.glb", {{"a.glb", to_glb(legless)}}).diagnostics, IsEmpty());
  add_lively_clip(legless, "sway", 2, 1);
  EXPECT_EQ(run_job("a.glb", {{"a.glb", to_glb(legless)}}).diagnostics.at(0).severity, Severity::note);
  EXPECT_EQ(run_job("a.bvh", {{"a.bvh", to_bvh(legless)}}).diagnostics.at(0).severity, Severity::error);
}

TEST(Conversion, StopsWhenCancelled) {
  struct Discarded final : jobs::Artifacts {
    ByteSink& open(const std::string& /*name*/) override { return sink; }
    void report(const jobs::ClipReport& /*clip*/) override {}
    StringSink sink;
  } artifacts;
  MemorySources sources(Files{{"a.glb", to_glb(dancer(3))}});
  std::stop_source stop;
  stop.request_stop();
  for (const std::string& format : jobs::find_option("format")->choices) {
    jobs::Job job{jobs::JobKind::conversion, "a.glb"};
    job.options.set(*jobs::find_option("format"), format);
    EXPECT_THROW(jobs::run(job, sources, artifacts, stop.get_token()), Cancelled) << format;
  }
}

TEST(Conversion, ADamagedFileGivesAnErrorOrFiniteCurves) {
  const rig::Model figure = dancer(3);
  const Files model = {{"m.glb", to_glb(figure)}};
  const auto as = [&](const char* format) { return converted("m.glb", model, {{"format", format}}); };
  const std::vector<std::string>& formats = jobs::find_option("format")->choices;
  Random random(11);
  for (const auto& [path, bytes] :
       Files{{"a.bvh", to_bvh(figure)},
             {"a.glb", to_glb(figure)},
             {"a.fbx", to_fbx(figure)},
             {"b.fbx", to_binary_fbx(to_fbx(figure), 7500)},
             {"a.ms3d", Ms3dFile{2}.bytes()},
             {"a.txt", k_ms3d_text},
             {"a.tanim", as("tanim")},
             {"a.anim", as("generic")},
             {"a.sclip", as("packed")},
             {"b.glb", converted("a.ms3d", {{"a.ms3d", Ms3dFile{2}.bytes()}}, {{"format", "glb"}})}}) {
    for (size_t round = 0; round < 160; ++round) {
      Files files = model;
      files[path] = random.damage(bytes);
      const JobOutput output = run_job(path, files, {{"model", "m.glb"}, {"format", formats[round % formats.size()]}});
      for (const Diagnostic& diagnostic : output.diagnostics)
        ASSERT_THAT(diagnostic.location.file, testing::AnyOf(path, "m.glb"));
      for (const auto& [name, text] : output.artifacts) {
        if (name.ends_with("anim")) {
          ASSERT_THAT(text, Not(testing::AnyOf(HasSubstr(" nan"), HasSubstr("-nan"), HasSubstr("value: Inf"),
                                               HasSubstr("92233720"))))
              << path << round;
        }
      }
    }
  }
}

// Caches hold results under the job's version. If this fails because the output is meant to change, raise the version
// in worker/jobs/job.cpp along with the digest here.
TEST(JobVersions, StandForTheseOutputs) {
  Files files = {{"walker.bvh", read_file("examples/mocap/walker.bvh")},
                 {"character.rhai", read_file("examples/character.rhai")}};
  files["Generated/Clips/walker.anim"] = run_job("walker.bvh", files).artifacts.at("walker.anim");
  const auto describe = [](jobs::JobKind kind, const std::string& output) {
    return jobs::Job{kind}.identity() + cache::Digest::of(output).hex().substr(0, 16);
  };
  EXPECT_EQ(describe(jobs::JobKind::conversion, files["Generated/Clips/walker.anim"]),
            "conversion 2 false 0: 6a0c6b6c7fc1ca3f");
  EXPECT_EQ(describe(jobs::JobKind::controller, run_job("character.rhai", files).artifacts.at("character.controller")),
            "controller 2 false 0: 339ea4e5471087be");
}

TEST(JobVersions, HoldAssimpsOnlyWhereItReadsAFile) {
  const std::string version(assimp::version());
  ASSERT_THAT(version, testing::MatchesRegex("[0-9]+[.][0-9.]+"));
  EXPECT_THAT((jobs::Job{jobs::JobKind::conversion, "walk.DAE"}.identity()), HasSubstr(version));
  jobs::Job job{jobs::JobKind::conversion, "walk.fbx"};
  EXPECT_THAT(job.identity(), testing::Not(HasSubstr(version)));
  job.options.set(*jobs::find_option("target"), std::string("knight.dae"));
  EXPECT_THAT(job.identity(), HasSubstr(version));
}

}  // namespace
}  // namespace sinew::test
