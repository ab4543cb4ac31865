#pragma once

#include "worker/runtime/program.hpp"

// From what a user wrote to a part of a program. Each throws InputError, with no place, and suggests a near name.
namespace sinew::scenario {

runtime::Index parameter_named(const runtime::Program& program, std::string_view name);
runtime::Index layer_named(const runtime::Program& program, std::string_view name);

// It is an error if several states fit.
runtime::Index state_named(const runtime::Program& program, std::string_view name);

// By its path, or by its name, or as a human bone.
size_t joint_named(const runtime::Program& program, const std::string& name);

// Its name, after its component's where the object has that property on several: `MeshRenderer.m_Enabled`.
std::string label_of(const runtime::Layout& layout, const runtime::Property& property);

// It is an error if several components have the property and none is named.
const runtime::Channel& channel_named(const runtime::Program& program, const std::string& path,
                                      const std::string& property);

// A number is no trigger.
runtime::Index trigger_named(const runtime::Program& program, std::string_view name);

// Also refuses a parameter that clips animate, and a value that its type cannot hold.
runtime::Index settable_parameter(const runtime::Program& program, std::string_view name, double value);

}  // namespace sinew::scenario
