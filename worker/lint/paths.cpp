#include <fmt/core.h>

#include <algorithm>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/lint/linter.hpp"

namespace sinew::lint {
namespace {

class PathChecker {
 public:
  explicit PathChecker(Linter& linter) : m_linter(linter), m_objects(linter.settings.avatar->objects) {}

  void check(const controller::Clip& clip, const Part& owner) {
    if (!m_checked.insert(&clip).second) return;
    const bool has_real_curve =
        std::ranges::any_of(clip.curves, [&](const controller::Curve& curve) { return may_exist(curve.path); });
    // A lone curve that switches off an object which is not there is how people make a clip that does nothing.
    if (!has_real_curve && clip.curves.size() == 1 && is_placeholder(clip.curves[0].path)) return;
    std::set<std::string_view> reported;
    for (const controller::Curve& curve : clip.curves) {
      if (reported.contains(curve.path)) continue;
      if (!check_path(curve.path, owner, curve.origin)) reported.insert(curve.path);
      if (curve.class_id == controller::k_skinned_mesh_renderer &&
          curve.property.starts_with(controller::k_blend_shape))
        check_shape(curve, owner);
    }
  }

  bool check_path(const std::string& path, const Part& owner, const Location& origin) {
    if (may_exist(path)) return true;
    m_linter.report(
        "missing-path", {&owner},
        fmt::format("`{}` refers to `{}`, which the avatar does not have", shorten(owner.name), shorten(path, 200)),
        suggest(path), &origin);
    return false;
  }

 private:
  static bool is_placeholder(std::string_view path) {
    const std::string lower = ascii_lower(path);
    return std::ranges::any_of(std::array{"ignore", "dummy", "empty", "buffer", "nothing"},
                               [&](const char* word) { return lower.find(word) != std::string::npos; });
  }

  bool may_exist(std::string_view path) const {
    if (m_objects.contains(path)) return true;
    for (std::string_view above = path; !above.empty();) {
      above = folder_of(above);
      const auto object = m_objects.find(above);
      if (object == m_objects.end()) continue;
      if (object->second.is_open) return true;
      for (std::string_view rest = path.substr(above.size()); !rest.empty();) {
        if (object->second.loose_names.contains(take_until(rest, "/"))) return true;
      }
    }
    return false;
  }

  // An object that was moved keeps its name, and one that was mistyped its place.
  std::string suggest(const std::string& path) {
    constexpr size_t k_most_suggestions = 100;  // Each one compares with every object.
    if (++m_suggestions > k_most_suggestions) return {};
    std::vector<std::string> paths;
    for (const auto& [known, object] : m_objects) {
      if (name_of(known) == name_of(path)) return fmt::format("did you mean `{}`?", shorten(known, 200));
      paths.push_back(known);
    }
    return did_you_mean(path, paths);
  }

  void check_shape(const controller::Curve& curve, const Part& owner) {
    const auto object = m_objects.find(curve.path);
    if (object == m_objects.end() || !object->second.blend_shapes) return;
    const std::vector<std::string>& shapes = *object->second.blend_shapes;
    const std::string shape = curve.property.substr(controller::k_blend_shape.size());
    if (std::ranges::find(shapes, shape) != shapes.end()) return;
    std::string hint = did_you_mean(shape, shapes);
    for (auto other = m_objects.begin(); hint.empty() && other != m_objects.end(); ++other) {
      if (other->second.blend_shapes && std::ranges::count(*other->second.blend_shapes, shape) > 0)
        hint = fmt::format("`{}` has one", shorten(other->first, 200));
    }
    m_linter.report("missing-blend-shape", {&owner},
                    fmt::format("`{}` has no blend shape `{}`", shorten(curve.path, 200), shorten(shape)), hint,
                    &curve.origin);
  }

  Linter& m_linter;
  const decltype(controller::Hierarchy::objects)& m_objects;
  std::set<const controller::Clip*> m_checked;
  size_t m_suggestions = 0;
};

// In a script, "Armature\neck" holds a line break.
void check_for_escapes(Linter& linter) {
  for (const controller::Clip& clip : linter.graph.clips) {
    const auto has_escape = [](const controller::Curve& curve) {
      return curve.path.find_first_of("\n\r\t") != std::string::npos;
    };
    const auto curve = std::ranges::find_if(clip.curves, has_escape);
    if (curve == clip.curves.end()) continue;
    linter.report("missing-path", {&clip},
                  fmt::format("`{}` has a path with a line break or a tab in it", shorten(clip.name)),
                  "the names in a path are separated by `/`", &curve->origin);
  }
}

}  // namespace

void check_paths(Linter& linter) {
  if (linter.settings.avatar == nullptr) return check_for_escapes(linter);
  const controller::Graph& graph = linter.graph;
  PathChecker checker(linter);
  using Clips = std::vector<const controller::Clip*>;
  for (Index i = 0; i < graph.clips.size(); ++i) {
    for (const controller::Clip* clip : linter.clips_of({Link::Kind::clip, i}).value_or(Clips{&graph.clips[i]}))
      checker.check(*clip, graph.clips[i]);
  }
  for (Index i = 0; i < graph.assets.size(); ++i) {
    for (const controller::Clip* clip : linter.clips_of({Link::Kind::asset, i}).value_or(Clips()))
      checker.check(*clip, *clip);
  }
  for (const controller::Mask& mask : graph.masks) {
    for (const auto& [path, is_on] : mask.paths) {
      if (is_on) checker.check_path(path, mask, mask.origin);
    }
  }
}

}  // namespace sinew::lint
