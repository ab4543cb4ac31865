#include "worker/procedural/baking.hpp"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <utility>

#include "worker/base/cancellation.hpp"
#include "worker/rig/edits.hpp"
#include "worker/rig/flat_pose.hpp"
#include "worker/rig/frames.hpp"
#include "worker/rig/sampling.hpp"

namespace sinew::procedural {
namespace {

// One moment of a clip, for the joints that a plan reads.
class Sampler {
 public:
  Sampler(const rig::Skeleton& skeleton, const Plan& plan, const rig::Clip& clip)
      : m_rest(rig::slots_for(skeleton.size())) {
    for (size_t joint = 0; joint < skeleton.size(); ++joint)
      rig::set_transform(m_rest.data(), joint, skeleton[joint].rest);
    for (const rig::Track& track : clip.tracks) {
      if (!std::ranges::binary_search(plan.read, track.joint)) continue;
      for (const auto& [channel, slot] : {std::pair(&track.translation, rig::translation_slot(track.joint)),
                                          {&track.rotation, rig::rotation_slot(track.joint)},
                                          {&track.scale, rig::scale_slot(track.joint)}}) {
        if (channel->varies()) m_moving.emplace_back(channel, slot);
        if (channel->has_keys()) put(*channel, 0, &m_rest[slot]);
      }
    }
  }

  // Valid until the next call.
  float* at(double time) {
    m_pose = m_rest;
    for (const auto& [channel, slot] : m_moving) put(*channel, time, &m_pose[slot]);
    return m_pose.data();
  }

 private:
  static void put(const rig::Channel& channel, double time, float* first) {
    const auto plane = [&](size_t c) { return c < channel.width() ? first + c * rig::k_block : nullptr; };
    rig::sample(channel, {&time, 1}, {plane(0), plane(1), plane(2), plane(3)});
  }

  std::vector<float> m_rest;
  std::vector<float> m_pose;
  std::vector<std::pair<const rig::Channel*, rig::Slot>> m_moving;
};

// Between the frames of a list.
template <typename Value, typename Read>
Value between(size_t frames, double share, Read read) {
  const double place = std::clamp(share, 0.0, 1.0) * static_cast<double>(frames - 1);
  const auto first = static_cast<size_t>(place);
  return glm::mix(read(first), read(std::min(first + 1, frames - 1)), place - static_cast<double>(first));
}

class Baker {
 public:
  Baker(const BakeRequest& request, const std::stop_token& stop)
      : m_request(request),
        m_plan(request.plan),
        m_stop(stop),
        m_duration(request.driver.duration),
        m_loops(request.driver.playback.wrap == rig::Wrap::loop && m_duration > 0),
        m_steps(m_loops ? std::max(2.0, std::round(m_duration * rig::k_step_rate)) : m_duration * rig::k_step_rate),
        m_frames(request.skeleton, m_plan, request.clip),
        m_driver(request.skeleton, m_plan, request.driver),
        m_future(request.skeleton, m_plan, request.driver),
        m_root_path(rig::root_path_of(request.skeleton, request.driver, {request.centre}, {})),
        m_cycle(m_loops ? cycle_motion(request.skeleton, request.driver, request.centre) : Transform()),
        m_state(m_plan) {
    m_foresight.body_in = [this](double seconds) { return body_at(m_now + seconds * rig::k_step_rate); };
    m_lowered = request.footing != nullptr ? request.footing->body : m_plan.gait.body;
  }

  Baked run() {
    if (m_loops) {
      run_cycles();
    } else {
      lead_in();
      play(true);
    }
    std::map<int, rig::Track> tracks;
    for (const rig::Track& track : m_request.clip.tracks) tracks[track.joint] = track;
    for (size_t i = 0; i < m_plan.turned.size(); ++i)
      tracks[m_plan.turned[i]].rotation = {.values = std::move(m_rotations[i])};
    if (m_lowered != rig::k_no_joint) tracks[m_lowered].translation = {.values = std::move(m_translations)};
    m_result.clip = rig::timing_of(m_request.clip);
    m_result.clip.shapes = m_request.clip.shapes;
    for (auto& [joint, track] : tracks) {
      track.joint = joint;
      m_result.clip.tracks.push_back(std::move(track));
    }
    rig::finish_baking(m_result.clip);
    return std::move(m_result);
  }

