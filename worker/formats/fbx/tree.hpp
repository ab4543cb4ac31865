#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "worker/base/diagnostic.hpp"

// An FBX file, in either encoding, is a tree of named records that each have a list of values. Parsing finds only where
// each list lies, so that nothing is spent on values that nobody asks for.
namespace sinew::fbx {

struct TreeNode {
  std::string_view name;
  std::string_view values;   // Still encoded.
  uint32_t first_child = 0;  // 0 for none, since the root is nobody's child.
  uint32_t next_sibling = 0;
};

struct Tree {
  std::string path;
  std::string_view bytes;
  bool is_binary = false;
  std::vector<TreeNode> nodes;

  // Of the start of a part of `bytes`.
  Location locate(std::string_view part) const;
};

// `bytes` must outlive the result. Throws InputError.
Tree parse_tree(std::string_view bytes, const std::string& path);

}  // namespace sinew::fbx
