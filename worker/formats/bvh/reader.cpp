#include "worker/formats/bvh/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/bvh/hierarchy.hpp"
#include "worker/rig/euler.hpp"
#include "worker/rig/frames.hpp"
#include "worker/rig/limits.hpp"

namespace sinew::bvh {
namespace {

// Rows are parsed into a block that holds each column's values together, ready for vector code. The size is a multiple
// of the widest vector and not a power of two, which would put every column in the same cache sets.
constexpr size_t k_block_rows = 80;
constexpr size_t k_most_values = 500'000'000;

// Collects blocks of rows into tracks.
class TrackBuilder {
 public:
  TrackBuilder(const Hierarchy& hierarchy, size_t expected_rows)
      : m_hierarchy(hierarchy),
        m_expected_rows(expected_rows),
        m_block(hierarchy.column_count * k_block_rows),
        m_tracks(hierarchy.skeleton.size()) {}

  // Column c of the next row is at c * k_block_rows from here.
  float* next_row() { return m_block.data() + m_block_rows; }

  void add_row() {
    if (++m_block_rows == k_block_rows) flush();
  }

  size_t rows() const { return m_flushed_rows + m_block_rows; }

  void finish(rig::Clip& clip) {
    flush();
    for (size_t joint = 0; joint < m_tracks.size(); ++joint) m_tracks[joint].joint = static_cast<int>(joint);
    clip.tracks = std::move(m_tracks);
    rig::finish_baking(clip);
  }

 private:
  const float* column(const Column& c) const { return m_block.data() + c.index * k_block_rows; }

  void flush() {
    if (m_block_rows == 0) return;
    for (size_t joint = 0; joint < m_tracks.size(); ++joint) {
      const JointColumns& columns = m_hierarchy.columns[joint];
      const rig::Transform& rest = m_hierarchy.skeleton[joint].rest;
      if (!columns.position.empty()) append_vectors(columns.position, rest.translation, m_tracks[joint].translation);
      if (!columns.scale.empty()) append_vectors(columns.scale, rest.scale, m_tracks[joint].scale);
      if (!columns.rotation.empty()) append_rotations(columns.rotation, m_tracks[joint].rotation);
    }
    m_flushed_rows += m_block_rows;
    m_block_rows = 0;
  }

  // A column replaces that axis of the rest value. Adding it would double the bones of six-channel files.
  void append_vectors(const std::vector<Column>& columns, const rig::Vec3& rest, rig::Channel& channel) {
    for (int axis = 0; axis < 3; ++axis) m_keys[axis].fill(static_cast<float>(rest[axis]));
    for (const Column& c : columns) std::copy_n(column(c), m_block_rows, m_keys[c.axis].begin());
    append_keys(3, channel);
  }

  void append_rotations(const std::vector<Column>& columns, rig::Channel& channel) {
    m_factors.clear();
    for (const Column& c : columns) m_factors.push_back({c.axis, column(c)});
    rig::euler_to_quaternions(m_factors, m_block_rows,
                              {m_keys[0].data(), m_keys[1].data(), m_keys[2].data(), m_keys[3].data()});
    append_keys(4, channel);
  }

  // A channel stays at one key for as long as it does not change, which most position channels never do.
  void append_keys(int components, rig::Channel& channel) {
    bool is_constant = channel.values[0].size() <= 1;
    for (int c = 0; c < components && is_constant; ++c) {
      const float first = channel.values[c].empty() ? m_keys[c][0] : channel.values[c][0];
      is_constant = std::all_of(m_keys[c].data(), m_keys[c].data() + m_block_rows, [&](float v) { return v == first; });
    }
    for (int c = 0; c < components; ++c) {
      std::vector<float>& plane = channel.values[c];
      if (plane.empty()) plane.push_back(m_keys[c][0]);
      if (is_constant) continue;
      plane.reserve(m_expected_rows);
      plane.resize(m_flushed_rows, float{plane[0]});
      plane.insert(plane.end(), m_keys[c].data(), m_keys[c].data() + m_block_rows);
    }
  }

