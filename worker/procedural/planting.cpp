#include "worker/procedural/planting.hpp"

#include <algorithm>

#include "worker/procedural/shaping.hpp"
#include "worker/rig/root_motion.hpp"
#include "worker/rig/trace.hpp"

namespace sinew::procedural {
namespace {

using Points = std::vector<Vec3>;

// In lengths of the leg, and seconds.
constexpr double k_contact_height = 0.04;
constexpr double k_contact_speed = 0.4;
constexpr double k_longest_drift = 0.2;  // More than this is meant.
constexpr double k_shortest_contact = 0.1;
constexpr double k_easing = 0.15;
constexpr double k_floor_span = 0.5;

constexpr Vec3 k_ground(1, 0, 1);

double eased(double share) {
  share = std::clamp(share, 0.0, 1.0);
  return share * share * (3 - 2 * share);
}

// From `first` up to `end`.
struct Contact {
  size_t first;
  size_t end;
  Vec3 place{0};
};

// The floor is the lowest that the foot comes around that time, so stairs and slopes have contacts too.
std::vector<Contact> find_contacts(const Points& foot, double leg, double rate) {
  const auto span = static_cast<size_t>(k_floor_span * rate) + 1;
  const size_t reach =
      std::max<size_t>(1, static_cast<size_t>(rate / 30));  // Over which speed is measured, against noise.
  std::vector<double> lowest((foot.size() + span - 1) / span + 2, INFINITY);
  for (size_t i = 0; i < foot.size(); ++i) lowest[i / span + 1] = std::min(lowest[i / span + 1], foot[i].y);
  std::vector<Contact> contacts;
  for (size_t i = 0; i < foot.size(); ++i) {
    const size_t before = i - std::min(i, reach);
    const size_t after = std::min(i + reach, foot.size() - 1);
    const double floor = std::min({lowest[i / span], lowest[i / span + 1], lowest[i / span + 2]});
    if (foot[i].y > floor + k_contact_height * leg ||
        glm::distance(foot[before], foot[after]) * rate > k_contact_speed * leg * static_cast<double>(after - before))
      continue;
    const bool goes_on =
        !contacts.empty() && static_cast<double>(i - contacts.back().end) < k_shortest_contact * rate / 2;
    if (!goes_on) contacts.push_back({i, i});
    contacts.back().end = i + 1;
  }
  std::erase_if(contacts, [&](Contact& contact) {
    const std::span<const Vec3> points = std::span(foot).subspan(contact.first, contact.end - contact.first);
    for (const Vec3& point : points) contact.place += point / static_cast<double>(points.size());
    return static_cast<double>(points.size()) < k_shortest_contact * rate ||
           std::ranges::any_of(
               points,
               [&](const Vec3& point) {
                 return glm::length((point - contact.place) * k_ground) > k_longest_drift * leg / 2;
               });
  });
  return contacts;
}

Points held(const Points& foot, const std::vector<Contact>& contacts, double rate) {
  Points goals = foot;
  for (size_t c = 0; c < contacts.size(); ++c) {
    const auto [first, end, place] = contacts[c];
    for (size_t i = first; i < end; ++i) goals[i] += (place - foot[i]) * k_ground;
    const size_t room_before = c > 0 ? first - contacts[c - 1].end : first;
    const size_t room_after = (c + 1 < contacts.size() ? contacts[c + 1].first : foot.size()) - end;
    const auto share = [&](size_t distance, size_t room) {
      return 1 - eased(static_cast<double>(distance) / std::min(k_easing * rate, static_cast<double>(room + 1)));
    };
    for (size_t i = 1; i <= room_before; ++i)
      goals[first - i] += (place - foot[first]) * k_ground * share(i, room_before);
    for (size_t i = 1; i <= room_after; ++i)
      goals[end - 1 + i] += (place - foot[end - 1]) * k_ground * share(i, room_after);
  }
  return goals;
}

// Each drop starts and ends gently.
std::vector<double> spread(const std::vector<double>& drops, double rate) {
  const auto span = static_cast<size_t>(k_easing * rate) + 1;
  std::vector<double> result = drops;
  for (size_t i = 0; i < drops.size(); ++i) {
    for (size_t j = i - std::min(i, span); drops[i] > 0 && j < std::min(i + span, drops.size()); ++j) {
      const double distance = std::abs(static_cast<double>(j) - static_cast<double>(i));
      result[j] = std::max(result[j], drops[i] * (1 - eased(distance / static_cast<double>(span))));
    }
  }
  return result;
}

}  // namespace

Footing plant_feet(const rig::Skeleton& skeleton, const rig::Clip& clip, std::span<const Limb> legs, int centre) {
  // A loop is seen between the cycles before and after it, so that a contact can cross its seam.
  const size_t lead = clip.playback.wrap == rig::Wrap::loop ? clip.frame_count - 1 : 0;
  const Transform cycle = lead > 0 ? cycle_motion(skeleton, clip, centre) : Transform();
  const auto trace = [&](int joint) {
    const rig::Path path = rig::trace_joint(skeleton, clip, joint).positions;
    Points points;
    for (size_t i = 0; i < lead; ++i) points.push_back(rig::relative(cycle, {rig::point_at(path, i)}).translation);
    for (size_t i = 0; i < clip.frame_count; ++i) points.push_back(rig::point_at(path, i));
    for (size_t i = 1; i <= lead; ++i) points.push_back(rig::compose(cycle, {rig::point_at(path, i)}).translation);
    return points;
  };
  const auto own_cycle = [&](const auto& all) {
    return std::decay_t<decltype(all)>(all.begin() + static_cast<ptrdiff_t>(lead),
                                       all.end() - static_cast<ptrdiff_t>(lead));
  };

  Footing footing{.body = body_of(skeleton, legs)};
  std::vector<double> drops(clip.frame_count + 2 * lead);
  for (const Limb& leg : legs) {
    const Points hips = trace(leg.upper);
    const Points knees = trace(leg.middle);
    const Points feet = trace(leg.end);
    const auto length = [&](size_t i) { return glm::distance(hips[i], knees[i]) + glm::distance(knees[i], feet[i]); };
    const Points goals = held(feet, find_contacts(feet, length(0), clip.frame_rate), clip.frame_rate);
    for (size_t i = 0; i < goals.size(); ++i) {
      // No straighter than the clip has it, or than is safe from a snapping knee.
      const double reach = std::max(glm::distance(hips[i], feet[i]), 0.995 * length(i));
      const Vec3 across = (goals[i] - hips[i]) * k_ground;
      const double depth = std::sqrt(std::max(0.0, reach * reach - glm::dot(across, across)));
      if (goals[i] != feet[i]) drops[i] = std::max(drops[i], std::min(hips[i].y - goals[i].y - depth, 0.1 * length(i)));
    }
    footing.goals.push_back(own_cycle(goals));
  }
  footing.drops = own_cycle(spread(drops, clip.frame_rate));
  return footing;
}

}  // namespace sinew::procedural
