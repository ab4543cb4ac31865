#pragma once

#include "worker/controller/graph.hpp"

// The decompiler.
namespace sinew::rhai {

// A script that builds a graph which was read from Unity's files, field for field. An asset is named by its path if it
// has one, and otherwise by its GUID.
std::string write_script(const controller::Graph& graph);

}  // namespace sinew::rhai
