#pragma once

#include "worker/formats/unity/object_writer.hpp"

// VRChat's expression parameters and menus.
namespace sinew::unity {

void put_expression_parameters(OutputFile& file, std::string_view name);

// The root menu is the file's main object.
void put_menus(OutputFile& file, std::string_view name);

}  // namespace sinew::unity