  const Hierarchy& m_hierarchy;
  size_t m_expected_rows;
  std::vector<float> m_block;
  size_t m_block_rows = 0;
  size_t m_flushed_rows = 0;
  std::vector<rig::EulerAngles> m_factors;
  std::array<std::array<float, k_block_rows>, 4> m_keys{};
  std::vector<rig::Track> m_tracks;
};

// The whole rate that gives this frame time when printed with as many decimals, or else the exact reciprocal.
double intended_rate(double frame_time, std::string_view text) {
  const size_t point = text.find('.');
  const size_t decimals = point == std::string_view::npos ? 0 : text.size() - point - 1;
  double last_digit = 1;
  for (size_t i = 0; i < std::min<size_t>(decimals, 6); ++i) last_digit /= 10;
  const double whole = std::round(1 / frame_time);
  const bool is_rounded = whole > 0 && std::abs(1 / whole - frame_time) <= std::min(last_digit, 0.005 * frame_time);
  return is_rounded ? whole : 1 / frame_time;
}

void read_rows(Scanner& scanner, size_t column_count, TrackBuilder& tracks) {
  while (!scanner.at_file_end()) {
    const Location row = scanner.location();
    if (tracks.rows() == rig::k_most_frames || tracks.rows() * column_count > k_most_values) {
      throw InputError("limit", row,
                       fmt::format("a clip may have {} frames and {} values", rig::k_most_frames, k_most_values));
    }
    const size_t count = scanner.numbers(tracks.next_row(), column_count, k_block_rows);
    if (count < column_count) {
      throw InputError(
          "bvh-truncated", row,
          fmt::format("the file ends in frame {}, after {} of its {} values", tracks.rows() + 1, count, column_count));
    }
    // A row may be wrapped over lines, but must end with one. Otherwise a lost value would shift all that follow.
    if (!scanner.at_line_end()) {
      throw InputError("bvh-syntax", row,
                       fmt::format("frame {} does not have the {} values that the hierarchy declares",
                                   tracks.rows() + 1, column_count));
    }
    tracks.add_row();
  }
}

}  // namespace

rig::Model read(Sources& sources, const std::string& path, const rig::ReadRequest& /*request*/, Diagnostics& warnings) {
  const std::unique_ptr<ByteStream> stream = sources.open_required(path);
  Scanner scanner(*stream, path);
  Hierarchy hierarchy = read_hierarchy(scanner);

  scanner.expect("Frames");
  scanner.accept(':');
  const double declared = scanner.number("the number of frames");
  if (declared < 0 || declared != std::floor(declared)) scanner.fail_expected("the number of frames");
  const Location declaration = scanner.location();
  scanner.expect("Frame");
  scanner.expect("Time");
  scanner.accept(':');
  constexpr std::string_view k_frame_time = "a frame time from 0.0001 to 60 seconds";
  double frame_time = scanner.number(k_frame_time);
  if (frame_time == 0 && declared <= 1) frame_time = 1.0 / 30;  // A still pose.
  if (frame_time < 1e-4 || frame_time > 60) scanner.fail_expected(k_frame_time);
  rig::Clip clip{.name = valid_utf8(stem_of(path)), .frame_rate = intended_rate(frame_time, scanner.last_word())};

  // The declared count is only a hint for memory, and a value takes at least two bytes.
  const size_t most_rows = stream->size_hint() / (2 * std::max<size_t>(hierarchy.column_count, 1));
  TrackBuilder tracks(hierarchy, std::min(static_cast<size_t>(declared), most_rows) + 1);
  read_rows(scanner, hierarchy.column_count, tracks);

  // Exporters miscount by one. More missing than that means a file cut off at the end of a row.
  const auto rows = static_cast<double>(tracks.rows());
  const std::string mismatch = fmt::format("the file declares {} frames but holds {}", declared, rows);
  if (rows < declared - 1) {
    throw InputError("bvh-truncated", declaration, mismatch, "if rows were removed on purpose, correct this number");
  }
  if (rows != declared) warnings.push_back(warning("bvh-frame-count", declaration, mismatch + "; all are used"));

  rig::Model model;
  if (tracks.rows() > 0) {
    clip.frame_count = tracks.rows();
    clip.duration = (rows - 1) * frame_time;
    tracks.finish(clip);
    model.clips.push_back(std::move(clip));
  }
  model.skeleton = std::move(hierarchy.skeleton);
  return model;
}

}  // namespace sinew::bvh
