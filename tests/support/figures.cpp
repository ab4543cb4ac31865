#include "tests/support/figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <nlohmann/json.hpp>

#include "worker/humanoid/mapper.hpp"

namespace sinew::test {
namespace {

using nlohmann::json;
using rig::Quat;
using rig::Vec3;

void add_hand(rig::Model& model, humanoid::Side side, int hand, double x) {
  for (int finger = 0; finger < humanoid::k_finger_count; ++finger) {
    int parent = hand;
    for (int segment = 0; segment < 3; ++segment) {
      const Vec3 base = finger == 0 ? Vec3(0.02 * x, -0.01, 0.03) : Vec3(0.09 * x, 0, 0.05 - 0.02 * finger);
      const Vec3 along(0.03 * x, 0, finger == 0 ? 0.03 : 0);
      model.skeleton.push_back(
          {humanoid::info(phalanx(side, finger, segment)).name, parent, {segment == 0 ? base : along}});
      parent = static_cast<int>(model.skeleton.size()) - 1;
    }
  }
}

void put_joint(const rig::Model& model, int joint, double scale, std::string& out, std::vector<int>& order) {
  const rig::Joint& own = model.skeleton[joint];
  const Vec3 offset = own.rest.translation * scale;
  out += fmt::format(
      "{} {}\n{{\nOFFSET {} {} {}\nCHANNELS 6 Xposition Yposition Zposition Zrotation Yrotation Xrotation\n",
      own.parent == rig::k_no_joint ? "ROOT" : "JOINT", own.name, offset.x, offset.y, offset.z);
  order.push_back(joint);
  for (int child = 0; child < std::ssize(model.skeleton); ++child) {
    if (model.skeleton[child].parent == joint) put_joint(model, child, scale, out, order);
  }
  out += "}\n";
}

json gltf_document(const rig::Model& model, std::string& buffer) {
  json document = {{"asset", {{"version", "2.0"}}}};
  for (const rig::Joint& joint : model.skeleton) {
    const auto& [t, q, s] = joint.rest;
    if (joint.parent != rig::k_no_joint)
      document["nodes"][joint.parent]["children"].push_back(document["nodes"].size());
    document["nodes"].push_back({{"name", joint.name},
                                 {"translation", {t.x, t.y, t.z}},
                                 {"rotation", {q.x, q.y, q.z, q.w}},
                                 {"scale", {s.x, s.y, s.z}}});
  }
  const auto add_accessor = [&](const std::vector<float>& values, const char* type, size_t width) {
    document["accessors"].push_back({{"bufferView", 0},
                                     {"byteOffset", buffer.size()},
                                     {"componentType", 5126},
                                     {"type", type},
                                     {"count", values.size() / width}});
    buffer.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
    return document["accessors"].size() - 1;
  };
  for (const rig::Clip& clip : model.clips) {
    json animation = {{"name", clip.name}};
    const std::vector<double>& times = *clip.tracks[0].rotation.times;
    const size_t input = add_accessor({times.begin(), times.end()}, "SCALAR", 1);
    for (const rig::Track& track : clip.tracks) {
      for (const size_t width : {3, 4}) {
        std::vector<float> values;
        for (size_t i = 0; i < times.size() * width; ++i) {
          values.push_back((width == 3 ? track.translation : track.rotation).values[i % width][i / width]);
        }
        animation["channels"].push_back(
            {{"sampler", animation["samplers"].size()},
             {"target", {{"node", track.joint}, {"path", width == 3 ? "translation" : "rotation"}}}});
        animation["samplers"].push_back(
            {{"input", input}, {"output", add_accessor(values, width == 3 ? "VEC3" : "VEC4", width)}});
      }
    }
    document["animations"].push_back(animation);
  }
  document["bufferViews"] = {{{"buffer", 0}, {"byteLength", buffer.size()}}};
  document["buffers"] = {{{"byteLength", buffer.size()}}};
  return document;
}

}  // namespace

rig::Model make_figure() {
  rig::Model model{.declares_y_up = true};
  const auto add = [&](const std::string& name, int parent, const Vec3& offset) {
    model.skeleton.push_back({name, parent, {offset}});
    return static_cast<int>(model.skeleton.size()) - 1;
  };
  const int hips = add("Hips", rig::k_no_joint, {0, 0.98, 0});
  const int chest = add("UpperChest", add("Chest", add("Spine", hips, {0, 0.1, 0}), {0, 0.12, 0}), {0, 0.12, 0});
  add("Head", add("Neck", chest, {0, 0.18, 0}), {0, 0.1, 0});
  for (const humanoid::Side side : humanoid::k_sides) {
    const double x = side == humanoid::Side::left ? 1 : -1;
    const std::string prefix = x > 0 ? "Left" : "Right";
    const int knee = add(prefix + "LowerLeg", add(prefix + "UpperLeg", hips, {0.09 * x, -0.05, 0}), {0, -0.43, 0});
    add(prefix + "Toes", add(prefix + "Foot", knee, {0, -0.42, 0}), {0, -0.08, 0.13});
    const int arm = add(prefix + "UpperArm", add(prefix + "Shoulder", chest, {0.04 * x, 0.12, 0}), {0.13 * x, 0, 0});
    add_hand(model, side, add(prefix + "Hand", add(prefix + "LowerArm", arm, {0.28 * x, 0, 0}), {0.25 * x, 0, 0}), x);
  }
  return model;
}

int joint_named(const rig::Model& model, const std::string& name) {
  const auto joint = std::ranges::find(model.skeleton, name, &rig::Joint::name);
  if (joint == model.skeleton.end()) throw std::runtime_error("no joint " + name);
  return static_cast<int>(joint - model.skeleton.begin());
}

Quat turn(const Vec3& axis, double degrees) { return glm::angleAxis(glm::radians(degrees), rig::unit(axis)); }

void add_clip(rig::Model& model, const std::string& name, size_t frames, const Poser& pose) {
  rig::Clip clip{name, static_cast<double>(frames - 1) / 30, frames, 30,
                 std::vector<rig::Track>(model.skeleton.size())};
  const auto times = std::make_shared<std::vector<double>>();
  for (size_t frame = 0; frame < frames; ++frame) {
    times->push_back(clip.time_of(frame));
    rig::LocalPose local = rig::rest_pose(model.skeleton);
    pose(frame, local);
    for (size_t joint = 0; joint < local.size(); ++joint) {
      rig::Track& track = clip.tracks[joint];
      track.joint = static_cast<int>(joint);
      track.translation.times = track.rotation.times = times;
      const Quat& q = local[joint].rotation;
      for (int c = 0; c < 3; ++c)
        track.translation.values[c].push_back(static_cast<float>(local[joint].translation[c]));
      for (int c = 0; c < 4; ++c)
        track.rotation.values[c].push_back(static_cast<float>(std::array{q.x, q.y, q.z, q.w}[c]));
    }
  }
  model.clips.push_back(std::move(clip));
}

void add_lively_clip(rig::Model& model, const std::string& name, size_t frames, uint32_t seed) {
  add_clip(model, name, frames, [&](size_t frame, rig::LocalPose& pose) {
    Random random(seed);
    const auto wave = [&] {
      return std::sin(random.between(0, 6.28) + random.between(0.1, 0.5) * static_cast<double>(frame));
    };
    for (size_t joint = 0; joint < pose.size(); ++joint) {
      const std::string& joint_name = model.skeleton[joint].name;
      const Vec3 sway{wave(), wave(), wave()};
      Quat& rotation = pose[joint].rotation;
      rotation = turn(sway, (joint_name.ends_with("UpperArm") ? 30 : 6) * glm::length(sway));
      if (joint_name.ends_with("LowerLeg")) rotation = turn(rig::k_x_axis, 25 + 15 * sway.x);
      if (joint_name.ends_with("LowerArm"))
        rotation = turn(rig::k_y_axis, (joint_name[0] == 'L' ? -1 : 1) * (50 + 30 * sway.x));
    }
    pose[0].translation += Vec3(0.1 * wave(), -0.03, 0.02 * static_cast<double>(frame));
  });
}

rig::Model with_joint_axes(const rig::Model& model, const std::vector<Quat>& axes) {
  const auto reframe = [&](rig::LocalPose pose) {
    for (size_t joint = 0; joint < pose.size(); ++joint) {
      const int parent = model.skeleton[joint].parent;
      const Quat back = parent == rig::k_no_joint ? rig::k_identity : rig::inverse(axes[parent]);
      pose[joint] = {back * pose[joint].translation, back * pose[joint].rotation * axes[joint]};
    }
    return pose;
  };
  rig::Model result{model.skeleton, {}, model.declares_y_up};
  const rig::LocalPose rest = reframe(rig::rest_pose(model.skeleton));
  for (size_t joint = 0; joint < rest.size(); ++joint) result.skeleton[joint].rest = rest[joint];
  for (const rig::Clip& clip : model.clips) {
    add_clip(result, clip.name, clip.frame_count, [&](size_t frame, rig::LocalPose& pose) {
      pose = reframe(rig::pose_at(model.skeleton, clip, clip.time_of(frame)));
    });
  }
  return result;
}

std::string to_bvh(const rig::Model& model, double scale) {
  std::string out = "HIERARCHY\n";
  std::vector<int> order;
  put_joint(model, 0, scale, out, order);
  const rig::Clip& clip = model.clips.at(0);
  out += fmt::format("MOTION\nFrames: {}\nFrame Time: 0.033333\n", clip.frame_count);
  for (size_t frame = 0; frame < clip.frame_count; ++frame, out += '\n') {
    const rig::LocalPose pose = rig::pose_at(model.skeleton, clip, clip.time_of(frame));
    for (const int joint : order) {
      const Vec3 p = pose[joint].translation * scale;
      const Vec3 angles = glm::degrees(glm::eulerAngles(pose[joint].rotation));
      out += fmt::format("{:.6f} {:.6f} {:.6f} {:.5f} {:.5f} {:.5f} ", p.x, p.y, p.z, angles.z, angles.y, angles.x);
    }
  }
  return out;
}

Files to_gltf(const rig::Model& model, const std::string& name) {
  std::string buffer;
  json document = gltf_document(model, buffer);
  document["buffers"][0]["uri"] = name + ".bin";
  return {{name + ".gltf", document.dump(1)}, {name + ".bin", buffer}};
}

std::string to_glb(const rig::Model& model) {
  std::string buffer;
  std::string text = gltf_document(model, buffer).dump();
  text.resize((text.size() + 3) / 4 * 4, ' ');
  const auto word = [](size_t value) { return std::string(reinterpret_cast<const char*>(&value), 4); };
  return "glTF" + word(2) + word(28 + text.size() + buffer.size()) + word(text.size()) + "JSON" + text +
         word(buffer.size()) + std::string("BIN\0", 4) + buffer;
}

humanoid::TPose t_pose_of(const rig::Model& model, const humanoid::TPoseRequest& request) {
  const humanoid::Survey survey(model);
  return humanoid::make_t_pose(survey, humanoid::map_bones(survey, {}, "figure"), request);
}

humanoid::MuscleClip convert(const rig::Model& model) {
  const humanoid::TPose t_pose = t_pose_of(model);
  const humanoid::Avatar avatar =
      humanoid::make_avatar(humanoid::map_bones(humanoid::Survey(model), {}, "figure"), t_pose.pose);
  return humanoid::to_muscles(model.skeleton, model.clips.at(0), avatar, t_pose.origin.placement);
}

double value_of(const humanoid::MuscleClip& clip, const std::string& attribute, size_t frame) {
  for (size_t curve = 0; curve < humanoid::k_curve_count; ++curve) {
    if (humanoid::curve_attribute(curve) == attribute) return clip.curves[curve].at(frame);
  }
  throw std::runtime_error("no curve " + attribute);
}

double largest_difference(const humanoid::MuscleClip& a, const humanoid::MuscleClip& b, size_t first_curve) {
  double largest = 0;
  for (size_t curve = first_curve; curve < humanoid::k_curve_count; ++curve) {
    if (a.curves[curve].size() != b.curves[curve].size()) return INFINITY;
    // A quaternion and its negative are one rotation.
    const bool is_rotation = curve < humanoid::k_first_muscle_curve && curve % humanoid::k_curves_a_transform >= 3;
    for (size_t i = 0; i < a.curves[curve].size(); ++i) {
      const double x = a.curves[curve][i];
      const double y = b.curves[curve][i];
      const double difference = std::abs(is_rotation ? std::abs(x) - std::abs(y) : x - y);
      largest = std::isnan(difference) ? INFINITY : std::max(largest, difference);
    }
  }
  return largest;
}

}  // namespace sinew::test
