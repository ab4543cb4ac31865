#pragma once

#include <array>
#include <string>

#include "worker/base/stream.hpp"
#include "worker/rig/curve.hpp"

namespace sinew::unity {

// Prints a clip's keys, and the text between them, through a buffer.
class KeyPrinter {
 public:
  KeyPrinter(size_t frame_count, double frame_rate, ByteSink& sink);

  void text(std::string_view text);
  void keys(std::span<const rig::FrameKey> keys, rig::Interpolation interpolation);

  // Each component is multiplied by its factor.
  void keys(const rig::Channel& channel, const glm::dvec4& factors);
  void flush();

 private:
  struct Time {
    std::array<char, 15> digits;
    uint8_t length;  // 0 until it is first needed.
  };

  char* begin_key(uint32_t frame);
  void end_key(char* out, rig::Interpolation interpolation);

  ByteSink& m_sink;
  double m_frame_rate;
  std::vector<Time> m_times;
  std::unique_ptr<char[]> m_buffer;  // NOLINT(*-c-arrays): not zeroed
  size_t m_used = 0;
};

}  // namespace sinew::unity
