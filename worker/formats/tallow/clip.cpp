#include "worker/formats/tallow/clip.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/base/word_reader.hpp"
#include "worker/rig/euler.hpp"
#include "worker/rig/limits.hpp"
#include "worker/rig/pose.hpp"
#include "worker/rig/sampling.hpp"
#include "worker/rig/skeleton.hpp"

namespace sinew::tallow {
namespace {

using rig::Quat;
using rig::Vec3;

Vec3 mirror_z(const Vec3& v) { return {v.x, v.y, -v.z}; }
Quat mirror_z(const Quat& q) { return {q.w, -q.x, -q.y, q.z}; }

struct Key {
  double time;
  rig::Transform offset;
};

void read_heading(WordReader& words, rig::Clip& clip) {
  clip.name = valid_utf8(words.word("the clip's name"));
  while (!words.rest().empty()) {
    const std::string field = ascii_lower(words.word("a field"));
    const double value = words.number("a number");
    if (value < 0 || (field == "samples" && (value < 1 || value > 10'000)))
      words.fail(fmt::format("`{}` is out of range", shorten(field)));
    if (field == "duration") clip.duration = value;
    if (field == "loop") clip.playback.wrap = value != 0 ? rig::Wrap::loop : rig::Wrap::once;
    if (field == "samples") clip.frame_rate = value;
  }
}

void read_key(WordReader& words, std::vector<Key>& keys) {
  const auto vector = [&] {
    return Vec3{words.number("a number"), words.number("a number"), words.number("a number")};
  };
  Key key{words.number("a time")};
  if (!keys.empty() && key.time < keys.back().time) words.fail("the keys' times go backwards here");
  if (!keys.empty()) key.time = std::max(key.time, keys.back().time + 1e-9);
  key.offset.translation = mirror_z(vector());
  key.offset.rotation = mirror_z(rig::from_euler(vector(), rig::k_zxy));
  if (!words.rest().empty() && !words.rest().starts_with('#')) key.offset.scale = vector();
  keys.push_back(key);
}

rig::Track to_track(int joint, const rig::Transform& rest, const std::vector<Key>& keys) {
  auto times = std::make_shared<std::vector<double>>();
  rig::Track track{joint, {times}, {times}, {times}};
  for (const auto& [time, offset] : keys) {
    times->push_back(time);
    rig::add_key(track.translation.values, rest.translation + offset.translation);
    rig::add_key(track.rotation.values, rest.rotation * offset.rotation);
    rig::add_key(track.scale.values, rest.scale * offset.scale);
  }
  return track;
}

void write_track(const rig::Joint& joint, rig::Track track, ByteSink& sink) {
  std::set<double> times;
  track.joint = 0;
  const rig::Skeleton alone = {{.rest = joint.rest}};
  const rig::Clip clip{.tracks = {std::move(track)}};
  rig::for_each_channel(
      clip, [&](const rig::Channel& channel) { times.insert(channel.times->begin(), channel.times->end()); });

  std::string out = fmt::format("track \"{}\"\n", joint.name);
  Vec3 angles(0);
  for (const double time : times) {
    const auto [translation, rotation, scale] = rig::pose_at(alone, clip, time).front();
    angles = rig::to_euler(mirror_z(rig::inverse(joint.rest.rotation) * rotation), rig::k_zxy, angles);
    Vec3 factor(1);
    for (int c = 0; c < 3; ++c) factor[c] = joint.rest.scale[c] != 0 ? scale[c] / joint.rest.scale[c] : 1;
    const Vec3 shift = mirror_z(translation - joint.rest.translation);
    fmt::format_to(std::back_inserter(out), "key {}", static_cast<float>(time));
    for (const auto& [vector, units] : {std::pair(shift, 1e7), {angles, 1e4}, {factor, 1e6}}) {
      for (int c = 0; c < 3; ++c)
        fmt::format_to(std::back_inserter(out), " {}", std::round(vector[c] * units) / units + 0.0);
    }
    out += '\n';
  }
  sink.write(out);
}

}  // namespace

rig::Clip read_clip(Sources& sources, const std::string& path, const rig::Skeleton& skeleton, Diagnostics& warnings) {
  const std::unique_ptr<ByteStream> stream = sources.open_required(path);
  WordReader words(*stream, path, "tallow");
  const rig::JointIndex index(skeleton);
  rig::Clip clip{.name = valid_utf8(stem_of(path)), .duration = -1, .frame_rate = 60};
  std::map<int, std::vector<Key>> tracks;
  std::vector<Key>* keys = nullptr;
  std::vector<Key> unused;
  rig::MissingJoints missing;
  rig::ValueBudget budget(path);
  while (words.next_line()) {
    const std::string record = ascii_lower(words.word("a record"));
    if (record == "clip") {
      read_heading(words, clip);
    } else if (record == "track") {
      const std::string name = valid_utf8(words.word("a bone's name"));
      const int joint = index.find(name);
      if (joint == rig::k_no_joint) missing.add(name, words.location());
      // Tallow plays the first track of a name.
      unused.clear();
      keys = joint == rig::k_no_joint || tracks.contains(joint) ? &unused : &tracks[joint];
    } else if (record == "key") {
      if (keys == nullptr) words.fail("this key comes before any `track`");
      budget.spend(32);
      read_key(words, *keys);
    }
  }
  if (clip.duration < 0)
    throw InputError("tallow-invalid", {path}, "there is no line such as `clip Walk duration 0.9 loop 1`");
  missing.report(!tracks.empty(), warnings);
  clip.frame_count = rig::count_frames(clip.duration, clip.frame_rate, clip.name, {path});
  rig::keep_duration(clip);
  for (const auto& [joint, own] : tracks) {
    if (!own.empty()) clip.tracks.push_back(to_track(joint, skeleton[joint].rest, own));
  }
  return clip;
}

void write_clip(const rig::Skeleton& skeleton, const rig::Clip& clip, const std::string& source, ByteSink& sink) {
  std::string name = printable(clip.name);
  std::ranges::replace_if(name, [](char c) { return c == '"' || c == '\\'; }, '_');
  sink.write(fmt::format("clip \"{}\" duration {} loop {} samples {}\n", name, static_cast<float>(clip.duration),
                         clip.playback.wrap == rig::Wrap::loop ? 1 : 0, static_cast<float>(clip.numbering().rate)));
  std::set<std::string_view> written;
  for (const rig::Track& track : clip.tracks) {
    const rig::Joint& joint = skeleton[track.joint];
    if (!track.translation.has_keys() && !track.rotation.has_keys() && !track.scale.has_keys()) continue;
    const bool is_repeated = !written.insert(joint.name).second;
    if (is_repeated || joint.name != printable(joint.name) || joint.name.find_first_of("\"\\") != std::string::npos) {
      throw InputError(
          "joint-name", {source},
          fmt::format("a .tanim file cannot name `{}`: {}", shorten(rig::joint_path(skeleton, track.joint)),
                      is_repeated ? "another joint that moves has its name"
                                  : "it holds a quote, backslash or control character"),
          "rename the joint");
    }
    write_track(joint, track, sink);
  }
}

}  // namespace sinew::tallow
