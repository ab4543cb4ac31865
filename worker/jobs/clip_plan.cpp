#include "worker/jobs/clip_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "worker/base/text.hpp"
#include "worker/formats/unity/yaml_values.hpp"
#include "worker/jobs/comments.hpp"
#include "worker/rig/frames.hpp"
#include "worker/rig/limits.hpp"

namespace sinew::jobs {
namespace {

constexpr size_t k_most_clips = 10'000;

double meant_duration(const rig::Clip& take) { return static_cast<double>(take.frame_count - 1) / take.frame_rate; }
double last_frame(const rig::Clip& take) {
  return take.numbering().first_frame + meant_duration(take) * take.numbering().rate;
}

void apply_root_options(const Options& options, const std::string& prefix, rig::RootChannel& channel) {
  channel.is_baked = options.choice<bool>(prefix).value_or(channel.is_baked);
  channel.basis = options.choice<rig::Basis>(prefix + "_basis").value_or(channel.basis);
  channel.offset = options.find<double>(prefix + "_offset").value_or(channel.offset);
}

void apply_playback_options(const Options& options, rig::Playback& playback) {
  if (const std::optional<bool> loops = options.find<bool>("loop"))
    playback.wrap = *loops ? rig::Wrap::loop : rig::Wrap::once;
  playback.wrap = options.choice<rig::Wrap>("wrap").value_or(playback.wrap);
  playback.cycle_offset = options.find<double>("cycle_offset").value_or(playback.cycle_offset);
  playback.blends_loop = options.find<bool>("loop_pose").value_or(playback.blends_loop);
  playback.is_mirrored = options.find<bool>("mirror").value_or(playback.is_mirrored);
  apply_root_options(options, "root_rotation", playback.root.rotation);
  apply_root_options(options, "root_y", playback.root.y);
  apply_root_options(options, "root_xz", playback.root.xz);
}

[[noreturn]] void fail_unknown(const Location& location, const std::string& name, const std::vector<std::string>& names,
                               std::string_view how_to_choose) {
  if (names.empty()) throw InputError("no-animation", location, "the model has no animation");
  std::string hint = name.empty() ? "" : did_you_mean(name, names);
  if (hint.empty()) hint = "its clips are " + list_some(names, 20);
  throw InputError("unknown-clip", location,
                   name.empty() ? fmt::format("the model has {} clips; choose one with {}", names.size(), how_to_choose)
                                : fmt::format("the model has no clip called `{}`", shorten(name)),
                   hint);
}

class Planner {
 public:
  Planner(const Asset& asset, const Options& options, Diagnostics& warnings)
      : m_asset(asset), m_takes(asset.model.clips), m_options(options), m_warnings(warnings) {
    m_options.erase("clips");
  }

  ClipPlan whole(size_t index) const {
    const rig::Clip& take = m_takes[index];
    ClipPlan plan{take.name, index, take.numbering().first_frame,
                  take.numbering().last_frame.value_or(last_frame(take)), rig::timing_of(take)};
    if (m_asset.imported && take.playback.root == rig::RootSettings())
      plan.timing.playback.root = unity::k_importer_root;
    if (m_asset.additive_time) plan.additive_frame = plan.first + *m_asset.additive_time * take.numbering().rate;
    return plan;
  }

  ClipPlan from_take(size_t index) { return finish(whole(index), m_options, {m_asset.path}); }

  // `is_own` if it comes from the model's comments, and so yields to the rule.
  ClipPlan from_record(const Options& record, bool is_own) {
    ClipPlan plan = whole(find_take(record.get<std::string>("take"), {m_asset.path}));
    plan.name = record.get<std::string>("name");
    Options options = is_own ? record : m_options;
    options.set_all(is_own ? m_options : record);
    return finish(std::move(plan), std::move(options), {m_asset.path});
  }

  ClipPlan from_import(const unity::ImportedClip& clip) {
    const bool has_one_take = std::ranges::count_if(m_takes, has_motion) == 1;
    const bool is_named = std::ranges::count(m_takes, clip.take, &rig::Clip::name) > 0;
    ClipPlan plan = whole(find_take(is_named || !has_one_take ? clip.take : "", clip.origin));
    const rig::Timeline timeline = m_takes[plan.take].numbering();
    plan.name = clip.name;
    plan.first = clip.first_frame;
    plan.last = clip.last_frame;
    plan.timing.playback = clip.playback;
    plan.timing.events = clip.events;
    for (rig::Event& event : plan.timing.events)
      event.time = (std::lerp(plan.first, plan.last, event.time) - timeline.first_frame) / timeline.rate;
    plan.additive_frame = clip.additive_frame;
    plan.mask = clip.mask;
    return finish(std::move(plan), m_options, clip.origin);
  }

