#include "worker/humanoid/joint_name.hpp"

#include <algorithm>
#include <charconv>
#include <string>
#include <unordered_map>
#include <vector>

#include "worker/base/text.hpp"

namespace sinew::humanoid {
namespace {

enum class Role : uint8_t { part, left, right, upper, lower, inner, helper, tip, filler };

struct Word {
  Role role;
  Part part = Part::unknown;
};

using Dictionary = std::unordered_map<std::string_view, Word>;

Dictionary make_dictionary() {
  Dictionary words;
  const auto add = [&](Word meaning, std::string_view spellings) {
    while (!spellings.empty()) words.emplace(take_until(spellings, " "), meaning);
  };
  const auto add_part = [&](Part part, std::string_view spellings) { add({Role::part, part}, spellings); };
  add_part(Part::hips, "hips hip pelvis 下半身 腰");
  add_part(Part::spine, "spine chest torso abdomen ab waist ribcage ribs thorax stomach 上半身");
  add_part(Part::neck, "neck 首");
  add_part(Part::head, "head skull 頭");
  add_part(Part::eye, "eye eyes eyeball 目");
  add_part(Part::jaw, "jaw mandible あご 顎");
  add_part(Part::clavicle, "clavicle clav collar collarbone scapula 肩");
  add_part(Part::shoulder, "shoulder shldr");
  add_part(Part::arm, "arm 腕");
  add_part(Part::upper_arm, "humerus bicep");
  add_part(Part::lower_arm, "elbow radius ulna ひじ 肘");
  add_part(Part::hand, "hand wrist 手首");
  add_part(Part::leg, "leg 足");
  add_part(Part::upper_leg, "thigh femur");
  add_part(Part::lower_leg, "knee calf shin shank tibia ひざ 膝");
  add_part(Part::foot, "foot ankle 足首");
  add_part(Part::toes, "toe toes ball つま先");
  add_part(Part::finger, "finger fingers digit");
  add_part(Part::thumb, "thumb 親指");
  add_part(Part::index, "index pointer 人指 人差指");
  add_part(Part::middle, "middle mid 中指");
  add_part(Part::ring, "ring 薬指");
  add_part(Part::little, "little pinky pinkie 小指");
  add_part(Part::palm, "palm metacarpal carpal meta");
  add_part(Part::accessory,
           "hair tail skirt ear wing breast bust cape cloth coat ribbon sleeve weapon sword shield prop slot socket "
           "item armor armour heel lid lids brow brows lash lip tongue teeth nose hat helmet 髪 スカート");
  add({Role::left}, "left l lf lft 左");
  add({Role::right}, "right r rt rgt 右");
  add({Role::upper}, "upper up");
  add({Role::lower}, "lower low lo fore");
  add({Role::inner}, "in");
  add({Role::helper}, "twist roll ik pole target ctrl control helper adjust proxy share corrective mch 捩 ＩＫ");
  add({Role::tip}, "end tip nub leaf top site 先");
  add({Role::filler}, "base joint bone back");
  return words;
}

const Dictionary& dictionary() {
  static const Dictionary words = make_dictionary();
  return words;
}

// Splits a run such as "leftupleg" if known words make up all of it, so that "armature" holds no arm.
bool split_into_words(std::string_view run, std::vector<Word>& words) {
  constexpr size_t k_most_words = 12;
  if (run.empty()) return true;
  if (words.size() >= k_most_words) return false;
  for (size_t length = std::min<size_t>(run.size(), 12); length > 0; --length) {
    const auto word = dictionary().find(run.substr(0, length));
    if (word == dictionary().end()) continue;
    words.push_back(word->second);
    if (split_into_words(run.substr(length), words)) return true;
    words.pop_back();
  }
  return false;
}

enum class Letter : uint8_t { separator, lower, upper, digit, wide };

Letter classify(char c) {
  if (c >= 'a' && c <= 'z') return Letter::lower;
  if (c >= 'A' && c <= 'Z') return Letter::upper;
  if (c >= '0' && c <= '9') return Letter::digit;
  return static_cast<unsigned char>(c) >= 0x80 ? Letter::wide : Letter::separator;
}

// "Bip01LThigh" has the runs "Bip", "01", "L" and "Thigh".
std::vector<std::string_view> split_into_runs(std::string_view name) {
  std::vector<std::string_view> runs;
  for (size_t start = 0, end = 1; start < name.size(); ++end) {
    const Letter last = classify(name[end - 1]);
    const Letter next = end < name.size() ? classify(name[end]) : Letter::separator;
    const bool starts_word = next == Letter::upper && end + 1 < name.size() && classify(name[end + 1]) == Letter::lower;
    const bool continues = (next == last && !starts_word) || (last == Letter::upper && next == Letter::lower);
    if (continues && last != Letter::separator) continue;
    if (last != Letter::separator) runs.push_back(name.substr(start, end - start));
    start = end;
  }
  return runs;
}

// In "LeftHandThumb1" the thumb counts, in "FootBall" the ball and in "HeadHair" the hair.
int rank(Part part) {
  if (part >= Part::palm) return 4;
  if (part >= Part::thumb) return 3;
  if (part == Part::finger || part == Part::toes || part == Part::eye || part == Part::jaw) return 2;
  return part == Part::unknown ? 0 : 1;
}

Part qualify(Part part, Role qualifier) {
  if (part == Part::arm && qualifier == Role::upper) return Part::upper_arm;
  if (part == Part::arm && qualifier == Role::lower) return Part::lower_arm;
  if (part == Part::leg && qualifier == Role::upper) return Part::upper_leg;
  if (part == Part::leg && qualifier == Role::lower) return Part::lower_leg;
  if (part == Part::foot && qualifier == Role::lower) return Part::toes;
  if (part >= Part::thumb && part <= Part::little && qualifier == Role::inner) return Part::palm;
  return part;
}

}  // namespace

JointName parse_joint_name(std::string_view name) {
  constexpr size_t k_longest_name = 128;
  name.remove_prefix(name.find_last_of(":|") + 1);  // A namespace, as in "mixamorig1:Hips".

  JointName parsed;
  std::vector<Word> words;
  for (const std::string_view run : split_into_runs(name.substr(0, k_longest_name))) {
    if (int number = 0; std::from_chars(run.begin(), run.end(), number).ec == std::errc()) {
      parsed.number = number;
    } else {
      split_into_words(ascii_lower(run), words);
    }
  }

  Role qualifier = Role::filler;
  for (const auto& [role, part] : words) {
    if (role == Role::part && rank(part) >= rank(parsed.part)) parsed.part = part;
    if (role == Role::left) parsed.side = Side::left;
    if (role == Role::right) parsed.side = Side::right;
    if (role == Role::upper || role == Role::lower || role == Role::inner) qualifier = role;
    parsed.is_helper |= role == Role::helper;
    parsed.is_tip |= role == Role::tip;
  }
  parsed.part = qualify(parsed.part, qualifier);
  return parsed;
}

}  // namespace sinew::humanoid
