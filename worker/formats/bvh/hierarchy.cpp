#include "worker/formats/bvh/hierarchy.hpp"

#include <cmath>

#include "worker/base/text.hpp"
#include "worker/rig/limits.hpp"

namespace sinew::bvh {
namespace {

rig::Vec3 read_offset(Scanner& scanner) {
  rig::Vec3 offset(0);
  for (int axis = 0; axis < 3; ++axis) offset[axis] = scanner.number("a number");
  return offset;
}

void read_channels(Scanner& scanner, JointColumns& columns, size_t& column_count) {
  constexpr std::string_view k_count = "a channel count from 0 to 9";
  const double count = scanner.number(k_count);
  if (count < 0 || count > 9 || count != std::floor(count)) scanner.fail_expected(k_count);
  for (int i = 0; i < static_cast<int>(count); ++i) {
    const std::string channel = ascii_lower(scanner.word());
    const int axis = channel.empty() ? -1 : channel[0] - 'x';
    const std::string kind = axis >= 0 && axis < 3 ? channel.substr(1) : "";
    if (kind == "position") {
      columns.position.push_back({axis, column_count});
    } else if (kind == "rotation") {
      columns.rotation.push_back({axis, column_count});
    } else if (kind == "scale") {
      columns.scale.push_back({axis, column_count});
    } else {
      scanner.fail_expected("a channel such as `Xposition` or `Zrotation`");
    }
    ++column_count;
  }
}

rig::Vec3 read_end_site(Scanner& scanner) {
  scanner.name();  // Usually "Site".
  scanner.expect("{");
  scanner.expect("OFFSET");
  const rig::Vec3 tip = read_offset(scanner);
  scanner.expect("}");
  return tip;
}

void open_joint(Scanner& scanner, Hierarchy& hierarchy, std::vector<int>& open) {
  if (hierarchy.skeleton.size() == rig::k_most_joints || open.size() == rig::k_deepest_joint) {
    rig::fail_too_many_joints(scanner.location());
  }
  hierarchy.skeleton.push_back({valid_utf8(scanner.name()), open.empty() ? rig::k_no_joint : open.back()});
  hierarchy.columns.emplace_back();
  open.push_back(static_cast<int>(hierarchy.skeleton.size()) - 1);
  scanner.expect("{");
}

}  // namespace

Hierarchy read_hierarchy(Scanner& scanner) {
  Hierarchy hierarchy;
  std::vector<int> open;
  scanner.expect("HIERARCHY");
  for (;;) {
    const std::string keyword = ascii_lower(scanner.word());
    if (open.empty()) {
      if (keyword == "motion" && !hierarchy.skeleton.empty()) return hierarchy;
      if (keyword != "root") scanner.fail_expected(hierarchy.skeleton.empty() ? "`ROOT`" : "`MOTION`");
      open_joint(scanner, hierarchy, open);
    } else if (keyword == "joint") {
      open_joint(scanner, hierarchy, open);
    } else if (keyword == "offset") {
      hierarchy.skeleton[open.back()].rest.translation = read_offset(scanner);
    } else if (keyword == "channels") {
      read_channels(scanner, hierarchy.columns[open.back()], hierarchy.column_count);
    } else if (keyword == "end") {
      hierarchy.skeleton[open.back()].tip = read_end_site(scanner);
    } else if (keyword == "}") {
      open.pop_back();
    } else {
      scanner.fail_expected("`OFFSET`, `CHANNELS`, `JOINT`, `End Site` or `}`");
    }
  }
}

}  // namespace sinew::bvh
