#include "worker/formats/rhai/source.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "worker/base/text.hpp"

namespace sinew::rhai {
namespace {

constexpr size_t k_width = 120;
constexpr size_t k_step = 4;

std::string indented(std::string_view text, size_t indent) {
  std::string out(indent, ' ');
  for (const char c : text) out.append(1, c).append(c == '\n' ? indent : 0, ' ');
  return out;
}

// Short items fill their lines, and long ones have a line each.
std::string enclose(std::string_view open, const std::vector<std::string>& items, std::string_view close,
                    std::string_view padding) {
  constexpr size_t k_room = k_width - 6 * k_step;
  const std::string flat = join(items, ", ");
  if (flat.size() <= k_room && flat.find('\n') == std::string::npos)
    return fmt::format("{0}{1}{2}{1}{3}", open, items.empty() ? "" : padding, flat, close);
  const bool fills = std::ranges::all_of(items, [](const std::string& item) { return item.size() <= 28; });
  std::string body;
  size_t line_start = 0;
  for (const std::string& item : items) {
    const bool breaks = !fills || body.size() - line_start + item.size() > k_room;
    if (!body.empty()) body += breaks ? '\n' : ' ';
    if (breaks) line_start = body.size();
    body.append(item).append(",");
  }
  return fmt::format("{}\n{}\n{}", open, indented(body, k_step), close);
}

bool is_reserved(std::string_view name) {
  constexpr auto k_words = std::to_array<std::string_view>(
      {"aac",        "as",     "async", "await",   "break", "call",    "case",  "catch",   "const",     "continue",
       "controller", "curry",  "debug", "default", "do",    "else",    "eval",  "export",  "false",     "fn",
       "for",        "global", "go",    "goto",    "if",    "import",  "in",    "is",      "let",       "loop",
       "match",      "module", "new",   "nil",     "null",  "package", "print", "private", "protected", "public",
       "return",     "shared", "spawn", "static",  "super", "switch",  "sync",  "this",    "thread",    "throw",
       "true",       "try",    "until", "use",     "var",   "void",    "while", "with",    "yield"});
  return std::ranges::binary_search(k_words, name);
}

std::string snake_case(std::string_view name) {
  constexpr size_t k_longest = 48;
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  std::string out;
  for (size_t i = 0; i < name.size() && out.size() < k_longest; ++i) {
    const char c = name[i];
    const bool is_kept = is_upper(c) || is_lower(c) || (c >= '0' && c <= '9');
    const bool starts_word =
        i > 0 && is_upper(c) && (!is_upper(name[i - 1]) || (i + 1 < name.size() && is_lower(name[i + 1])));
    if ((!is_kept || starts_word) && !out.empty() && out.back() != '_') out += '_';
    if (is_kept) out += c;
  }
  if (out.ends_with('_')) out.pop_back();
  return ascii_lower(out);
}

}  // namespace

std::string quoted(std::string_view text) {
  std::string out = "\"";
  for (size_t position = 0; position < text.size();) {
    const char32_t c = next_character(text, position);
    if (c == '"' || c == '\\') out += '\\';
    if (c < 0x20 || (c >= 0x7F && c <= 0xA0) || c == 0xFEFF || (c >= 0x2028 && c <= 0x202E)) {
      out += c == '\n' ? "\\n" : fmt::format("\\u{:04X}", static_cast<uint32_t>(c));
    } else {
      append_character(out, c);
    }
  }
  return out + '"';
}

std::string number(double value) {
  const auto single = static_cast<float>(value);
  if (std::isfinite(single)) return controller::stored_number(value == 0 ? 0 : value);
  return std::isnan(single) ? "0.0 / 0.0" : (single < 0 ? "-1.0 / 0.0" : "1.0 / 0.0");
}

std::string point(const controller::Point& value) {
  return fmt::format("[{}, {}]", number(value[0]), number(value[1]));
}
std::string list(const std::vector<std::string>& items) { return enclose("[", items, "]", ""); }
std::string map(const std::vector<std::string>& entries) { return enclose("#{", entries, "}", " "); }

bool Names::is_free(const std::string& name) const {
  return !is_reserved(name) && !m_taken.contains(name) && (m_outer == nullptr || m_outer->is_free(name));
}

std::string Names::take(std::string_view name, std::string_view kind) {
  std::string base = snake_case(name);
  if (base.empty() || (base[0] >= '0' && base[0] <= '9'))
    base = base.empty() ? std::string(kind) : fmt::format("{}_{}", kind, base);
  if (!is_free(base) && base.find(kind) == std::string::npos) base = fmt::format("{}_{}", base, kind);
  std::string chosen = base;
  while (!is_free(chosen)) chosen = fmt::format("{}_{}", base, ++m_numbers[base] + 1);
  m_taken.insert(chosen);
  return chosen;
}

void Source::line(std::string_view content) {
  if (const std::optional<std::string> comment = std::exchange(m_next_paragraph, std::nullopt)) {
    if (!text.empty() && !text.ends_with("{\n")) text += '\n';
    if (!comment->empty()) line("// " + printable(*comment));
  }
  text.append(indented(content, m_indent)).append("\n");
}

void Source::statement(std::string_view variable, std::string_view head, const Pieces& calls) {
  constexpr size_t k_most_calls = 200;  // In one chain, which the language limits.
  const std::string_view holder = variable.empty() && calls.items.size() > k_most_calls ? "_part" : variable;
  std::string start = holder.empty() ? std::string(head) : fmt::format("let {} = {}", holder, head);
  for (std::span<const std::string> rest = calls.items;;) {
    const std::span<const std::string> chain = rest.first(std::min(rest.size(), k_most_calls));
    std::string out = start + (chain.empty() ? "" : ".") + join(chain, ".");
    if (!chain.empty() && (m_indent + out.size() >= k_width || out.find('\n') != std::string::npos)) {
      out = start;
      for (const std::string& call : chain) out += "\n" + indented("." + call, k_step);
    }
    line(out + ";");
    rest = rest.subspan(chain.size());
    if (rest.empty()) return;
    start = holder;
  }
}

void Source::open_block() {
  line("{");
  m_indent += k_step;
}

void Source::close_block() {
  m_next_paragraph.reset();
  m_indent -= k_step;
  line("}");
}

}  // namespace sinew::rhai
