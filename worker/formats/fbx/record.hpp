#pragma once

#include <optional>

#include "worker/formats/fbx/tree.hpp"
#include "worker/rig/limits.hpp"

// Decoding a record's values, the same way for both encodings. Everything here throws InputError.
namespace sinew::fbx {

// A record's values, from first to last.
class Values {
 public:
  Values(const Tree& tree, const TreeNode& node);

  bool empty() const { return m_rest.empty(); }
  bool is_text_next() const;

  // Finite, and no larger than a double that holds a time.
  double number();
  int64_t integer();

  // Without its quotes. A letter, as in old curves, counts as text.
  std::string_view text();

 private:
  template <typename Number>
  Number binary_number();
  template <typename Number>
  Number text_number();
  std::string_view take(size_t size);
  void skip_separator();
  [[noreturn]] void fail(std::string_view wanted) const;

  const Tree& m_tree;
  const TreeNode& m_node;
  std::string_view m_rest;
};

// A node of the tree, or none: every child of none is none too.
class Record {
 public:
  Record() = default;
  Record(const Tree& tree, const TreeNode& node) : m_tree(&tree), m_node(&node) {}

  explicit operator bool() const { return m_node != nullptr; }
  std::string_view name() const { return m_node->name; }
  std::string_view encoded_values() const { return m_node->values; }
  bool is_binary() const { return m_tree->is_binary; }
  Values values() const { return {*m_tree, *m_node}; }

  Record first_child() const { return at(m_node == nullptr ? 0 : m_node->first_child); }
  Record next_sibling() const { return at(m_node->next_sibling); }

  // The first child of this name.
  Record operator[](std::string_view child_name) const;
  Record require(std::string_view child_name) const;

  // The first value, if this is a record and has one.
  double number_or(double fallback) const { return *this && !values().empty() ? values().number() : fallback; }
  std::string_view text_or_empty() const { return *this && !values().empty() ? values().text() : std::string_view(); }

  // An array, which before version 7000 is just a long list. None gives no numbers. For float, double, int32_t and
  // int64_t. Fractional numbers are no larger than k_largest_number.
  template <typename Number>
  std::vector<Number> array(rig::ValueBudget& budget) const;

  // As above, for floats that may be packed bits of any pattern.
  std::vector<uint32_t> float_bits(rig::ValueBudget& budget) const;

  // The bytes of an embedded file.
  std::string content() const;

  Location location() const { return m_tree->locate(m_node->name); }
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  Record at(uint32_t index) const { return index == 0 ? Record() : Record(*m_tree, m_tree->nodes[index]); }
  template <typename Number>
  std::vector<Number> unchecked_array(rig::ValueBudget& budget) const;

  const Tree* m_tree = nullptr;
  const TreeNode* m_node = nullptr;
};

template <typename Visit>
void for_each_child(const Record& parent, std::string_view name, Visit visit) {
  for (Record child = parent.first_child(); child; child = child.next_sibling()) {
    if (child.name() == name) visit(child);
  }
}

}  // namespace sinew::fbx
