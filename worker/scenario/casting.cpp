// The calls that load controllers and clips.
#include <fmt/core.h>

#include "worker/base/text.hpp"
#include "worker/scenario/coverage.hpp"
#include "worker/scenario/session.hpp"

namespace sinew::scenario {
namespace {

using runtime::StateLink;

constexpr size_t k_most_loaded = 64;

// A map that is a call's last argument, or is left out.
class Settings {
 public:
  Settings(const Call& call, std::vector<std::string> keys)
      : m_map(call.arguments.back().is(Type::map) ? &call.arguments.back().as<script::Map>() : nullptr) {
    for (const auto& [key, value] : m_map != nullptr ? m_map->entries : script::Map().entries) {
      if (std::ranges::count(keys, key.text()) > 0) continue;
      const std::string typo = did_you_mean(key.text(), keys);
      throw ScriptError(fmt::format("`{}` is not a setting here", shorten(key.text())),
                        typo.empty() ? "there are " + join(keys, ", ") : typo);
    }
  }

  const Value* find(std::string_view key) const { return m_map != nullptr ? m_map->find(key) : nullptr; }
  double number(std::string_view key, double fallback) const {
    return find(key) != nullptr ? finite(*find(key)) : fallback;
  }
  float single(std::string_view key, float fallback) const {
    return static_cast<float>(std::clamp(number(key, fallback), -runtime::k_largest_float, runtime::k_largest_float));
  }

  std::string word(std::string_view key) const {
    if (find(key) != nullptr && !find(key)->is(Type::string))
      throw ScriptError(fmt::format("`{}` must be a string", key));
    return find(key) != nullptr ? text(*find(key)) : "";
  }

  template <typename Choice>
  Choice choice(std::string_view key, const std::vector<std::string>& names, Choice fallback) const {
    if (find(key) == nullptr) return fallback;
    const auto place = std::ranges::find(names, word(key));
    if (place == names.end()) throw ScriptError(fmt::format("`{}` must be one of {}", key, join(names, ", ")));
    return static_cast<Choice>(place - names.begin());
  }

