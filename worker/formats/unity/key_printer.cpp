// A minute of motion is some hundred thousand keys, and printing them is most of a conversion. Since the reducer has
// rounded values and slopes to fixed decimals, they are printed from integers with fixed-size copies.
#include "worker/formats/unity/key_printer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include "worker/formats/unity/clip_text.hpp"

namespace sinew::unity {
namespace {

constexpr auto k_digit_pairs = [] {
  std::array<std::array<char, 2>, 100> pairs{};
  for (int i = 0; i < 100; ++i) pairs[i] = {static_cast<char>('0' + i / 10), static_cast<char>('0' + i % 10)};
  return pairs;
}();

char* copy(char* out, std::string_view text) {
  std::memcpy(out, text.data(), text.size());
  return out + text.size();
}

template <int Decimals>
char* print_fixed(char* out, float value) {
  static_assert(Decimals == 4 || Decimals == 6);
  constexpr uint32_t k_scale = Decimals == 4 ? 10'000 : 1'000'000;
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is not negative, and lround is a call
  const auto units = static_cast<uint64_t>(static_cast<int64_t>(std::abs(double{value}) * k_scale + 0.5));
  const uint64_t whole = units / k_scale;
  auto fraction = static_cast<uint32_t>(units - whole * k_scale);

  *out = '-';
  out += value < 0 ? 1 : 0;
  if (whole < 100) {
    const size_t skipped = whole < 10 ? 1 : 0;
    out[0] = k_digit_pairs[whole][skipped];
    out[1] = k_digit_pairs[whole][1];
    out += 2 - skipped;
  } else {
    out = std::to_chars(out, out + 20, whole).ptr;
  }
  if (fraction == 0) return out;
  *out++ = '.';
#pragma GCC unroll 3
  for (int place = Decimals - 2; place >= 0; place -= 2, fraction /= 100) {
    std::memcpy(out + place, k_digit_pairs[fraction % 100].data(), 2);
  }
  return out + Decimals;
}

constexpr size_t k_flush_size = size_t{256} << 10;  // Stays in the processor's cache for the sink to read.
constexpr size_t k_slack = 1024;                    // More than a key.

// Unity plays a key by its slopes, so a line gets those of its chords, and a step infinite ones.
template <typename Print>
char* print_slope(char* out, rig::Interpolation interpolation, Print print) {
  return interpolation == rig::Interpolation::step ? copy(out, "Infinity") : print(out);
}

char* print_float(char* out, double value) {
  return std::to_chars(out, out + 24, static_cast<float>(std::clamp(value, -1e30, 1e30)) + 0.0F).ptr;
}

// A plain number, or `{x: 0, y: 0, z: 0}`.
template <typename Print>
char* print_components(char* out, size_t width, Print print) {
  if (width == 1) return print(out, 0);
  constexpr std::array<std::string_view, 4> k_labels = {"{x: ", ", y: ", ", z: ", ", w: "};
  for (size_t c = 0; c < width; ++c) out = print(copy(out, k_labels[c]), static_cast<int>(c));
  return copy(out, "}");
}

}  // namespace

KeyPrinter::KeyPrinter(size_t frame_count, double frame_rate, ByteSink& sink)
    : m_sink(sink), m_frame_rate(frame_rate), m_times(frame_count), m_buffer(new char[k_flush_size + k_slack]) {}

void KeyPrinter::text(std::string_view text) {
  if (m_used + text.size() > k_flush_size) flush();
  if (text.size() > k_flush_size) return m_sink.write(text);
  m_used += text.copy(m_buffer.get() + m_used, text.size());
}

void KeyPrinter::flush() { m_sink.write({m_buffer.get(), std::exchange(m_used, 0)}); }

inline char* KeyPrinter::begin_key(uint32_t frame) {
  Time& time = m_times[frame];
  if (time.length == 0) {
    const std::string text = number(frame / m_frame_rate);
    time.length = static_cast<uint8_t>(text.copy(time.digits.data(), time.digits.size()));
  }
  char* out = copy(m_buffer.get() + m_used, k_before_time);
  std::memcpy(out, &time, sizeof(time));
  return copy(out + time.length, k_before_value);
}

inline void KeyPrinter::end_key(char* out, rig::Interpolation interpolation) {
  if (interpolation == rig::Interpolation::cubic) {
    out = copy(out, k_key_end);
  } else {
    out = copy(out, interpolation == rig::Interpolation::linear ? "\n        tangentMode: 69\n"
                                                                : "\n        tangentMode: 103\n");
  }
  m_used = static_cast<size_t>(out - m_buffer.get());
  if (m_used > k_flush_size) flush();
}

void KeyPrinter::keys(std::span<const rig::FrameKey> keys, rig::Interpolation interpolation) {
  for (size_t k = 0; k < keys.size(); ++k) {
    const auto slope = [&](size_t from) {
      return [&, from](char* out) {
        if (interpolation == rig::Interpolation::cubic) return print_fixed<rig::k_slope_decimals>(out, keys[k].slope);
        if (from + 1 >= keys.size()) return copy(out, "0");
        return print_float(
            out, (keys[from + 1].value - keys[from].value) * m_frame_rate / (keys[from + 1].frame - keys[from].frame));
      };
    };
    char* out = print_fixed<rig::k_value_decimals>(begin_key(keys[k].frame), keys[k].value);
    out = print_slope(copy(out, k_before_in_slope), interpolation, slope(std::max<size_t>(k, 1) - 1));
    end_key(print_slope(copy(out, k_before_out_slope), interpolation, slope(k)), interpolation);
  }
}

void KeyPrinter::keys(const rig::Channel& channel, const glm::dvec4& factors) {
  const std::vector<double>& times = *channel.times;
  const size_t width = channel.width();
  for (size_t k = 0; k < times.size(); ++k) {
    const auto slope = [&](const rig::Planes& tangents, size_t from) {
      return [&, from](char* start, int c) {
        return print_slope(start, channel.interpolation, [&](char* out) {
          if (channel.interpolation == rig::Interpolation::cubic) return print_float(out, tangents[c][k] * factors[c]);
          if (from + 1 >= times.size()) return copy(out, "0");
          return print_float(out, (channel.values[c][from + 1] - channel.values[c][from]) * factors[c] /
                                      (times[from + 1] - times[from]));
        });
      };
    };
    const auto frame = std::min(static_cast<size_t>(std::lround(times[k] * m_frame_rate)), m_times.size() - 1);
    char* out = print_components(begin_key(static_cast<uint32_t>(frame)), width,
                                 [&](char* at, int c) { return print_float(at, channel.values[c][k] * factors[c]); });
    out = print_components(copy(out, k_before_in_slope), width, slope(channel.in_tangents, std::max<size_t>(k, 1) - 1));
    end_key(print_components(copy(out, k_before_out_slope), width, slope(channel.out_tangents, k)),
            channel.interpolation);
  }
}

}  // namespace sinew::unity
