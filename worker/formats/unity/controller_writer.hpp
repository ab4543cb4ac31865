#pragma once

#include "worker/formats/unity/object_writer.hpp"

namespace sinew::unity {

// Adds the controller with its machines, states, transitions, behaviours and trees.
void put_controller(OutputFile& file, std::string_view name);

}  // namespace sinew::unity