 private:
  const script::Map* m_map;
};

std::string project_path(std::string_view written) {
  std::optional<std::string> path = resolve_path("", written);
  if (!path)
    throw ScriptError(fmt::format("`{}` is not within the project", shorten(written, 200)),
                      "paths start at the project's root");
  return std::move(*path);
}

// A file that is missing is the fault of the call that names it.
[[noreturn]] void fail_loading(const Diagnostic& fault, std::initializer_list<std::string_view> named) {
  const bool is_named = fault.code == "source-missing" && std::ranges::count(named, fault.location.file) > 0;
  if (!is_named) throw InputError(fault);
  throw ScriptError(fmt::format("`{}` is not there", shorten(fault.location.file, 200)),
                    "paths start at the project's root, where sinew.toml goes");
}

std::shared_ptr<const runtime::Program> load(Session& own, const Casting& casting) {
  if (!own.programs.contains(casting)) {
    if (own.programs.size() >= k_most_loaded)
      throw ScriptError::limit(fmt::format("a file may load {} controllers", k_most_loaded));
    try {
      own.programs[casting] = own.loader.program(casting);
    } catch (const InputError& fault) {
      own.programs[casting] = fault.diagnostic();
    }
  }
  if (const auto* fault = std::get_if<Diagnostic>(&own.programs[casting]))
    fail_loading(*fault, {casting.controller, casting.model});
  return std::get<0>(own.programs[casting]);
}

Value make_animator(const Call& call) {
  const Settings settings(call, {"model", "override", "playable", "local", "seed", "rate"});
  const auto& playables = controller::vrchat::k_playables;
  const Casting casting{project_path(call[0].text()), project_path(settings.word("model")), settings.word("override"),
                        settings.choice<size_t>("playable", {playables.begin(), playables.end()}, Casting().playable)};
  const double rate = settings.number("rate", 60);
  if (rate < 0.1 || rate > 10'000) throw ScriptError("`rate` must be from 0.1 to 10000 frames a second");

  Session& own = session(call);
  const std::shared_ptr<const runtime::Program> played = load(own, casting);
  const runtime::AnimatorSettings role{
      .is_local = settings.number("local", 1) != 0,
      .seed = static_cast<uint64_t>(std::min(std::abs(settings.number("seed", 0)), 1e18))};
  auto made = std::make_shared<Actor>(played, role, rate);
  if (settings.number("local", -1) >= 0) made->simulation.show_role();
  const auto [entry, is_new] = own.covered.try_emplace(played->graph.system_name.origin.file);
  if (is_new) entry->second = {played, no_visits(*played)};
  made->stop = own.settings.stop;
  made->simulation.visits = &entry->second.visits;
  if (own.settings.on_animator) own.settings.on_animator(made->simulation, rate);
  return Value::make<ActorHandle>(std::move(made));
}

std::shared_ptr<const runtime::LooseClip> load_clip(Session& own, const std::string& path,
                                                    const std::string& name) try {
  if (own.clips.size() >= k_most_loaded)
    throw ScriptError::limit(fmt::format("a file may load {} clips", k_most_loaded));
  std::shared_ptr<const runtime::LooseClip>& clip = own.clips[{path, name}];
  if (!clip) clip = own.loader.clip(path, name);
  return clip;
} catch (const InputError& fault) {
  fail_loading(fault.diagnostic(), {path});
}

std::optional<StateLink> link_of(const Settings& settings) {
  if (settings.find("state") == nullptr) return std::nullopt;
  StateLink link{settings.word("state"),
                 settings.choice("timing", {"auto", "clip", "state"}, StateLink::Timing::automatic)};
  for (const auto& [key, exit] :
       {std::pair("exit_to", StateLink::Exit::cross_fade), {"exit_trigger", StateLink::Exit::trigger}}) {
    if (settings.find(key) != nullptr) link = {link.state, link.timing, exit, settings.word(key)};
  }
  link.fade = std::max(0.0F, settings.single("fade", link.fade));
  if (settings.find("lead_time") != nullptr) link.lead_time = settings.single("lead_time", 0);
  return link;
}

void set_overlay(const Call& call) {
  const Settings settings(call, {"clip", "mask", "additive", "weight", "speed", "wrap", "state", "timing", "exit_to",
                                 "exit_trigger", "fade", "lead_time"});
  runtime::OverlaySetup setup{load_clip(session(call), project_path(call[2].text()), settings.word("clip"))};
  setup.interpolation = setup.clip->interpolation();
  setup.is_additive = settings.number("additive", setup.clip->clip().playback.is_additive ? 1 : 0) != 0;
  setup.link = link_of(settings);
  if (const Value* mask = settings.find("mask")) {
    for (const Value& name : mask->is(Type::array) ? mask->as<script::Array>().items : script::Values{*mask}) {
      if (!name.is(Type::string)) throw ScriptError("a mask is a list of joints and body parts");
      setup.mask.push_back(text(name));
    }
  }
  script::Meter::current().spend(10 * size_t{program(call).layout.size()});
  const auto number = static_cast<size_t>(call[1].integer());
  animator(call).set_overlay(number, std::move(setup));
  runtime::OverlayControls& controls = animator(call).overlays()[number].controls;
  controls.weight = settings.single("weight", controls.weight);
  controls.speed = settings.single("speed", controls.speed);
  controls.wrap = settings.choice("wrap", {"once", "loop", "ping_pong", "clamp"}, controls.wrap);
}

}  // namespace

void add_casting_calls(Library& library) {
  library.add("animator", "string, map?", make_animator);
  add_action(library, "overlay", "i64, string, map?", set_overlay);
}

}  // namespace sinew::scenario