 private:
  // Moments count steps from the start of the present cycle.
  double share_of(double moment) const { return m_steps > 0 ? moment / m_steps : 0; }

  Vec3 root_at(double moment) const {
    return between<Vec3>(m_root_path.size(), share_of(moment),
                         [&](size_t frame) { return m_root_path[frame].translation; });
  }

  Transform body_at(double moment) {
    Transform object = m_object;
    for (; m_loops && moment > m_steps; moment -= m_steps) object = rig::compose(object, m_cycle);
    return body_place(m_plan, m_future.at(share_of(moment) * m_duration), object);
  }

  void set_footing(double share, float* pose) {
    const auto& [goals, body, drops] = *m_request.footing;
    for (size_t i = 0; i < goals.size(); ++i) {
      m_state.goals[m_state.goals.size() - goals.size() + i].position =
          between<Vec3>(goals[i].size(), share, [&](size_t frame) { return goals[i][frame]; });
    }
    lower(m_plan, body, between<double>(drops.size(), share, [&](size_t frame) { return drops[frame]; }), pose);
  }

  float* update(Sampler& sampler, double moment, double steps) {
    throw_if_cancelled(m_stop);
    float* pose = sampler.at(share_of(moment) * m_duration);
    if (m_request.footing != nullptr) set_footing(share_of(moment), pose);
    const Vec3 root = rig::compose(m_object, {root_at(moment)}).translation;
    const bool is_on_beat = m_beats > 0 && std::floor((moment + 1) * m_beats / m_steps - 1e-9) >=
                                               std::ceil(moment * m_beats / m_steps - 1e-9);
    m_foresight.lifts = m_beats > 0 ? std::optional(is_on_beat) : std::nullopt;
    m_now = moment;
    const Actor actor{&m_state, pose, m_object, steps, root - std::exchange(m_root, root), &m_foresight};
    step(m_plan, {&actor, 1});
    return pose;
  }

  // The figure glides into its first pose at the speed that it starts with, so that chains already hang and trail.
  void lead_in() {
    constexpr int k_steps = 90;
    const Vec3 velocity = root_at(1) - root_at(0);
    m_state.stride.is_paused = true;
    for (int left = m_plan.chains.empty() ? 0 : k_steps; left >= 0; --left) {
      m_object.translation = velocity * static_cast<double>(-left);
      update(m_driver, 0, 1);
    }
    m_state.stride.is_paused = false;
    m_state.stride.restart();
  }

  // Whole steps follow the driver. A frame only looks at the state, so the frames make no difference to it.
  void play(bool records) {
    m_rotations.assign(m_plan.turned.size(), {});
    m_translations = {};
    m_result.overreach = 0;
    const size_t frames = m_request.clip.frame_count;
    double moment = 0;
    for (size_t frame = records ? 0 : frames - 1; frame < frames; ++frame) {
      double wanted = m_steps * static_cast<double>(frame) / static_cast<double>(std::max<size_t>(frames - 1, 1));
      if (frames == 1 && !records) wanted = m_steps;
      if (std::abs(wanted - std::round(wanted)) < 1e-3) wanted = std::round(wanted);
      while (std::floor(moment) + 1 <= wanted) {
        const double next = std::floor(moment) + 1;
        update(m_driver, next, next - moment);
        moment = next;
      }
      const float* pose = update(m_frames, wanted, wanted - moment);
      moment = wanted;
      if (records) record(pose, frame);
    }
    if (!m_loops) return;
    m_object = rig::compose(m_object, m_cycle);
    m_object.rotation = glm::normalize(m_object.rotation);
  }

