#include "worker/formats/unity/yaml_reader.hpp"

#include <yaml.h>

#include <algorithm>
#include <charconv>
#include <new>
#include <utility>

#include "worker/base/sources.hpp"
#include "worker/base/text.hpp"

namespace sinew::unity {
namespace {

constexpr size_t k_deepest_node = 64;

template <typename Number>
bool take_number(std::string_view& text, std::string_view prefix, Number& value, int base = 10) {
  if (!text.starts_with(prefix)) return false;
  const auto [stop, fault] = std::from_chars(text.begin() + prefix.size(), text.end(), value, base);
  text.remove_prefix(static_cast<size_t>(stop - text.begin()));
  return fault == std::errc();
}

// Unity may write a character above U+FFFF as two \u escapes, which YAML forbids.
void append_joining_surrogates(std::string& out, std::string_view line) {
  constexpr size_t k_escape = 6;
  for (size_t at = 0; (at = line.find('\\')) != std::string_view::npos;) {
    std::string_view first = line.substr(at, k_escape);
    std::string_view second = line.substr(at + first.size(), k_escape);
    uint32_t high = 0;
    uint32_t low = 0;
    const bool is_pair = take_number(first, "\\u", high, 16) && take_number(second, "\\u", low, 16) &&
                         high >> 10 == 0x36 && low >> 10 == 0x37;
    out += line.substr(0, is_pair ? at : at + 2);
    if (is_pair) put(out, "\\U{:08X}", 0x10000 + ((high & 0x3FF) << 10) + (low & 0x3FF));
    line.remove_prefix(std::min(line.size(), at + (is_pair ? 2 * k_escape : 2)));
  }
  out += line;
}

bool opens_double_quotes(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of("- "), line.size()));
  const size_t colon = line.find(": ");
  return line.starts_with('"') || (colon != std::string_view::npos && line.substr(colon).starts_with(": \""));
}

// Unity's header lines are not valid YAML. This takes the ids from them and leaves plain `---` lines in their places.
std::string strip_headers(std::string_view text, const std::string& path, std::vector<AssetObject>& objects) {
  std::string plain;
  plain.reserve(text.size());
  bool is_in_quotes = false;
  for (uint32_t number = 1; !text.empty(); ++number, plain += '\n') {
    std::string_view line = take_until(text, "\n");
    if (line.starts_with("---")) {
      AssetObject& object = objects.emplace_back();
      if (!take_number(line, "--- !u!", object.class_id) || !take_number(line, " &", object.id)) {
        throw InputError("unity-syntax", {path, number}, "expected an object's header, such as `--- !u!74 &7400000`");
      }
      plain += "---";
    } else if (is_in_quotes || opens_double_quotes(line)) {
      append_joining_surrogates(plain, line);
      is_in_quotes = !line.ends_with('"');  // Unity folds long text over several lines.
    } else if (!line.starts_with('%')) {
      plain += line;
    }
  }
  return plain;
}