  void set_timing(ClipPlan& plan) const {
    const rig::Clip& take = m_takes[plan.take];
    const rig::Timeline timeline = take.numbering();
    rig::Clip& timing = plan.timing;
    const bool is_all = plan.first == timeline.first_frame && plan.last == last_frame(take);
    timing.name = plan.name;
    timing.duration = plan.options.find<double>("length").value_or(is_all ? meant_duration(take)
                                                                          : (plan.last - plan.first) / timeline.rate);
    timing.frame_rate = plan.options.find<double>("sample_rate").value_or(timeline.rate);
    timing.frame_count = rig::count_frames(timing.duration, timing.frame_rate, plan.name, {m_asset.path});
    timing.timeline.reset();
    rig::keep_duration(timing);
    timing.duration = meant_duration(timing);
  }

 private:
  size_t find_take(const std::string& name, const Location& location) const {
    std::vector<std::string> names;
    for (size_t i = 0; i < m_takes.size(); ++i) {
      if (m_takes[i].name == name) return i;
      if (has_motion(m_takes[i])) names.push_back(shorten(m_takes[i].name));
    }
    if (!name.empty() || names.size() != 1) fail_unknown(location, name, names, "`take`");
    return 0;
  }

  // Like Unity, this keeps a range within its take. Editors count from 1, so a frame's slack is no fault.
  void set_range(ClipPlan& plan, const Location& location) {
    const rig::Clip& take = m_takes[plan.take];
    const double first = plan.options.find<double>("start").value_or(plan.first);
    const double last = plan.options.find<double>("end").value_or(plan.last);
    const double least = take.numbering().first_frame;
    const double most = last_frame(take);
    const auto describe = [&] {
      return fmt::format("clip `{}` runs from frame {:g} to {:g}, and the animation from {:g} to {:g}",
                         shorten(plan.name), first, last, least, most);
    };
    if (first > last || first > most + 1 || last < least - 1) throw InputError("clip-range", location, describe());
    if (first < least - 1.01 || last > most + 1.01)
      m_warnings.push_back(warning("clip-range", location, describe() + "; it is cut to fit"));
    plan.first = std::clamp(first, least, most);
    plan.last = std::clamp(last, least, most);
  }

  // Those that the clip has so far are in the take's seconds. A still pose lasts as long as its path.
  void set_events(ClipPlan& plan) const {
    const rig::Timeline timeline = m_takes[plan.take].numbering();
    const double duration = plan.timing.duration == 0 && plan.options.has("path") ? HUGE_VAL : plan.timing.duration;
    const auto time_of = [&](double frame) {
      return plan.last > plan.first ? duration * (frame - plan.first) / (plan.last - plan.first) : frame - plan.first;
    };
    const auto is_outside = [&](const rig::Event& event) { return event.time < -1e-4 || event.time > duration + 1e-4; };
    std::vector<rig::Event>& events = plan.timing.events;
    for (rig::Event& event : events) event.time = time_of(timeline.first_frame + event.time * timeline.rate);
    std::erase_if(events, is_outside);
    if (plan.options.has("events")) events.clear();
    for (const Options& record : plan.options.get<Records>("events")) {
      events.push_back({record.has("time") ? record.get<double>("time") : time_of(record.get<double>("frame")),
                        record.get<std::string>("function"), record.get<std::string>("string"),
                        record.get<double>("float"), static_cast<int32_t>(record.get<double>("int"))});
      if (!is_outside(events.back())) continue;
      throw InputError("clip-range", {m_asset.path},
                       fmt::format("the event `{}` is at {:.4g} s, and clip `{}` lasts {:.4g} s",
                                   shorten(events.back().function), events.back().time, shorten(plan.name), duration));
    }
    for (rig::Event& event : events) event.time = std::clamp(event.time, 0.0, duration);
    std::ranges::stable_sort(events, {}, &rig::Event::time);
  }

