// A matrix's row needs four lanes, which the one-lane target lacks. The compiler fault that makes Highway fall back to
// that one concerns only integer products.
#define HWY_BROKEN_EMU128 0

#include "worker/runtime/kernel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "worker/runtime/kernel.cpp"
#include <hwy/foreach_target.h>

#include "worker/rig/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sinew::runtime::HWY_NAMESPACE {
namespace {

using namespace rig::HWY_NAMESPACE;  // NOLINT(google-build-using-namespace): this target's vector maths

constexpr size_t k_plane = k_block;

HWY_INLINE Vectors load_vectors(const float* at) { return {load(at), load(at + k_plane), load(at + 2 * k_plane)}; }

HWY_INLINE Rotations load_rotations(const float* at) {
  return {load(at), load(at + k_plane), load(at + 2 * k_plane), load(at + 3 * k_plane)};
}

HWY_INLINE void store_rotations(const Rotations& q, float* at) {
  store(q.x, at);
  store(q.y, at + k_plane);
  store(q.z, at + 2 * k_plane);
  store(q.w, at + 3 * k_plane);
}

// A sink takes a vector's worth of channels: their values, already multiplied by their cover, and that cover.
struct Adder {
  Floats weight;
  Mix to;

  HWY_INLINE void number(size_t slot, Floats value, Floats cover) const {
    store(load(to.sum + slot) + value * weight, to.sum + slot);
    store(load(to.cover + slot) + cover * weight, to.cover + slot);
  }

  HWY_INLINE void rotation(size_t slot, const Rotations& value, Floats cover) const {
    store_rotations(add_aligned(load_rotations(to.sum + slot), unit(value), cover * weight), to.sum + slot);
    store(load(to.cover + slot) + cover * weight, to.cover + slot);
  }

  HWY_INLINE void choice(size_t slot, Floats value, Floats cover) const {
    const Floats heaviest = load(to.cover + slot);
    store(hn::IfThenElse(hn::Gt(cover * weight, heaviest), value, load(to.sum + slot)), to.sum + slot);
    store(hn::Max(cover * weight, heaviest), to.cover + slot);
  }
};

template <bool is_additive>
struct Layer {
  Floats weight;
  float* pose;
  const float* mask;

  HWY_INLINE void number(size_t slot, Floats value, Floats cover) const {
    const Floats share = weight * load(mask + slot);
    const Floats below = load(pose + slot);
    store((is_additive ? below : below * (splat(1) - share * cover)) + value * share, pose + slot);
  }

  // A lane's result never depends on its neighbours, whose number differs between targets.
  HWY_INLINE void rotation(size_t slot, const Rotations& value, Floats cover) const {
    const Floats share = weight * load(mask + slot) * cover;
    const Flags is_off = hn::Le(share, splat(0));
    const Flags is_whole = hn::Ge(share, splat(1));
    if (hn::AllTrue(Tag(), is_off)) return;
    const Rotations below = load_rotations(pose + slot);
    Rotations result = unit(value);
    if (!hn::AllTrue(Tag(), hn::Or(is_off, is_whole)))
      result = select(is_whole, result, blend(is_additive ? broadcast(rig::k_identity) : below, result, share));
    store_rotations(select(is_off, below, is_additive ? below * result : result), pose + slot);
  }

  HWY_INLINE void choice(size_t slot, Floats value, Floats cover) const {
    store(hn::IfThenElse(hn::Ge(weight * load(mask + slot) * cover, splat(0.5F)), value, load(pose + slot)),
          pose + slot);
  }
};

template <Form form>
struct Rows {
  Floats share;
  const float* first;
  size_t width;

