#include "worker/humanoid/reasons.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/humanoid/limb_search.hpp"

namespace sinew::humanoid {
namespace {

struct Evidence {
  bool name_fits;
  std::string place;
};

std::optional<Evidence> in_limb(const Survey& survey, const BoneMap& map, Bone bone) {
  for (size_t i = 0; i < k_limbs.size(); ++i) {
    const auto [upper, lower, end] = k_limbs[i];
    const std::array slots = {upper, lower, end};
    const auto slot = static_cast<size_t>(std::ranges::find(slots, bone) - slots.begin());
    if (slot == slots.size()) continue;
    constexpr std::array k_places = {"top", "middle", "end"};
    const auto length = [&](Bone top, Bone middle, Bone bottom) {
      return survey.distance(map[top], map[middle]) + survey.distance(map[middle], map[bottom]);
    };
    const auto [shorter, longer] =
        std::minmax({length(upper, lower, end), length(opposite(upper), opposite(lower), opposite(end))});
    return Evidence{name_fit(survey.names[map[bone]], i < 2 ? LimbKind::leg : LimbKind::arm, slot) > 0,
                    fmt::format("the {} of one of a pair of {}, {:.0f}% alike in length", k_places[slot],
                                i < 2 ? "legs" : "arms", longer > 0 ? 100 * shorter / longer : 0)};
  }
  return std::nullopt;
}

Evidence find_evidence(const Survey& survey, const BoneMap& map, Bone bone) {
  const Part part = survey.names[map[bone]].part;
  if (std::optional<Evidence> evidence = in_limb(survey, map, bone)) return std::move(*evidence);
  switch (bone) {
    case hips: return {part == Part::hips, "where the legs and the spine meet"};
    case spine: return {part == Part::spine, "the first joint above the hips"};
    case chest: return {part == Part::spine, map.has(upper_chest) ? "halfway up the spine" : "the top of the spine"};
    case upper_chest: return {part == Part::spine, "the top of the spine"};
    case neck: return {part == Part::neck, "between the chest and the head"};
    case head: return {part == Part::head, "above the chest, beside neither arm"};
    case left_shoulder:
    case right_shoulder:
      return {part == Part::clavicle || part == Part::shoulder, "between the chest and the upper arm"};
    case left_toes:
    case right_toes: return {part == Part::toes, "below the foot"};
    case left_eye:
    case right_eye: return {part == Part::eye, "below the head"};
    case jaw: return {part == Part::jaw, "below the head"};
    default: break;
  }
  const int index = (bone - first_phalanx) % 15;
  const bool is_named = part >= Part::thumb && part <= Part::little;
  return {is_named || part == Part::finger,
          fmt::format("joint {} of {}", index % 3 + 1,
                      is_named ? "its finger"
                               : (index < 3 ? "the chain nearest the wrist"
                                            : fmt::format("chain {} from the thumb", index / 3)))};
}

}  // namespace

bool is_swapped(const Survey& survey, const BoneMap& map, Bone bone) {
  const std::optional<Side> named_side = survey.names[map[bone]].side;
  return opposite(bone) != bone && named_side && (named_side == Side::left) != (bone < opposite(bone));
}

Reason explain_choice(const Survey& survey, const BoneMap& map, Bone bone) {
  const auto [name_fits, place] = find_evidence(survey, map, bone);
  const bool is_crossed = is_swapped(survey, map, bone);
  return {
      fmt::format("{}: {}{}", name_fits ? "name and shape" : "shape", place,
                  is_crossed ? "; its name has the other side, but knees and feet, or a given bone, say this one" : ""),
      !name_fits || is_crossed};
}

}  // namespace sinew::humanoid
