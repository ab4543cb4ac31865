#include <fmt/format.h>

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>

#include "tests/support/effects.hpp"
#include "tests/support/playing.hpp"

namespace sinew::test {
namespace {

using rig::Quat;
using rig::Transform;
using rig::Vec3;

// The rules written out plainly in double precision, in Unity's space.
Transform mix(const Transform& a, const Transform& b, double share) {
  const double side = glm::dot(a.rotation, b.rotation) < 0 ? -1 : 1;
  return {glm::mix(a.translation, b.translation, share),
          glm::normalize(a.rotation * (1 - share) + b.rotation * (side * share)), glm::mix(a.scale, b.scale, share)};
}

Transform add(const Transform& below, const Transform& value, const Transform& reference, double weight) {
  const Transform change{value.translation - reference.translation, glm::inverse(reference.rotation) * value.rotation};
  const Transform part = mix({}, change, weight);
  return {below.translation + part.translation, below.rotation * part.rotation,
          below.scale + (value.scale - reference.scale) * weight};
}

struct PlainClip {
  double length;
  std::vector<std::vector<Transform>> keys;  // By joint, at even steps.

  Transform at(size_t joint, double normalised) const {
    const double place = (normalised - std::floor(normalised)) * static_cast<double>(keys[joint].size() - 1);
    const auto key = static_cast<size_t>(place);
    return mix(keys[joint][key], keys[joint][key + 1], place - static_cast<double>(key));
  }
};

// A blend of two clips that fades into a third, under a masked layer and an additive one.
class RandomCharacter {
 public:
  explicit RandomCharacter(uint32_t seed) : m_random(seed) {
    const size_t joints = 1 + m_random.below(70);
    for (size_t joint = 0; joint < joints; ++joint) {
      parents.push_back(static_cast<int>(m_random.below(3) == 0 ? m_random.below(joint + 1) : joint) - 1);
      paths.push_back(fmt::format("{}j{}", parents[joint] < 0 ? "" : paths[parents[joint]] + "/", joint));
      m_passes.push_back(m_random.below(2) == 0);
      script += fmt::format("mask.transform(`{}`, {});\n", paths[joint], m_passes.back());
    }
    for (int i = 0; i < 5; ++i) add_clip();
    script += R"(aac.write_defaults(true);
        layer.state("Blend").set_motion(aac.blend_tree("t").simple_1d(x).add_motion(c0, 0).add_motion(c1, 1))
            .transition_to(layer.state("Next").set_motion(c2)).when(go).duration(1);
        controller.layer("Over").weight(0.7).mask(mask).state("P").set_motion(c3);
        controller.layer("Add").weight(0.5).additive().state("Q").set_motion(c4);)";
  }

  // X is 0.25, and the fade starts at 1 s.
  std::vector<glm::dmat4> matrices_at(double time) const {
    std::vector<glm::dmat4> matrices;
    const double blend_time = time / std::lerp(m_clips[0].length, m_clips[1].length, 0.25);
    for (size_t joint = 0; joint < parents.size(); ++joint) {
      const auto sample = [&](size_t clip, double seconds) {
        return m_clips[clip].at(joint, seconds / m_clips[clip].length);
      };
      Transform pose = mix(m_clips[0].at(joint, blend_time), m_clips[1].at(joint, blend_time), 0.25);
      if (time > 1) pose = mix(pose, sample(2, time - 1), std::min(time - 1, 1.0));
      if (m_passes[joint]) pose = mix(pose, sample(3, time), 0.7);
      pose = add(pose, sample(4, time), sample(4, 0), 0.5);
      const glm::dmat4 above = parents[joint] < 0 ? glm::dmat4(1) : matrices[parents[joint]];
      matrices.push_back(
          glm::scale(glm::translate(above, pose.translation) * glm::mat4_cast(pose.rotation), pose.scale));
    }
    return matrices;
  }

  std::vector<int> parents;
  std::vector<std::string> paths;
  std::string script = "let mask = aac.mask(`m`);\n";