  HWY_INLINE Floats operator()(size_t column) const {
    const float* at = first + column;
    if constexpr (form == Form::constant) return load(at);
    if constexpr (form == Form::linear) return load(at) + (load(at + width) - load(at)) * share;
    if constexpr (form == Form::cubic)
      return load(at) + share * (load(at + width) + share * (load(at + 2 * width) + share * load(at + 3 * width)));
  }
};

// Hands one block to a sink. `values` gives a vector by its column.
template <typename Source, typename Sink>
HWY_INLINE void pour(Kind kind, size_t slot, const Source& values, size_t column, const float* covers,
                     const Sink& sink) {
  for (size_t lane = 0; lane < k_block; lane += k_lanes) {
    const size_t at = column + lane;
    const Floats cover = load(covers + lane);
    if (kind == Kind::number) {
      sink.number(slot + lane, values(at), cover);
    } else if (kind == Kind::rotation) {
      sink.rotation(slot + lane, {values(at), values(at + k_plane), values(at + 2 * k_plane), values(at + 3 * k_plane)},
                    cover);
    } else {
      sink.choice(slot + lane, values(at), cover);
    }
  }
}

template <Form form, typename Sink>
HWY_INLINE void pour(const Clip& clip, const Run run, Grid::Place place, const Sink& sink) {
  const size_t size = size_of(run.kind);
  const size_t width = run.block_count * size;
  const size_t row = form == Form::constant ? 0 : (form == Form::linear ? place.piece : 4 * place.piece);
  const Rows<form> rows{splat(place.share), clip.values.data() + run.first_value + row * width, width};
  const Block* blocks = clip.footprint.blocks.data() + run.first_block;
  const float* covers = clip.footprint.cover.data() + run.first_block * k_plane;
  for (size_t i = 0; i < run.block_count; ++i)
    pour(run.kind, blocks[i].slot, rows, i * size, covers + i * k_plane, sink);
}

template <typename Sink>
HWY_INLINE void pour(const Clip& clip, double time, const Sink& sink) {
  Grid::Place place;
  uint32_t grid = k_none;
  for (const Run& run : clip.runs) {
    if (run.form == Form::constant) {
      pour<Form::constant>(clip, run, {}, sink);
      continue;
    }
    if (run.grid != grid) place = clip.grids[grid = run.grid].locate(time);
    if (run.form == Form::linear) {
      pour<Form::linear>(clip, run, place, sink);
    } else {
      pour<Form::cubic>(clip, run, place, sink);
    }
  }
}

template <typename Sink>
HWY_INLINE void pour(std::span<const Block> blocks, Mix from, const Sink& sink) {
  const Rows<Form::constant> rows{splat(0), from.sum, 0};
  for (const Block block : blocks) pour(block.kind, block.slot, rows, block.slot, from.cover + block.slot, sink);
}

// For the sixteen joints of a group: the first row of each one's matrix, then the second, then the third.
using LocalRows = std::array<std::array<float, 4 * k_plane>, 3>;

HWY_INLINE void to_local_rows(const float* group, LocalRows& rows) {
  for (size_t lane = 0; lane < k_block; lane += k_lanes) {
    const Vectors t = load_vectors(group + translation_slot(0) + lane);
    const Rotations q = load_rotations(group + rotation_slot(0) + lane);
    const Vectors s = load_vectors(group + scale_slot(0) + lane);
    const Vectors twice{q.x + q.x, q.y + q.y, q.z + q.z};
    const Vectors squares{q.x * twice.x, q.y * twice.y, q.z * twice.z};
    const Vectors across{q.y * twice.z, q.z * twice.x, q.x * twice.y};
    const Vectors along = twice * q.w;
    const Floats one = splat(1);
    hn::StoreInterleaved4((one - squares.y - squares.z) * s.x, (across.z - along.z) * s.y, (across.y + along.y) * s.z,
                          t.x, Tag(), &rows[0][4 * lane]);
    hn::StoreInterleaved4((across.z + along.z) * s.x, (one - squares.x - squares.z) * s.y, (across.x - along.x) * s.z,
                          t.y, Tag(), &rows[1][4 * lane]);
    hn::StoreInterleaved4((across.y - along.y) * s.x, (across.x + along.x) * s.y, (one - squares.x - squares.y) * s.z,
                          t.z, Tag(), &rows[2][4 * lane]);
  }
}

}  // namespace

void add_clip(const Clip& clip, double time, float weight, Mix to) { pour(clip, time, Adder{splat(weight), to}); }

void add_mix(std::span<const Block> blocks, Mix from, float weight, Mix to) {
  pour(blocks, from, Adder{splat(weight), to});
}

void lay_clip(const Clip& clip, double time, const Laying& on) {
  if (on.is_additive) return pour(clip, time, Layer<true>{splat(on.weight), on.pose, on.mask});
  pour(clip, time, Layer<false>{splat(on.weight), on.pose, on.mask});
}

void lay_mix(std::span<const Block> blocks, Mix from, const Laying& on) {
  if (on.is_additive) return pour(blocks, from, Layer<true>{splat(on.weight), on.pose, on.mask});
  pour(blocks, from, Layer<false>{splat(on.weight), on.pose, on.mask});
}

