#include "worker/formats/fbx/tree.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/base/byte_reader.hpp"
#include "worker/base/sources.hpp"
#include "worker/base/text.hpp"

namespace sinew::fbx {
namespace {

constexpr std::string_view k_magic = "Kaydara FBX Binary";
constexpr size_t k_deepest_record = 64;

class TreeBuilder {
 public:
  explicit TreeBuilder(Tree& tree) : m_tree(tree) { tree.nodes.push_back({tree.bytes.substr(0, 0)}); }

  bool is_at_top() const { return m_open.size() == 1; }
  const TreeNode& innermost() const { return m_tree.nodes[m_open.back().node]; }

  void add(std::string_view name, std::string_view values) {
    const auto index = static_cast<uint32_t>(m_tree.nodes.size());
    auto& [parent, last_child] = m_open.back();
    (last_child == 0 ? m_tree.nodes[parent].first_child : m_tree.nodes[last_child].next_sibling) = index;
    last_child = index;
    m_tree.nodes.push_back({name, values});
  }

  // Until `close`, records go below the one added last.
  void open() {
    if (m_open.size() > k_deepest_record) {
      throw InputError("limit", m_tree.locate(m_tree.nodes.back().name),
                       fmt::format("records may be nested {} deep", k_deepest_record));
    }
    m_open.push_back({m_open.back().last_child});
  }
  void close() { m_open.pop_back(); }

 private:
  struct Open {
    uint32_t node;
    uint32_t last_child = 0;
  };

  Tree& m_tree;
  std::vector<Open> m_open{{0}};
};

// Each record starts with where it ends. A list of records ends there too, or at a header of zeros.
template <typename Size>
void parse_binary_list(ByteReader& reader, size_t end, TreeBuilder& builder) {
  constexpr std::string_view k_header = "a record's header";
  while (builder.is_at_top() || reader.offset() < end) {
    ByteReader at_start = reader;
    const Size record_end = reader.number<Size>(k_header);
    reader.number<Size>(k_header);
    const Size values_size = reader.number<Size>(k_header);
    const std::string_view name = reader.take(reader.number<uint8_t>(k_header), k_header);
    if (record_end == 0) return;
    if (record_end > reader.offset() + reader.left())
      at_start.take(record_end - at_start.offset(), fmt::format("`{}`", shorten(name)));
    if (record_end > end || record_end < reader.offset() || values_size > record_end - reader.offset()) {
      at_start.take(0, k_header);
      at_start.fail(fmt::format("the sizes of the record `{}` do not agree with its place", shorten(name)),
                    "the file is damaged");
    }
    builder.add(name, reader.take(values_size, "a record's values"));
    if (reader.offset() == record_end) continue;
    builder.open();
    parse_binary_list<Size>(reader, record_end, builder);
    builder.close();
    if (reader.offset() > record_end)
      reader.fail(fmt::format("a record runs past the end of `{}`", shorten(name)), "the file is damaged");
    reader.take(record_end - reader.offset(), k_header);
  }
}

void parse_binary(Tree& tree) {
  ByteReader reader(tree.bytes, tree.path, "fbx");
  reader.take(22, "the header");
  const auto byte_order = reader.number<uint8_t>("the header");
  if (byte_order == 1) reader.fail("the file is big-endian", "export it again on a PC");
  if (byte_order != 0) reader.fail("the header is damaged", "a text editor or a transfer as text can do this");
  const bool is_wide = reader.number<uint32_t>("the header") >= 7500;
  TreeBuilder builder(tree);
  (is_wide ? parse_binary_list<uint64_t> : parse_binary_list<uint32_t>)(reader, tree.bytes.size(), builder);
}

class TextParser {
 public:
  explicit TextParser(Tree& tree) : m_tree(tree), m_text(tree.bytes), m_builder(tree) {}

  void parse() {
    while (skip_blanks()) {
      if (m_text[m_at] == '}' && !m_builder.is_at_top()) {
        m_builder.close();
        ++m_at;
        continue;
      }
      const std::string_view name = read_name();
      const std::string_view values = read_values(name == "a");
      m_builder.add(name, values);
      if (!skip_blanks() || m_text[m_at] != '{') continue;
      m_builder.open();
      ++m_at;
    }
    if (m_builder.is_at_top()) return;
    throw InputError("fbx-truncated", m_tree.locate(m_text.substr(m_text.size())),
                     fmt::format("the file ends within `{}`", shorten(m_builder.innermost().name)),
                     "the file is cut off");
  }

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == '\0'; }
  size_t next(char c, size_t from) const { return std::min(m_text.find(c, from), m_text.size()); }

  // Comments too. False at the end.
  bool skip_blanks() {
    while (m_at < m_text.size() && (is_blank(m_text[m_at]) || m_text[m_at] == ';')) {
      m_at = m_text[m_at] == ';' ? next('\n', m_at) : m_at + 1;
    }
    return m_at < m_text.size();
  }

  std::string_view read_name() {
    const size_t start = m_at;
    while (m_at < m_text.size() && m_text[m_at] != ':' && m_text[m_at] != '\n' && m_text[m_at] != '"') ++m_at;
    const std::string_view name = m_text.substr(start, m_at - start);
    if (m_at == m_text.size()) {
      throw InputError("fbx-truncated", m_tree.locate(name), "the file ends within a record's name",
                       "the file is cut off");
    }
    if (m_text[m_at++] == ':') return name;
    throw InputError("fbx-invalid", m_tree.locate(name),
                     fmt::format("expected a name and a colon, found `{}`", shorten(name, 30)));
  }

  // A list may start on the next line, and goes on as long as a comma ends one line or starts the next. An array's goes
  // on to the closing brace.
  std::string_view read_values(bool is_array) {
    const size_t start = m_at;
    if (is_array && !m_builder.is_at_top()) return m_text.substr(start, (m_at = next('}', m_at)) - start);
    for (;;) {
      skip_line_of_values();
      const std::string_view values = m_text.substr(start, m_at - start);
      size_t last = values.size();
      while (last > 0 && is_blank(values[last - 1])) --last;
      if (!skip_blanks() || m_text[m_at] == '{' || m_text[m_at] == '}') return values;
      const bool starts_below = last == 0 && (m_text[m_at] == '-' || (m_text[m_at] >= '0' && m_text[m_at] <= '9'));
      if (m_text[m_at] != ',' && !starts_below && (last == 0 || values[last - 1] != ',')) return values;
    }
  }

  void skip_line_of_values() {
    for (; m_at < m_text.size(); ++m_at) {
      const char c = m_text[m_at];
      if (c == '\n' || c == '{' || c == '}' || c == ';') return;
      if (c == '"') m_at = std::min(next('"', m_at + 1), m_text.size() - 1);
    }
  }

  const Tree& m_tree;
  std::string_view m_text;
  TreeBuilder m_builder;
  size_t m_at = 0;
};

}  // namespace

Location Tree::locate(std::string_view part) const {
  const auto offset = static_cast<size_t>(part.data() - bytes.data());
  if (is_binary) return {.file = path, .offset = offset};
  return {path, static_cast<uint32_t>(std::ranges::count(bytes.substr(0, offset), '\n') + 1)};
}

Tree parse_tree(std::string_view bytes, const std::string& path) {
  refuse_lfs_pointer(bytes, path, "fbx-invalid");
  Tree tree{path, bytes, k_magic.starts_with(bytes.substr(0, k_magic.size()))};
  if (tree.is_binary) {
    parse_binary(tree);
  } else {
    TextParser(tree).parse();
  }
  return tree;
}

}  // namespace sinew::fbx
