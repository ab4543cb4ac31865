#include "worker/formats/packed/codec.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "worker/rig/sampling.hpp"

namespace sinew::packed {
namespace {

using rig::Quat;
using rig::Vec3;

// Prediction is in integers, finer than a step, so that it is the same on every machine.
constexpr int64_t k_units_a_step = 16;
constexpr double k_most_steps = 1 << 24;  // A float has no more precision.
constexpr int64_t k_most_units = int64_t{1} << 32;

using Units = std::vector<int64_t>;

// Calls `correct(frame, stream, prediction)` for each frame, which returns the frame's value.
template <typename Correct>
Units predict_all(size_t count, Correct correct) {
  Units known(count);
  known[0] = correct(0, k_stream_count - 1, 0);
  for (size_t gap = std::bit_floor(count - 1); gap > 0; gap /= 2) {
    const size_t stream = std::min<size_t>(std::countr_zero(gap), k_stream_count - 1);
    for (size_t i = gap; i < count; i += 2 * gap) {
      int64_t prediction = known[i - gap];
      if (i >= 3 * gap && i + 3 * gap < count) {
        prediction = (9 * (known[i - gap] + known[i + gap]) - known[i - 3 * gap] - known[i + 3 * gap] + 8) >> 4;
      } else if (i + gap < count) {
        prediction = (known[i - gap] + known[i + gap]) >> 1;
      }
      known[i] = std::clamp(correct(i, stream, prediction), -k_most_units, k_most_units);
    }
  }
  return known;
}

// Seven bits a byte, with the sign in the lowest.
void put_steps(std::string& out, int64_t steps) {
  auto bits = static_cast<uint64_t>(steps < 0 ? -2 * steps - 1 : 2 * steps);
  for (; bits >= 0x80; bits >>= 7) out += static_cast<char>(bits | 0x80);
  out += static_cast<char>(bits);
}

int64_t take_steps(ByteReader& reader) {
  int64_t bits = 0;
  for (int shift = 0; shift < 42; shift += 7) {
    const auto byte = reader.number<uint8_t>("the samples");
    bits |= int64_t{byte & 0x7F} << shift;
    if (byte < 0x80) return (bits & 1) != 0 ? -(bits + 1) / 2 : bits / 2;
  }
  reader.fail("a sample is out of range");
}

Quat origin_rotation(const Quantiser& quantiser) {
  return glm::normalize(Quat(quantiser.origin[3], quantiser.origin[0], quantiser.origin[1], quantiser.origin[2]));
}

rig::Planes restore(const std::array<Units, 3>& units, const Quantiser& quantiser) {
  const double unit = double{quantiser.step} / k_units_a_step;
  rig::Planes values;
  if (quantiser.width < 4) {
    for (size_t c = 0; c < quantiser.width; ++c) {
      for (const int64_t own : units[c])
        values[c].push_back(static_cast<float>(quantiser.origin[c] + static_cast<double>(own) * unit));
    }
    return values;
  }
  const Quat origin = origin_rotation(quantiser);
  for (size_t frame = 0; frame < units[0].size(); ++frame) {
    const Vec3 p = Vec3(units[0][frame], units[1][frame], units[2][frame]) * unit;
    const double share = 2 / (1 + glm::dot(p, p));
    rig::add_key(values, origin * Quat(share - 1, p * share));
  }
  return values;
}

}  // namespace

Quantiser choose_quantiser(const rig::Channel& channel, double error) {
  Quantiser quantiser{channel.width()};
  const size_t count = channel.values[0].size();
  if (quantiser.width == 4) {
    Quat sum(0, 0, 0, 0);
    for (size_t frame = 0; frame < count; ++frame) {
      const Quat key = rig::rotation_key(channel.values, frame);
      sum += glm::dot(sum, key) < 0 ? -key : key;
    }
    const glm::qua<float> mean(glm::normalize(sum));
    return {4, {mean.x, mean.y, mean.z, mean.w}, static_cast<float>(std::max(error / 2, 1 / k_most_steps))};
  }
  double step = 2 * error;
  for (size_t c = 0; c < quantiser.width; ++c) {
    const auto [least, most] = std::ranges::minmax(channel.values[c]);
    quantiser.origin[c] = channel.values[c][0];
    step = std::max(step, (double{most} - least) / k_most_steps);
  }
  quantiser.step = static_cast<float>(std::clamp(step, 1e-20, 1e12));
  return quantiser;
}

rig::Planes encode(const rig::Planes& values, const Quantiser& quantiser, Streams& streams) {
  const size_t count = values[0].size();
  rig::Planes relative;
  if (quantiser.width == 4) {
    const Quat back = rig::inverse(origin_rotation(quantiser));
    for (size_t frame = 0; frame < count; ++frame) {
      const Quat q = glm::normalize(back * rig::rotation_key(values, frame));
      rig::add_key(relative, Vec3(q.x, q.y, q.z) / (q.w < 0 ? q.w - 1 : q.w + 1));
    }
  }
  std::array<Units, 3> units;
  for (size_t c = 0; c < std::min<size_t>(quantiser.width, 3); ++c) {
    const double steps_a_value = 1 / double{quantiser.step};
    units[c] = predict_all(count, [&](size_t frame, size_t stream, int64_t prediction) {
      const double value = quantiser.width == 4 ? relative[c][frame] : double{values[c][frame]} - quantiser.origin[c];
      const auto steps = static_cast<int64_t>(
          std::floor(value * steps_a_value - static_cast<double>(prediction) / k_units_a_step + 0.5));
      put_steps(streams[stream], steps);
      return prediction + steps * k_units_a_step;
    });
  }
  return restore(units, quantiser);
}

rig::Planes decode(size_t frame_count, const Quantiser& quantiser, std::span<ByteReader> streams) {
  std::array<Units, 3> units;
  for (size_t c = 0; c < std::min<size_t>(quantiser.width, 3); ++c) {
    units[c] = predict_all(frame_count, [&](size_t /*frame*/, size_t stream, int64_t prediction) {
      return prediction + take_steps(streams[stream]) * k_units_a_step;
    });
  }
  return restore(units, quantiser);
}

}  // namespace sinew::packed
