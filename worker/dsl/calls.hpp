#pragma once

#include "worker/dsl/arguments.hpp"

// The groups of calls that scripts have, and what they need from each other.
namespace sinew::dsl {

void add_context_calls(Library& library);
void add_parameter_calls(Library& library);
void add_condition_calls(Library& library);
void add_asset_calls(Library& library);
void add_clip_calls(Library& library);
void add_curve_calls(Library& library);
void add_tree_calls(Library& library);
void add_layer_calls(Library& library);
void add_state_calls(Library& library);
void add_layout_calls(Library& library);
void add_transition_calls(Library& library);
void add_behaviour_calls(Library& library);
void add_menu_calls(Library& library);
void add_toggle_calls(Library& library);

// Once the script has run: exposes what controls know by name, and as a bool each float that is only ever 0 or 1.
void settle_menus(Session& session);

Link link_to(const Call& call, const controller::Asset& asset);
Value parameter_handle(const Call& call, Index index);

// Adds one key pair, a frame apart, to a clip's curve.
void hold_value(const Call& call, Index clip, controller::Curve binding, double value);

// The position for a node that is about to be added to a machine: the call's cell, or else the next free one.
controller::Point place_node(const Call& call, Index machine);

Index add_state(const Call& call, Index machine, controller::Part part);

}  // namespace sinew::dsl
