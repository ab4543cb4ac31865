// A minute of motion is some hundred thousand keys, and printing them is most of a conversion. Since the reducer has
// rounded values and slopes to fixed decimals, they are printed from integers with fixed-size copies.
#include "worker/formats/unity/humanoid_writer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include "worker/base/cancellation.hpp"
#include "worker/formats/unity/clip_text.hpp"
#include "worker/rig/curve.hpp"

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

class KeyPrinter {
 public:
  KeyPrinter(const humanoid::MuscleClip& clip, ByteSink& sink)
      : m_sink(sink),
        m_frame_rate(clip.frame_rate),
        m_times(clip.frame_count),
        m_buffer(k_flush_size + k_slack, '\0') {}

  void text(std::string_view text) {
    if (m_used + text.size() > k_flush_size) flush();
    if (text.size() > k_flush_size) return m_sink.write(text);
    m_used += text.copy(m_buffer.data() + m_used, text.size());
  }

  void keys(std::span<const rig::FrameKey> keys) {
    char* out = m_buffer.data() + m_used;
    for (const rig::FrameKey& key : keys) {
      const Time& time = time_of(key.frame);
      out = copy(out, k_before_time);
      std::memcpy(out, &time, sizeof(time));
      out = print_fixed<rig::k_value_decimals>(copy(out + time.length, k_before_value), key.value);
      out = print_fixed<rig::k_slope_decimals>(copy(out, k_before_in_slope), key.slope);
      out = print_fixed<rig::k_slope_decimals>(copy(out, k_before_out_slope), key.slope);
      out = copy(out, k_key_end);
      m_used = static_cast<size_t>(out - m_buffer.data());
      if (m_used > k_flush_size) {
        flush();
        out = m_buffer.data();
      }
    }
  }

  void flush() { m_sink.write({m_buffer.data(), std::exchange(m_used, 0)}); }

 private:
  static constexpr size_t k_flush_size = size_t{256} << 10;  // Stays in the processor's cache for the sink to read.
  static constexpr size_t k_slack = 1024;                    // More than two keys.

  struct Time {
    std::array<char, 15> digits;
    uint8_t length;  // 0 until it is first needed.
  };

  const Time& time_of(uint32_t frame) {
    Time& time = m_times[frame];
    if (time.length == 0) {
      const std::string text = number(frame / m_frame_rate);
      time.length = static_cast<uint8_t>(text.copy(time.digits.data(), time.digits.size()));
    }
    return time;
  }

  ByteSink& m_sink;
  double m_frame_rate;
  std::vector<Time> m_times;
  std::string m_buffer;
  size_t m_used = 0;
};

}  // namespace

void write_humanoid_clip(const humanoid::MuscleClip& clip, std::string_view name, const HumanoidClipSettings& settings,
                         ByteSink& sink, const std::stop_token& stop) {
  const std::array<rig::FrameKey, 2> at_rest = {{{0, 0, 0}, {static_cast<uint32_t>(clip.frame_count - 1), 0, 0}}};
  KeyPrinter printer(clip, sink);
  rig::CurveReducer reducer;
  std::string text(k_file_header);
  put_clip_head(text, main_file_id(ClassId::animation_clip), name, true);
  for (size_t curve = 0; curve < humanoid::k_curve_count; ++curve) {
    throw_if_cancelled(stop);
    printer.text(text.append(k_curve_head));
    const std::vector<float>& samples = clip.curves[curve];
    printer.keys(samples.empty() ? std::span(at_rest).first(std::min(at_rest.size(), clip.frame_count))
                                 : reducer.reduce(samples, static_cast<float>(clip.frame_rate),
                                                  humanoid::curve_tolerance(curve, settings.tolerance)));
    text.clear();
    put_curve_tail(text, humanoid::curve_attribute(curve), "", ClassId::animator);
  }
  put_clip_tail(text, {clip.frame_rate, clip.duration(), settings.loops});
  printer.text(text);
  printer.flush();
}

}  // namespace sinew::unity