  ClipPlan finish(ClipPlan plan, Options options, const Location& location) {
    if (++m_count > k_most_clips)
      throw InputError("limit", location, fmt::format("a model may have {} clips", k_most_clips));
    plan.options = std::move(options);
    plan.name = rig::take_name(plan.name, m_names);
    // What is meant for the chosen clip need not fit the others.
    if (const auto& wanted = m_options.get<std::string>("clip"); !wanted.empty() && wanted != plan.name) {
      for (const char* name : {"start", "end", "events"}) plan.options.erase(name);
    }
    set_range(plan, location);
    set_timing(plan);
    set_events(plan);
    apply_playback_options(plan.options, plan.timing.playback);
    return plan;
  }

  const Asset& m_asset;
  const std::vector<rig::Clip>& m_takes;
  Options m_options;
  Diagnostics& m_warnings;
  std::set<std::string> m_names;
  size_t m_count = 0;
};

}  // namespace

bool has_motion(const rig::Clip& take) { return !take.tracks.empty() || !take.shapes.empty(); }

std::vector<ClipPlan> plan_clips(const Asset& asset, const Options& options, Diagnostics& warnings) {
  Planner planner(asset, options, warnings);
  std::vector<ClipPlan> plans;
  for (const Options& record : options.get<Records>("clips")) plans.push_back(planner.from_record(record, false));
  if (!plans.empty() || std::ranges::none_of(asset.model.clips, has_motion)) return plans;
  for (size_t i = 0; asset.imported && i < asset.imported->clips.size(); ++i)
    plans.push_back(planner.from_import(asset.imported->clips[i]));
  if (!plans.empty()) return plans;
  for (const Options& record : clips_in_comment(asset.model.comment, asset.path, warnings))
    plans.push_back(planner.from_record(record, true));
  if (!plans.empty()) return plans;
  for (size_t take = 0; take < asset.model.clips.size(); ++take) {
    if (has_motion(asset.model.clips[take])) plans.push_back(planner.from_take(take));
  }
  return plans;
}

ClipPlan select_plan(const Asset& asset, const std::vector<ClipPlan>& plans, const std::string& name,
                     const Options& options) {
  if (name.empty() && plans.size() == 1) return plans.front();
  if (const auto plan = std::ranges::find(plans, name, &ClipPlan::name); plan != plans.end()) return *plan;
  const std::vector<rig::Clip>& takes = asset.model.clips;
  if (const auto take = std::ranges::find(takes, name, &rig::Clip::name); take != takes.end()) {
    Diagnostics ignored;
    return Planner(asset, options, ignored).from_take(static_cast<size_t>(take - takes.begin()));
  }
  std::vector<std::string> names;
  for (const ClipPlan& plan : plans) names.push_back(shorten(plan.name));
  fail_unknown({asset.path}, name, names, "--clip");
}

double time_in_take(const rig::Clip& take, double frame) {
  const double meant = (frame - take.numbering().first_frame) / take.numbering().rate;
  return take.frame_count > 1 ? meant * take.duration / meant_duration(take) : 0;
}

double frame_within(const ClipPlan& plan, const Options& options, std::string_view name, const std::string& path,
                    Diagnostics& warnings) {
  const double frame = plan.first + options.get<double>(name);
  if (frame > plan.last + 1) {
    warnings.push_back(warning("clip-range", {path},
                               fmt::format("`{}` is beyond the {:g} frames of clip `{}`, so the last is used", name,
                                           plan.last - plan.first + 1, shorten(plan.name))));
  }
  return std::min(frame, plan.last);
}

bool is_whole(const rig::Clip& take, const ClipPlan& plan) {
  return plan.first == take.numbering().first_frame && plan.last == last_frame(take) &&
         plan.timing.frame_count == take.frame_count;
}

rig::Clip cut(const rig::Clip& take, const ClipPlan& plan) {
  rig::Clip clip = plan.timing;
  rig::bake_span(take, time_in_take(take, plan.first), time_in_take(take, plan.last), clip);
  return clip;
}

ClipPlan at_own_rate(const Asset& asset, ClipPlan plan) {
  plan.options.erase("sample_rate");
  Diagnostics repeated;
  Planner(asset, {}, repeated).set_timing(plan);
  return plan;
}

ClipPlan plan_still(size_t take, double frame, const ClipPlan& plan) {
  ClipPlan still{plan.name,
                 take,
                 frame,
                 frame,
                 {.name = "Additive reference", .frame_rate = plan.timing.numbering().rate},
                 {},
                 plan.mask,
                 plan.options};
  still.timing.playback = {.is_mirrored = plan.timing.playback.is_mirrored, .root = plan.timing.playback.root};
  return still;
}

}  // namespace sinew::jobs
