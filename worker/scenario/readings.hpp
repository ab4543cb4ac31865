#pragma once

#include "worker/runtime/animator.hpp"

// An animator's values as Unity would show them: left-handed, and in its unit.
namespace sinew::scenario {

rig::Transform to_unity(const runtime::Figure& figure, const rig::Transform& transform);

// Relative to the Animator's object.
rig::Transform place_of(const runtime::Animator& animator, size_t joint);

// Of a property, or of a component of a joint's local transform, such as `m_LocalPosition.x`. Throws InputError.
double value_of(const runtime::Animator& animator, const std::string& path, const std::string& property);

// Throws InputError.
double muscle_of(const runtime::Animator& animator, const std::string& name);

}  // namespace sinew::scenario
