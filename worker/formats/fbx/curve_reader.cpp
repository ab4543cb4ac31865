#include "worker/formats/fbx/curve_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "worker/base/text.hpp"

namespace sinew::fbx {
namespace {

float usable(double value) { return std::abs(value) <= k_largest_number ? static_cast<float>(value) : 0; }
float weight(double value) { return static_cast<float>(std::clamp(value, 1e-4, 1.0)); }

char letter(Values& values) {
  const std::string_view text = values.text();
  return text.empty() ? '\0' : text[0];
}

Extrapolation read_extrapolation(const Record& record) {
  if (!record["Type"]) return {};
  Values type = record["Type"].values();
  return {letter(type), record["Repetition"].number_or(-1)};
}

// After `U` come the tangents and then the weights, each a letter that says which numbers follow.
KeyShape read_old_cubic(Values& values, const Record& record) {
  KeyShape shape{KeyShape::cubic};
  const char tangents = letter(values);
  size_t numbers = 0;
  switch (tangents) {
    case 's':
    case 'b':
      shape.flags |= KeyShape::user;
      numbers = 2;
      break;
    case 'p':
    case 'q':
      shape.flags |= KeyShape::automatic;
      numbers = 2;
      break;
    case 't':
      shape.flags |= KeyShape::tension_continuity_bias;
      numbers = 3;
      break;
    case 'a': shape.flags |= KeyShape::automatic | KeyShape::time_independent | KeyShape::progressively_clamped; break;
    default: record.fail("has a key with tangents of an unknown kind");
  }
  for (size_t i = 0; i < numbers; ++i) shape.data[i] = usable(values.number());
  if (tangents == 't') return shape;

  const char weights = letter(values);
  if (weights == 'a' || weights == 'r') shape.right_weight = weight(values.number());
  if (weights == 'a' || weights == 'l') shape.next_left_weight = weight(values.number());
  if (weights == 'a' || weights == 'l' || weights == 'r')
    shape.flags |= KeyShape::weighted_right | KeyShape::weighted_next_left;
  return shape;
}

bool is_constant(std::span<const float> values) {
  return std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
}

}  // namespace

const std::vector<double>& CurveReader::key_times(const Record& record) {
  if (record.name() == "Channel") {
    read_old_keys(record);
  } else {
    read_times(record["KeyTime"]);
  }
  return m_curve.times;
}

void CurveReader::set_frames(std::vector<double> times) {
  m_frames = std::move(times);
  m_encoded_times.reset();
}

Samples CurveReader::sample(const Record& record) {
  const size_t keys = key_times(record).size();
  if (keys == 0) return {};
  const bool is_old = record.name() == "Channel";
  if (!is_old) {
    m_curve.values = record.require("KeyValueFloat").array<float>(m_budget);
    if (m_curve.values.size() != keys)
      record.fail(fmt::format("has {} times but {} values", keys, m_curve.values.size()));
  }
  if (keys == 1) return {{m_curve.values[0]}};

  Samples samples;
  if (m_first_key) {
    samples.values = std::move(m_curve.values);
    samples.values.erase(samples.values.begin(), samples.values.begin() + static_cast<ptrdiff_t>(*m_first_key));
    samples.values.resize(m_frames.size());
  } else {
    if (!is_old) read_shapes(record);
    const auto is_flat = [](const KeyShape& shape) {
      return (shape.flags & KeyShape::cubic) == 0 || (shape.data[0] == 0 && shape.data[1] == 0);
    };
    if (is_constant(m_curve.values) && std::ranges::all_of(m_curve.shapes, is_flat)) return {{m_curve.values[0]}};
    m_curve.before = read_extrapolation(record["Pre-Extrapolation"]);
    m_curve.after = read_extrapolation(record["Post-Extrapolation"]);
    samples.values.resize(m_frames.size());
    m_budget.spend(m_frames.size());
    evaluate(m_curve, m_frames, samples.values.data());
    samples.is_stepped = std::ranges::all_of(std::span(m_curve.shapes).first(keys - 1), [](const KeyShape& shape) {
      return (shape.flags & KeyShape::constant) != 0;
    });
  }
  if (is_constant(samples.values)) samples.values.resize(1);
  return samples;
}

void CurveReader::read_times(const Record& record) {
  const Record list = record["a"] ? record["a"] : record;
  const std::string_view encoded = list ? list.encoded_values() : std::string_view();
  if (encoded == m_encoded_times) return;
  m_encoded_times = encoded;
  m_curve.times.clear();
  for (const int64_t ticks : record.array<int64_t>(m_budget))
    m_curve.times.push_back(static_cast<double>(ticks) / m_ticks_a_second);
  align(record);
}

void CurveReader::align(const Record& record) {
  constexpr double k_near = 2e-6;
  const std::vector<double>& times = m_curve.times;
  if (const auto late = std::ranges::is_sorted_until(times); late != times.end()) {
    record.fail(fmt::format("has times that go backwards at key {}", late - times.begin()));
  }
  m_first_key.reset();
  if (m_frames.empty()) return;
  const auto first = std::ranges::lower_bound(times, m_frames.front() - k_near);
  const auto is_near = [](double frame, double key) { return std::abs(frame - key) <= k_near; };
  if (times.end() - first >= std::ssize(m_frames) && std::equal(m_frames.begin(), m_frames.end(), first, is_near)) {
    m_first_key = static_cast<size_t>(first - times.begin());
  }
}

// Runs of keys share attributes. The third of their four numbers packs both weights, in 9999ths.
void CurveReader::read_shapes(const Record& record) {
  const std::vector<int32_t> flags = record["KeyAttrFlags"].array<int32_t>(m_budget);
  const std::vector<int32_t> counts = record["KeyAttrRefCount"].array<int32_t>(m_budget);
  const std::vector<uint32_t> data = record["KeyAttrDataFloat"].float_bits(m_budget);
  if (counts.size() != flags.size() || data.size() != 4 * flags.size())
    record.fail("has key attributes of unequal lengths");
  const size_t keys = m_curve.times.size();
  m_curve.shapes.clear();
  for (size_t run = 0; run < flags.size(); ++run) {
    KeyShape shape{static_cast<uint32_t>(flags[run])};
    for (size_t i = 0; i < 3; ++i) shape.data[i] = usable(std::bit_cast<float>(data[4 * run + i]));
    if ((shape.flags & KeyShape::weighted_right) != 0)
      shape.right_weight = weight((data[4 * run + 2] & 0xFFFF) / 9999.0);
    if ((shape.flags & KeyShape::weighted_next_left) != 0)
      shape.next_left_weight = weight((data[4 * run + 2] >> 16) / 9999.0);
    m_curve.shapes.insert(m_curve.shapes.end(),
                          std::min<size_t>(std::max(counts[run], 0), keys - m_curve.shapes.size()), shape);
  }
  m_curve.shapes.resize(keys, m_curve.shapes.empty() ? KeyShape() : KeyShape(m_curve.shapes.back()));
}

// One list: each key's time, its value, and letters that say how it goes on.
void CurveReader::read_old_keys(const Record& record) {
  m_curve = {};
  m_encoded_times.reset();
  const Record keys = record["Key"];
  if (!keys) return;
  const bool has_constant_modes = record["KeyVer"].number_or(4005) >= 4004;
  for (Values values = keys.values(); !values.empty();) {
    m_curve.times.push_back(static_cast<double>(values.integer()) / m_ticks_a_second);
    m_curve.values.push_back(usable(values.number()));
    const char kind = letter(values);
    if (kind == 'U') {
      m_curve.shapes.push_back(read_old_cubic(values, keys));
    } else if (kind == 'C') {
      const bool holds_next = has_constant_modes && letter(values) == 'n';
      m_curve.shapes.push_back({KeyShape::constant | (holds_next ? KeyShape::automatic : 0U)});
    } else if (kind == 'L') {
      m_curve.shapes.emplace_back();
    } else {
      keys.fail("has a key with an unknown interpolation");
    }
  }
  m_budget.spend(m_curve.times.size());
  align(keys);
}

}  // namespace sinew::fbx
