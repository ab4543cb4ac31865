// Compares humanoid clips with those that Unity imported, at the keys that Unity kept, where its own key reduction adds
// no error. Prints a Markdown table.
//
// Usage: sinew-bench-accuracy (LABEL MODEL CLIP UNITYS_ANIM)...
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <glm/trigonometric.hpp>
#include <map>
#include <stdexcept>

#include "server/os/disk_sources.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/unity/yaml_reader.hpp"
#include "worker/humanoid/avatar.hpp"
#include "worker/jobs/job.hpp"
#include "worker/rig/bezier.hpp"

namespace sinew {
namespace {

struct Key {
  double value;
  double in_slope;
  double out_slope;
};
using Curve = std::map<double, Key>;
using Curves = std::array<Curve, humanoid::k_curve_slots>;

Curves read_curves(const std::string& text, const std::string& path) {
  Curves curves;
  const unity::YamlNode clip = unity::read_asset(text, path).at(0).fields;
  for (const unity::YamlNode& entry : clip["m_FloatCurves"].children) {
    const std::optional<size_t> curve = humanoid::find_curve(entry["attribute"].text);
    if (!curve) continue;
    for (const unity::YamlNode& key : entry["curve"]["m_Curve"].children) {
      const auto number = [&](std::string_view name) { return parse_number(key[name].text).value(); };
      curves[*curve][number("time")] = {number("value"), number("inSlope"), number("outSlope")};
    }
  }
  return curves;
}

double value_at(const Curve& curve, double time) {
  if (curve.empty()) return 0;
  const auto next = curve.upper_bound(time);
  if (next == curve.begin()) return next->second.value;
  const auto& [start, from] = *std::prev(next);
  if (next == curve.end()) return from.value;
  const auto& [end, to] = *next;
  const double third = (end - start) / 3;
  return rig::bezier(from.value, from.value + third * from.out_slope, to.value - third * to.in_slope, to.value,
                     (time - start) / (end - start));
}

struct Text final : jobs::Artifacts, ByteSink {
  ByteSink& open(const std::string& /*name*/) override { return *this; }
  void report(const jobs::ClipReport& /*clip*/) override {}
  void write(std::string_view bytes) override { text += bytes; }

  std::string text;
};

Curves convert(const std::string& file, const std::string& clip) {
  jobs::Job job{jobs::JobKind::conversion, std::string(name_of(file))};
  job.options.set(*jobs::find_option("clip"), clip);
  job.options.set(*jobs::find_option("tolerance"), 0.0);
  os::DiskSources sources{std::string(folder_of(file))};
  Text output;
  if (has_errors(jobs::run(job, sources, output))) throw std::runtime_error(file + " cannot be converted");
  return read_curves(output.text, file);
}

// In degrees, ascending, for the muscles that Unity's clip uses.
std::vector<double> muscle_errors(const Curves& ours, const Curves& unitys) {
  const humanoid::AvatarSettings settings;
  std::vector<double> errors;
  for (size_t muscle = 0; muscle < humanoid::k_muscle_count; ++muscle) {
    const size_t curve = humanoid::k_first_muscle_curve + muscle;
    const auto degrees = [limits = settings.limits[muscle]](double value) {
      return value * (value > 0 ? limits.second : -limits.first);
    };
    if (std::ranges::all_of(unitys[curve], [](const auto& key) { return key.second.value == 0; })) continue;
    for (const auto& [time, key] : unitys[curve])
      errors.push_back(std::abs(degrees(key.value) - degrees(value_at(ours[curve], time))));
  }
  std::ranges::sort(errors);
  return errors;
}

struct TransformError {
  double millimetres = 0;
  double degrees = 0;
};

// Transform 0 is the root, and the next four are the goals. A rotation counts where all its components have a key.
void add_error(size_t transform, const Curves& ours, const Curves& unitys, TransformError& error) {
  const size_t position = transform * humanoid::k_curves_a_transform;
  const size_t rotation = position + 3;
  for (size_t curve = position; curve < rotation; ++curve) {
    for (const auto& [time, key] : unitys[curve])
      error.millimetres = std::max(error.millimetres, 1000 * std::abs(key.value - value_at(ours[curve], time)));
  }
  for (const auto& key : unitys[rotation]) {
    const double time = key.first;
    const auto has_key = [&](const Curve& curve) { return curve.contains(time); };
    if (!std::ranges::all_of(std::span(unitys).subspan(rotation, 4), has_key)) continue;
    const auto turn_in = [&](const Curves& curves) {
      const auto part = [&](size_t i) { return value_at(curves[rotation + i], time); };
      return glm::normalize(rig::Quat(part(3), part(0), part(1), part(2)));
    };
    const double cosine = std::min(std::abs(glm::dot(turn_in(ours), turn_in(unitys))), 1.0);
    error.degrees = std::max(error.degrees, glm::degrees(2 * std::acos(cosine)));
  }
}

void compare(std::string_view label, const std::string& model, const std::string& clip, const std::string& expected) {
  const Curves ours = convert(model, clip);
  os::DiskSources sources{std::string(folder_of(expected))};
  const Curves unitys =
      read_curves(sources.read_required(std::string(name_of(expected)), unity::k_largest_asset), expected);
  const std::vector<double> errors = muscle_errors(ours, unitys);
  TransformError root;
  TransformError goals;
  for (size_t transform = 0; transform < 5; ++transform)
    add_error(transform, ours, unitys, transform == 0 ? root : goals);
  fmt::print("| {} | {} | {:.4f} | {:.3f} | {:.3f} | {:.3f} | {:.3f} | {:.3f} |\n", label, errors.size(),
             errors.at(errors.size() * 95 / 100), errors.back(), root.millimetres, root.degrees, goals.millimetres,
             goals.degrees);
}

}  // namespace
}  // namespace sinew

int main(int argc, char** argv) try {
  if (argc % 4 != 1) throw std::runtime_error("usage: sinew-bench-accuracy (LABEL MODEL CLIP UNITYS_ANIM)...");
  fmt::print("| Clip | Muscle keys | p95, ° | Worst, ° | Root, mm | Root, ° | Goals, mm | Goals, ° |\n");
  fmt::print("|---|---|---|---|---|---|---|---|\n");
  for (int i = 1; i < argc; i += 4) sinew::compare(argv[i], argv[i + 1], argv[i + 2], argv[i + 3]);
  return 0;
} catch (const std::exception& fault) {
  static_cast<void>(std::fprintf(stderr, "%s\n", fault.what()));
  return 1;
}