 private:
  Vec3 vector(double size) {
    return {m_random.between(-size, size), m_random.between(-size, size), m_random.between(-size, size)};
  }

  void add_clip() {
    script += fmt::format("let c{0} = aac.clip(`c{0}`).looping(true);\n", m_clips.size());
    PlainClip clip{m_random.between(0.7, 2)};
    for (const std::string& path : paths) {
      std::vector<Transform>& keys = clip.keys.emplace_back(3 + m_random.below(5));
      for (size_t i = 0; i < keys.size(); ++i) {
        keys[i] = i + 1 == keys.size() ? keys[0] : Transform{vector(0.1), Quat(vector(0.5)), Vec3(1) + vector(0.05)};
        const auto [t, q, s] = keys[i];
        script += fmt::format(
            "c{0}.position(`{1}`, {2:.9f}, [{3:.9f}]).quaternion(`{1}`, {2:.9f}, [{4:.9f}]).scale(`{1}`, {2:.9f}, "
            "[{5:.9f}]);\n",
            m_clips.size(), path, clip.length * static_cast<double>(i) / static_cast<double>(keys.size() - 1),
            fmt::join(std::array{t.x, t.y, t.z}, ", "), fmt::join(std::array{q.x, q.y, q.z, q.w}, ", "),
            fmt::join(std::array{s.x, s.y, s.z}, ", "));
      }
    }
    m_clips.push_back(std::move(clip));
  }

