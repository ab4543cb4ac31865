#include <fmt/core.h>
#include <zstd.h>

#include <algorithm>
#include <cmath>

#include "worker/base/text.hpp"
#include "worker/formats/packed/clip.hpp"
#include "worker/formats/packed/codec.hpp"
#include "worker/rig/frames.hpp"
#include "worker/rig/limits.hpp"

namespace sinew::packed {
namespace {

std::string read_section(ByteReader& file, rig::ValueBudget& budget) {
  constexpr size_t k_most_inflation = 1 << 15;  // A block of 128 KiB takes at least four bytes.
  const std::string_view packed = file.take(file.count<uint32_t>(1, "a section's bytes"), "a section");
  const uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > packed.size() * k_most_inflation) file.fail("this section is damaged");
  budget.spend(size / 4);
  std::string bytes(size, '\0');
  if (ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size()) != size)
    file.fail("this section is damaged");
  return bytes;
}

// Offsets in its faults are within the unpacked section.
class ClipReader {
 public:
  ClipReader(std::string_view description, const Streams& streams, const std::string& path, rig::ValueBudget& budget)
      : m_reader(description, path, "packed"), m_budget(budget) {
    for (const std::string& stream : streams) m_streams.emplace_back(stream, path, "packed");
  }

  rig::Model read() {
    read_skeleton();
    rig::Clip& clip = m_model.clips.emplace_back();
    const rig::Interpolation interpolation = read_settings(clip);
    std::set<size_t> seen;
    for (size_t left = m_reader.count<uint32_t>(7, "tracks"); left > 0; --left) {
      const size_t joint = below(m_model.skeleton.size());
      if (!seen.insert(joint).second) m_reader.fail("a joint has two tracks");
      clip.tracks.push_back({static_cast<int>(joint), channel(3), channel(4), channel(3)});
    }
    for (size_t left = m_reader.count<uint32_t>(9, "blend shapes"); left > 0; --left) {
      const size_t joint = below(m_model.skeleton.size());
      std::vector<std::string>& names = m_model.skeleton[joint].blend_shapes;
      names.push_back(text());
      clip.shapes.push_back({static_cast<int>(joint), names.size() - 1, channel(1)});
      if (clip.shapes.back().weight.values[0].empty()) m_reader.fail("a blend shape has no weight");
    }
    rig::finish_baking(clip);
    rig::set_interpolation(clip, interpolation);
    return std::move(m_model);
  }

 private:
  static constexpr std::string_view k_description = "the description";

  template <typename Number = uint32_t>
  size_t below(size_t end) {
    const size_t value = m_reader.number<Number>(k_description);
    if (value >= end) m_reader.fail(fmt::format("a number that must be below {} is {}", end, value));
    return value;
  }

  float number() {
    const auto value = m_reader.number<float>(k_description);
    if (!(std::abs(value) <= k_largest_number)) m_reader.fail("a number is out of range");
    return value;
  }

  rig::Vec3 vector() { return rig::Vec3{number(), number(), number()}; }
  std::string text() { return valid_utf8(m_reader.take(m_reader.count<uint32_t>(1, "a name's bytes"), k_description)); }

  void read_skeleton() {
    std::vector<int> parents;
    for (size_t left = m_reader.count<uint32_t>(60, "joints"); left > 0; --left) {
      if (parents.size() == rig::k_most_joints) rig::fail_too_many_joints(m_reader.location());
      rig::Joint joint{text(), static_cast<int>(below(parents.size() + 1)) - 1, {vector()}};
      const rig::Vec3 axis = vector();
      joint.rest.rotation = glm::normalize(rig::Quat(number(), axis));
      joint.rest.scale = vector();
      if (const rig::Vec3 tip = vector(); tip != rig::Vec3(0)) joint.tip = tip;
      parents.push_back(joint.parent);
      m_model.skeleton.push_back(std::move(joint));
    }
    rig::order_parents_first(parents, m_reader.location());  // Checks the depth.
  }

  rig::Interpolation read_settings(rig::Clip& clip) {
    clip.name = text();
    clip.frame_count = below(rig::k_most_frames + 1);
    clip.frame_rate = m_reader.number<double>(k_description);
    if (clip.frame_count == 0 || !(clip.frame_rate >= 1e-6 && clip.frame_rate <= 1e7))
      m_reader.fail("the clip's timing is out of range");
    clip.duration = static_cast<double>(clip.frame_count - 1) / clip.frame_rate;
    m_model.declares_y_up = below<uint8_t>(2) != 0;
    const auto interpolation = static_cast<rig::Interpolation>(below<uint8_t>(3));
    clip.playback.wrap = static_cast<rig::Wrap>(below<uint8_t>(4));
    clip.playback.is_additive = below<uint8_t>(2) != 0;
    clip.playback.has_root_joint = below<uint8_t>(2) != 0;
    clip.playback.cycle_offset = number();
    for (size_t left = m_reader.count<uint32_t>(20, "events"); left > 0; --left) {
      rig::Event& event = clip.events.emplace_back(rig::Event{.time = number(), .number = number()});
      event.integer = m_reader.number<int32_t>(k_description);
      event.function = text();
      event.text = text();
    }
    return interpolation;
  }

  // None, constant, varying, or varying in steps.
  rig::Channel channel(size_t width) {
    const size_t kind = below<uint8_t>(4);
    if (kind == 0) return {};
    Quantiser quantiser{width};
    rig::Channel result{.interpolation = kind == 3 ? rig::Interpolation::step : rig::Interpolation::linear};
    for (size_t c = 0; c < width; ++c) result.values[c] = {quantiser.origin[c] = number()};
    if (width == 4 && quantiser.origin == std::array<float, 4>{}) m_reader.fail("a rotation has a length of zero");
    if (kind == 1) return result;
    quantiser.step = number();
    const size_t frames = m_model.clips.front().frame_count;
    m_budget.spend(width * frames);
    result.values = decode(frames, quantiser, m_streams);
    return result;
  }

  ByteReader m_reader;
  std::vector<ByteReader> m_streams;
  rig::ValueBudget& m_budget;
  rig::Model m_model;
};

}  // namespace

rig::Model read(Sources& sources, const std::string& path, const rig::ReadRequest& /*request*/,
                Diagnostics& /*warnings*/) {
  const std::string bytes = sources.read_required(path, rig::k_largest_file);
  refuse_lfs_pointer(bytes, path, "packed-invalid");
  ByteReader file(bytes, path, "packed");
  if (file.take(k_magic.size(), "the header") != k_magic) file.fail("this is not a packed clip");
  if (const auto version = file.number<uint32_t>("the header"); version != k_version) {
    file.fail(fmt::format("this clip has version {}, and this Sinew reads version {}", version, k_version),
              "update Sinew");
  }
  rig::ValueBudget budget(path);
  const std::string description = read_section(file, budget);
  Streams streams;
  for (std::string& stream : streams) stream = read_section(file, budget);
  return ClipReader(description, streams, path, budget).read();
}

}  // namespace sinew::packed
