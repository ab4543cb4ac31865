#pragma once

#include <map>

#include "worker/formats/rhai/source.hpp"

namespace sinew::rhai {

using controller::Index;
using controller::Link;

// A script being written, with the variables that its statements share.
struct Script {
  explicit Script(const controller::Graph& read) : graph(read) {}

  std::string link(const Link& target) const { return target.kind == Link::Kind::nothing ? "()" : links.at(target); }

  // Its variable if it is declared with this type, or with any if none is given; and else its name as a string.
  std::string parameter(const std::string& name, std::optional<controller::ParameterType> type = {}) const;

  const controller::Graph& graph;
  Source source;
  Names names;
  std::map<Link, std::string> links;
  std::unordered_map<std::string, std::pair<std::string, controller::ParameterType>> parameters;
};

std::string asset_expression(const controller::Asset& asset);

// Adds `shown_as` if the part's name in Unity is not `usual`.
void keep_name(const controller::Part& part, const std::string& usual, Pieces& calls);

void declare_clips(Script& script);
void write_clips(Script& script);
void write_trees(Script& script);
void write_layers(Script& script);
void write_behaviours(Script& script, std::string_view owner, const std::vector<Index>& behaviours);

}  // namespace sinew::rhai