void complete_mix(const Footprint& footprint, const float* filler, Mix mix) {
  for (size_t i = 0; i < footprint.blocks.size(); ++i) {
    const Block block = footprint.blocks[i];
    for (size_t lane = 0; lane < k_block; lane += k_lanes) {
      const size_t slot = block.slot + lane;
      const Floats wanted = load(&footprint.cover[i * k_plane + lane]);
      const Floats had = load(mix.cover + slot);
      const Floats missing = hn::Max(wanted - had, splat(0));
      float* sum = mix.sum + slot;
      if (block.kind == Kind::rotation) {
        store_rotations(add_aligned(load_rotations(sum), load_rotations(filler + slot), missing), sum);
      } else if (block.kind == Kind::number) {
        store(load(sum) + load(filler + slot) * missing, sum);
      } else {
        store(hn::IfThenElse(hn::Gt(had, splat(0)), load(sum), load(filler + slot)), sum);
      }
      store(wanted, mix.cover + slot);
    }
  }
}

// Each four lanes hold a row of a matrix. Most joints follow their parents, whose matrices then stay in registers.
void multiply_down(const float* pose, std::span<const int> parents, float* matrices) {
  constexpr size_t k_parts = 16 / k_lanes;
  static constexpr std::array<float, 16> k_identity = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
  alignas(16) static constexpr std::array<float, 4> k_last_row = {0, 0, 0, 1};
  const Floats last_row = hn::LoadDup128(Tag(), k_last_row.data());
  alignas(64) LocalRows rows;
  std::array<Floats, k_parts> matrix{};
  int latest = rig::k_no_joint - 1;
  for (size_t first = 0; first < parents.size(); first += k_block) {
    to_local_rows(pose + translation_slot(first), rows);
    const size_t count = std::min(k_plane, parents.size() - first);
    for (size_t i = 0; i < count; ++i) {
      const int parent = parents[first + i];
      if (parent != latest) {
        const float* from = parent == rig::k_no_joint ? k_identity.data() : matrices + 16 * static_cast<size_t>(parent);
#pragma GCC unroll 4
        for (size_t part = 0; part < k_parts; ++part) matrix[part] = load(from + part * k_lanes);
      }
      latest = static_cast<int>(first + i);
      const Floats x = hn::LoadDup128(Tag(), &rows[0][4 * i]);
      const Floats y = hn::LoadDup128(Tag(), &rows[1][4 * i]);
      const Floats z = hn::LoadDup128(Tag(), &rows[2][4 * i]);
#pragma GCC unroll 4
      for (size_t part = 0; part < k_parts; ++part) {
        const Floats p = matrix[part];
        matrix[part] = (hn::Broadcast<0>(p) * x + hn::Broadcast<1>(p) * y) + (hn::Broadcast<2>(p) * z + p * last_row);
        store(matrix[part], matrices + 16 * (first + i) + part * k_lanes);
      }
    }
  }
}

}  // namespace sinew::runtime::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew::runtime {

HWY_EXPORT(add_clip);
HWY_EXPORT(add_mix);
HWY_EXPORT(lay_clip);
HWY_EXPORT(lay_mix);
HWY_EXPORT(complete_mix);
HWY_EXPORT(multiply_down);

void clear(std::span<const Block> blocks, Mix mix) {
  for (const Block block : blocks) {
    std::fill_n(mix.cover + block.slot, k_block, 0.0F);
    for (Slot at = 0; at < size_of(block.kind); at += k_block) std::fill_n(mix.sum + block.slot + at, k_block, 0.0F);
  }
}

void add(const Clip& clip, double time, float weight, Mix to) {
  HWY_DYNAMIC_DISPATCH(add_clip)(clip, time, weight, to);
}

void add(std::span<const Block> blocks, Mix from, float weight, Mix to) {
  HWY_DYNAMIC_DISPATCH(add_mix)(blocks, from, weight, to);
}

void complete(const Footprint& footprint, const float* filler, Mix mix) {
  HWY_DYNAMIC_DISPATCH(complete_mix)(footprint, filler, mix);
}

void lay(const Clip& clip, double time, const Laying& laying) { HWY_DYNAMIC_DISPATCH(lay_clip)(clip, time, laying); }

void lay(std::span<const Block> blocks, Mix from, const Laying& laying) {
  HWY_DYNAMIC_DISPATCH(lay_mix)(blocks, from, laying);
}

void to_matrices(const float* pose, std::span<const int> parents, float* matrices) {
  HWY_DYNAMIC_DISPATCH(multiply_down)(pose, parents, matrices);
}

}  // namespace sinew::runtime
#endif