class YamlParser {
 public:
  YamlParser(std::string_view text, const std::string& path, Keys unwanted = {})
      : m_text(text), m_path(path), m_unwanted(unwanted) {
    if (yaml_parser_initialize(&m_parser) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&m_parser, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  }
  ~YamlParser() {
    yaml_event_delete(&m_event);
    yaml_parser_delete(&m_parser);
  }
  YamlParser(const YamlParser&) = delete;
  YamlParser& operator=(const YamlParser&) = delete;

  YamlNode read_document() {
    while (advance() != YAML_DOCUMENT_START_EVENT) {
      if (m_event.type == YAML_STREAM_END_EVENT) fail(m_event.start_mark.line, "the file ends before an object");
    }
    advance();
    return read_node(0);
  }

 private:
  [[noreturn]] void fail(size_t line_from_zero, std::string message) const {
    throw InputError("unity-syntax", {m_path, static_cast<uint32_t>(line_from_zero + 1)}, std::move(message));
  }

  yaml_event_type_t advance() {
    yaml_event_delete(&m_event);
    if (yaml_parser_parse(&m_parser, &m_event) != 0) return m_event.type;
    const bool is_encoding = m_parser.error == YAML_READER_ERROR;
    fail(is_encoding ? std::ranges::count(m_text.substr(0, m_parser.problem_offset), '\n') : m_parser.problem_mark.line,
         fmt::format("this is not valid YAML: {}", m_parser.problem != nullptr ? m_parser.problem : "out of memory"));
  }

  YamlNode read_node(size_t depth) {
    YamlNode node{.line = static_cast<uint32_t>(m_event.start_mark.line + 1)};
    require_shallow(depth);
    const auto first_child = std::ssize(m_children);
    if (m_event.type == YAML_SCALAR_EVENT) {
      node.text.assign(reinterpret_cast<const char*>(m_event.data.scalar.value), m_event.data.scalar.length);
      return node;
    }
    if (m_event.type == YAML_SEQUENCE_START_EVENT) {
      node.kind = YamlNode::Kind::list;
      while (advance() != YAML_SEQUENCE_END_EVENT) m_children.push_back(read_node(depth + 1));
    } else if (m_event.type == YAML_MAPPING_START_EVENT) {
      node.kind = YamlNode::Kind::map;
      node.is_flow = m_event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
      while (advance() != YAML_MAPPING_END_EVENT) {
        std::string key = read_node(depth + 1).text;
        advance();
        if (std::ranges::find(m_unwanted, key) != m_unwanted.end()) {
          skip_node(depth + 1);
          continue;
        }
        m_children.push_back(read_node(depth + 1));
        m_children.back().key = std::move(key);
      }
    } else {
      fail(node.line - 1, "Unity's files have no aliases");
    }
    const auto children = m_children.begin() + first_child;
    node.children.assign(std::move_iterator(children), std::move_iterator(m_children.end()));
    m_children.erase(children, m_children.end());
    return node;
  }

  void skip_node(size_t depth) {
    require_shallow(depth);
    if (m_event.type != YAML_SEQUENCE_START_EVENT && m_event.type != YAML_MAPPING_START_EVENT) return;
    while (advance() != YAML_SEQUENCE_END_EVENT && m_event.type != YAML_MAPPING_END_EVENT) skip_node(depth + 1);
  }

  void require_shallow(size_t depth) const {
    if (depth > k_deepest_node)
      fail(m_event.start_mark.line, fmt::format("fields may be nested {} deep", k_deepest_node));
  }

  std::string_view m_text;
  const std::string& m_path;
  Keys m_unwanted;
  std::vector<YamlNode> m_children;  // Of the open nodes. Each then gets a list of the exact size.
  yaml_parser_t m_parser{};
  yaml_event_t m_event{};
};

bool fits_one_line(const YamlNode& node) { return node.is_flow || node.children.empty(); }

void put_inline(std::string& out, const YamlNode& node, Context context) {
  if (node.kind == YamlNode::Kind::scalar) {
    out += scalar(node.text, context);
    return;
  }
  const bool is_map = node.kind == YamlNode::Kind::map;
  out += is_map ? '{' : '[';
  for (const YamlNode& child : node.children) {
    if (&child != node.children.data()) out += ", ";
    if (is_map) out += scalar(child.key, Context::flow) + ": ";
    put_inline(out, child, Context::flow);
  }
  out += is_map ? '}' : ']';
}

void put_children(std::string& out, const YamlNode& node, size_t indent) {
  for (const YamlNode& child : node.children)
    (node.kind == YamlNode::Kind::map ? put_entry : put_item)(out, child, indent);
}

}  // namespace

std::vector<AssetObject> read_asset(std::string_view text, const std::string& path, Keys unwanted) {
  refuse_lfs_pointer(text, path, "unity-syntax");
  if (!text.substr(std::min(text.find_first_not_of(" \t\n"), text.size())).starts_with("%YAML")) {
    throw InputError("unity-syntax", {path}, "this is not a Unity asset in text form",
                     "in Unity's Editor settings, set Asset Serialization to Force Text");
  }
  std::vector<AssetObject> objects;
  const std::string plain = strip_headers(text, path, objects);
  YamlParser parser(plain, path, unwanted);
  for (AssetObject& object : objects) {
    YamlNode document = parser.read_document();
    if (document.children.size() != 1 || document.children[0].kind != YamlNode::Kind::map) {
      throw InputError("unity-syntax", {path, document.line}, "expected a class name and its fields");
    }
    object.fields = std::move(document.children[0]);
  }
  return objects;
}

YamlNode read_meta(std::string_view text, const std::string& path) {
  std::vector<AssetObject> none;
  const std::string plain = strip_headers(text, path, none);
  return YamlParser(plain, path).read_document();
}

YamlNode behaviour_head(YamlNode script, std::string_view name) {
  YamlNode nothing{.kind = YamlNode::Kind::map, .is_flow = true};
  nothing.set("fileID", "0");
  YamlNode head{YamlNode::Kind::map};
  head.set("m_ObjectHideFlags", "1");
  for (const char* key : {"m_CorrespondingSourceObject", "m_PrefabInstance", "m_PrefabAsset", "m_GameObject"})
    head.set(key, nothing);
  head.set("m_Enabled", "1");
  head.set("m_EditorHideFlags", "0");
  head.set("m_Script", std::move(script));
  head.set("m_Name", std::string(name));
  head.set("m_EditorClassIdentifier", "");
  return head;
}

void put_entry(std::string& out, const YamlNode& entry, size_t indent) {
  out.append(indent, ' ').append(scalar(entry.key, Context::flow)).append(fits_one_line(entry) ? ": " : ":\n");
  if (!fits_one_line(entry)) return put_children(out, entry, entry.kind == YamlNode::Kind::map ? indent + 2 : indent);
  put_inline(out, entry, Context::block);
  out += '\n';
}

void put_item(std::string& out, const YamlNode& item, size_t indent) {
  const size_t dash = out.size() + indent;
  if (fits_one_line(item)) {
    put_inline(out.append(indent + 2, ' '), item, Context::block);
    out += '\n';
  } else {
    put_children(out, item, indent + 2);
  }
  out[dash] = '-';
}

}  // namespace sinew::unity