  Random m_random;
  std::vector<bool> m_passes;
  std::vector<PlainClip> m_clips;
};

std::vector<float> matrices_of(const runtime::Animator& animator) {
  std::vector<float> matrices(16 * animator.program().layout.parents.size());
  animator.matrices(matrices.data());
  return matrices;
}

// Those of each of 180 frames.
std::vector<std::vector<float>> play(const std::shared_ptr<const runtime::Program>& program) {
  runtime::Animator animator(program);
  animator.set(program->find_parameter("X"), 0.25);
  std::vector<std::vector<float>> frames;
  for (int frame = 0; frame < 180; ++frame) {
    animator.set(program->find_parameter("Go"), frame >= 60 ? 1 : 0);
    animator.update(1.0F / 60);
    frames.push_back(matrices_of(animator));
  }
  return frames;
}

TEST(Poses, AreWithinATenthOfAMillimetreOfDoublePrecision) {
  for (uint32_t seed = 0; seed < 8; ++seed) {
    const RandomCharacter character(seed);
    const std::shared_ptr<const runtime::Program> program = load_program(character.script);
    const std::vector<std::vector<float>> frames = play(program);
    double worst = 0;
    for (size_t frame = 0; frame < frames.size(); ++frame) {
      const std::vector<glm::dmat4> wanted = character.matrices_at(static_cast<double>(frame + 1) / 60);
      for (size_t joint = 0; joint < wanted.size(); ++joint) {
        // A point beside the joint, so that its rotation and scale count too.
        const float* m = &frames[frame][16 * static_cast<size_t>(program->layout.find_joint(character.paths[joint]))];
        const auto row = [&](size_t r) { return 0.1 * (-m[4 * r] + m[4 * r + 1] + m[4 * r + 2]) + m[4 * r + 3]; };
        const Vec3 point(wanted[joint] * rig::Vec4(0.1, 0.1, 0.1, 1));
        worst = std::max(worst, glm::distance(point, Vec3(-row(0), row(1), row(2))));
        ASSERT_THAT(std::vector(m + 12, m + 16), ElementsAre(0, 0, 0, 1));
      }
    }
    EXPECT_LT(worst, 1e-4) << "seed " << seed;
  }
}

const std::string k_dance = R"(layer.state("A").set_motion(aac.model_clip("d.glb",
    #{ tolerance: 0, root_rotation: "bake", root_xz: "bake", root_rotation_basis: "original", root_xz_basis: "original" })))";

std::shared_ptr<const runtime::Program> dance_program(const std::string& settings = {}) {
  return load_program({{"c.rhai", controller_script(k_dance + settings + ";")}, {"d.glb", to_glb(dancer(31))}},
                      {"c.rhai"});
}

TEST(Poses, AreTheSameOnEveryVectorTarget) {
  for (const auto& program : {load_program(RandomCharacter(3).script), dance_program(".foot_ik()")}) {
    const std::vector<std::vector<float>> best = play(program);
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_TRUE(play(program) == best) << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

// Over the frames of a model's first clip.
double largest_gap(const std::shared_ptr<const runtime::Program>& program, const rig::Model& wanted) {
  runtime::Animator animator(program);
  double worst = 0;
  for (size_t frame = 0; frame < wanted.clips[0].frame_count; ++frame) {
    animator.update(frame == 0 ? 0 : 1.0F / 30);
    const std::vector<float> matrices = matrices_of(animator);
    for (size_t joint = 0; joint < program->layout.model_joints; ++joint) {
      const float* m = &matrices[16 * joint];
      const Vec3 place = place_of(wanted, program->layout.figure.skeleton[joint].name, frame);
      worst = std::max(worst, glm::distance(place, Vec3(m[3], m[7], m[11])));
    }
  }
  return worst;
}

TEST(Poses, MusclesMoveTheJointsAsRetargetingDoes) {
  Files files = {{"d.glb", to_glb(dancer(31))}};
  for (const bool is_mirrored : {false, true}) {
    files["d.anim"] = converted("d.glb", files, {{"tolerance", 0.0}, {"root_motion", "keep"}, {"mirror", is_mirrored}});
    const rig::Model wanted = played("d.anim", files, {{"model", "d.glb"}, {"root_motion", "keep"}});
    // To mirror such a clip, a conversion takes it through muscles a second time.
    EXPECT_LT(largest_gap(dance_program(is_mirrored ? ".mirror()" : ""), wanted), is_mirrored ? 1e-3 : 1e-4);
  }
}

TEST(Poses, AModelPlaysItsOwnClipsAsStates) {
  const rig::Model model = dancer(31);
  const std::shared_ptr<const runtime::Program> program = load_program({{"d.glb", to_glb(model)}}, {"d.glb"});
  EXPECT_EQ(program->state_name(0), "dance");
  EXPECT_LT(largest_gap(program, model), 1e-4);
}

TEST(Poses, HumanoidsSideBySideEqualOneAlone) {
  const std::shared_ptr<const runtime::Program> program = dance_program(".foot_ik()");
  std::vector<runtime::Animator> crowd(11, runtime::Animator(program));
  std::vector<runtime::Animator*> batch;
  for (runtime::Animator& animator : crowd) {
    animator.advance(0.07F * static_cast<float>(batch.size()), nullptr);
    batch.push_back(&animator);
  }
  runtime::Animator::finish(batch);
  for (size_t i = 0; i < crowd.size(); ++i) {
    runtime::Animator alone(program);
    alone.update(0.07F * static_cast<float>(i));
    EXPECT_EQ(matrices_of(alone), matrices_of(crowd[i]));
  }
}

TEST(RootMotion, AddsUpOverLoopsAtAnyFrameRate) {
  // A quarter of a circle's turn for each metre, so four loops come home.
  expect_scenario(R"(layer.state("A").set_motion(aac.clip("c").looping(true).position("", 0, [0, 0, 0])
                         .position("", 1, [0, 0, 1]).rotation("", 0, [0, 0, 0]).rotation("", 1, [0, 90, 0]));)",
                  R"(for rate in [0.5, 2, 60] {
                       let own = animator("c.rhai", #{ rate: rate });
                       own.advance(2).expect_root_position([1, 0, 1]).expect_root_rotation([0, 180, 0]);
                       own.advance(18).expect_root_position([0, 0, 0]);
                     })");
}

}  // namespace
}  // namespace sinew::test
