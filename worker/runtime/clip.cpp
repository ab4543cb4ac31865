#include "worker/runtime/clip.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace sinew::runtime {
namespace {

using rig::Spline;

// The splines of one block, by their places in it.
struct Gathered {
  Block block;
  Form form = Form::constant;
  std::vector<std::pair<Slot, const Spline*>> splines;  // A constant one has one piece.
  std::vector<double> breaks;
};

Form form_of(const Spline& spline) {
  Form form = Form::constant;
  for (size_t i = 0; i + 1 < spline.pieces.size(); ++i) {
    const auto [start, slope, square, cube] = spline.pieces[i];
    const float end = spline.pieces[i + 1][0];
    const float tolerance = 1e-6F * std::max({1.0F, std::abs(start), std::abs(end)});
    // No point of a piece is farther than this from its chord.
    const float bulge = std::abs(square + 1.5F * cube) / 4 + std::abs(cube) / 20;
    if (bulge > tolerance || std::abs(start + slope + square + cube - end) > tolerance) return Form::cubic;
    if (end != start) form = Form::linear;
  }
  return form;
}

std::vector<Gathered> gather(Curves& curves) {
  std::vector<Gathered> blocks;
  for (auto& [channel, track] : curves.tracks) {
    const Block block{channel.slot / k_block * k_block, channel.kind};
    if (blocks.empty() || blocks.back().block != block) blocks.push_back({block});
    Gathered& own = blocks.back();
    for (Slot c = 0; c < track.size(); ++c) {
      own.splines.emplace_back(c * k_block + channel.slot % k_block, &track[c]);
      const Form form = form_of(track[c]);
      own.form = std::max(own.form, form);
      if (form == Form::constant) track[c] = Spline::constant(track[c].pieces[0][0]);
      if (form != Form::constant) merge_breaks(std::span(&track[c], 1), own.breaks);
    }
  }
  return blocks;
}

// One search serves all the blocks of a grid, so they share one unless that would take much more memory.
void share_breaks(std::vector<Gathered>& blocks) {
  std::vector<double> all;
  size_t varying = 0;
  for (const Gathered& block : blocks) {
    all.insert(all.end(), block.breaks.begin(), block.breaks.end());
    varying += block.breaks.empty() ? 0 : 1;
  }
  const size_t separate = all.size();
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  for (Gathered& block : blocks) {
    if (!block.breaks.empty() && all.size() * varying <= 2 * separate) block.breaks = all;
  }
}

size_t row_count(const Gathered& block) {
  if (block.form == Form::constant) return 1;
  return block.form == Form::linear ? block.breaks.size() + 1 : 4 * block.breaks.size();
}

void fill_column(const Gathered& block, const Spline& spline, float* column, size_t width) {
  const std::vector<double>& breaks = block.breaks;
  if (block.form == Form::constant) *column = spline.pieces[0][0];
  for (size_t i = 0; i < breaks.size(); ++i) {
    const rig::Cubic piece = i + 1 < breaks.size() ? spline.over(breaks[i], breaks[i + 1]) : spline.pieces.back();
    if (block.form == Form::linear) {
      column[i * width] = column[(i + 1) * width] = piece[0];
    } else {
      for (size_t power = 0; power < 4; ++power) column[(4 * i + power) * width] = piece[power];
    }
  }
}

void add_run(std::span<const Gathered> blocks, Clip& clip) {
  const Gathered& first = blocks.front();
  const std::vector<double>& breaks = first.breaks;
  if (!breaks.empty() && (clip.grids.empty() || clip.grids.back().times != breaks))
    clip.grids.push_back({breaks, static_cast<double>(breaks.size() - 1) / (breaks.back() - breaks.front())});
  Footprint& footprint = clip.footprint;
  const Run& run = clip.runs.emplace_back(
      Run{first.block.kind, first.form, static_cast<uint32_t>(clip.grids.size() - 1),
          static_cast<uint32_t>(footprint.blocks.size()), static_cast<uint32_t>(blocks.size()), clip.values.size()});
  const size_t width = blocks.size() * size_of(run.kind);
  clip.values.resize(run.first_value + width * row_count(first));
  for (size_t i = 0; i < blocks.size(); ++i) {
    footprint.blocks.push_back(blocks[i].block);
    footprint.cover.resize(footprint.cover.size() + k_block);
    for (const auto& [place, spline] : blocks[i].splines) {
      footprint.cover[footprint.cover.size() - k_block + place % k_block] = 1;
      fill_column(blocks[i], *spline, &clip.values[run.first_value + i * size_of(run.kind) + place], width);
    }
  }
}

}  // namespace

void ClipBudget::spend(size_t floats, const Location& origin) {
  m_bytes += floats * sizeof(float);
  if (m_bytes > k_most_bytes) {
    throw InputError("limit", origin, fmt::format("playing this would take more than {} MB", k_most_bytes >> 20),
                     "cut long captures into the clips that are needed");
  }
}

Clip pack(Curves curves, ClipBudget& budget, const Location& origin) {
  std::vector<Gathered> blocks = gather(curves);
  share_breaks(blocks);
  const auto likeness = [](const Gathered& block) { return std::tie(block.breaks, block.form, block.block.kind); };
  std::ranges::stable_sort(blocks, {}, likeness);
  size_t floats = 0;
  for (const Gathered& block : blocks) floats += row_count(block) * size_of(block.block.kind);
  budget.spend(floats + curves.timeline.root_path.size() * sizeof(rig::Transform) / sizeof(float), origin);

  Clip clip{.timeline = std::move(curves.timeline)};
  clip.values.reserve(floats);
  for (auto start = blocks.begin(); start != blocks.end();) {
    const auto end =
        std::find_if(start, blocks.end(), [&](const Gathered& b) { return likeness(b) != likeness(*start); });
    add_run({start, end}, clip);
    start = end;
  }
  return clip;
}

Footprint combine(std::span<const Footprint* const> footprints) {
  std::map<Block, std::array<float, k_block>> covers;
  for (const Footprint* footprint : footprints) {
    for (size_t i = 0; i < footprint->blocks.size(); ++i) {
      std::array<float, k_block>& cover = covers[footprint->blocks[i]];
      for (size_t lane = 0; lane < k_block; ++lane)
        cover[lane] = std::max(cover[lane], footprint->cover[i * k_block + lane]);
    }
  }
  Footprint all;
  for (const auto& [block, cover] : covers) {
    all.blocks.push_back(block);
    all.cover.insert(all.cover.end(), cover.begin(), cover.end());
  }
  return all;
}

}  // namespace sinew::runtime
