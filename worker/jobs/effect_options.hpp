#pragma once

#include "worker/controller/graph.hpp"
#include "worker/humanoid/joint_fit.hpp"
#include "worker/jobs/options.hpp"
#include "worker/procedural/effects.hpp"

// From the options that describe procedural motion to effects on one model.
namespace sinew::jobs {

// Whether a controller can have it while it plays, and not only a bake.
bool is_live_effect_option(std::string_view name);

// Sets one of those, or adds an entry to it, as its flag would. Throws InputError.
void add_live_effect(std::string_view flag, const std::string& text, Options& options);

// Those that a script gave its controller. Throws InputError.
Options live_effects_of(const controller::Graph& graph);

bool has_effects(const Options& options);

struct EffectSubject {
  const std::string& path;
  const rig::Model& model;  // Its clips show which way its limbs bend.
  const humanoid::Character* character;
  rig::Quat upright;
};

struct ResolvedEffects {
  procedural::Effects effects;  // For the skeleton as it stands upright.
  rig::Skeleton skeleton;       // That one.
  std::vector<procedural::Limb> planted;
};

// Throws InputError, at the option's own line if it has one.
ResolvedEffects resolve_effects(const Options& options, const EffectSubject& subject);

}  // namespace sinew::jobs