  void record(const float* pose, size_t frame) {
    for (size_t i = 0; i < m_plan.turned.size(); ++i)
      rig::add_key(m_rotations[i], glm::normalize(rig::rotation_at(pose, rig::rotation_slot(m_plan.turned[i]))));
    if (m_lowered != rig::k_no_joint)
      rig::add_key(m_translations, rig::vector_at(pose, rig::translation_slot(m_lowered)));
    if (m_state.overreach <= m_result.overreach) return;
    m_result.overreach = m_state.overreach;
    m_result.overreaching_leg = m_state.overreaching_leg;
    m_result.overreach_time = m_request.clip.time_of(frame);
  }

  // Legs left to their threshold would not repeat with the clip. So their steps are counted, and then evenly spaced.
  void find_beat() {
    constexpr int k_counted_cycles = 4;
    play(false);
    const size_t before = m_state.stride.steps_taken();
    for (int cycle = 0; cycle < k_counted_cycles; ++cycle) play(false);
    const double pairs =
        std::ceil(static_cast<double>(m_state.stride.steps_taken() - before) / (2 * k_counted_cycles) - 0.25);
    m_beats = m_state.stride.steps_taken() == before ? 0 : 2 * std::clamp(pairs, 1.0, std::floor(m_steps / 2));
    if (m_beats > 0)
      m_state.stride.tuning.time =
          std::min(m_state.stride.tuning.time, std::floor(m_steps / m_beats) / rig::k_step_rate);
    play(false);
  }

  void run_cycles() {
    constexpr double k_longest_wait = 30 * rig::k_step_rate;
    update(m_driver, 0, 1);
    if (!m_plan.gait.legs.empty()) find_beat();
    play(false);
    for (double waited = 0; true; waited += m_steps) {
      play(true);
      if (close_seam() < 1e-5 || waited + m_steps > k_longest_wait) return;
    }
  }

  // Spreads over the clip whatever a chain's last pose still differs from its first by. Returns the largest, in
  // radians.
  double close_seam() {
    const size_t last = m_request.clip.frame_count - 1;
    double largest = 0;
    for (const Chain& chain : m_plan.chains) {
      for (const rig::SpringLink& link : chain.links) {
        rig::Planes& keys = m_rotations[std::ranges::lower_bound(m_plan.turned, link.joint) - m_plan.turned.begin()];
        const Quat gap = glm::normalize(rig::inverse(rig::rotation_key(keys, last)) * rig::rotation_key(keys, 0));
        largest = std::max(largest, 2 * glm::length(Vec3(gap.x, gap.y, gap.z)));
        double frame = 0;
        rig::map_keys<Quat>(keys, [&](const Quat& key) {
          return glm::normalize(
              key * glm::slerp(rig::k_identity, gap, frame++ / static_cast<double>(std::max<size_t>(last, 1))));
        });
      }
    }
    return largest;
  }

  const BakeRequest& m_request;
  const Plan& m_plan;
  const std::stop_token& m_stop;
  double m_duration;
  bool m_loops;
  double m_steps;  // In the clip. A loop has a whole number, so that its cycles can be alike.
  Sampler m_frames;
  Sampler m_driver;
  Sampler m_future;
  std::vector<Transform> m_root_path;
  Transform m_cycle;
  State m_state;
  Foresight m_foresight;
  int m_lowered = rig::k_no_joint;
  Transform m_object;  // Where earlier cycles have taken the figure.
  Vec3 m_root{0};
  double m_now = 0;
  double m_beats = 0;                    // Steps of the legs in a loop.
  std::vector<rig::Planes> m_rotations;  // Of the plan's turned joints.
  rig::Planes m_translations;            // Of the lowered one.
  Baked m_result;
};

}  // namespace

Transform cycle_motion(const rig::Skeleton& skeleton, const rig::Clip& clip, int centre) {
  const std::vector<Transform> path = rig::root_path_of(skeleton, clip, {centre}, {.y = {}});
  return rig::compose(path.back(), rig::relative(path.front(), {}));
}

Baked bake(const BakeRequest& request, const std::stop_token& stop) { return Baker(request, stop).run(); }

}  // namespace sinew::procedural
