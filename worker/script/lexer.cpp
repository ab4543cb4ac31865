#include "worker/script/lexer.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "worker/base/text.hpp"

namespace sinew::script {
namespace {

// Longer symbols come before those that they start with.
constexpr auto k_symbols =
    std::to_array<std::string_view>({"(",  ")",  ",",  ";",  "[",  "]",  "{",  "}",  "**=", "<<=", ">>=", "..=", "#{",
                                     "?.", "?[", "??", "::", "=>", "==", "!=", "<=", ">=",  "&&",  "||",  "**",  "<<",
                                     ">>", "..", "+=", "-=", "*=", "/=", "%=", "&=", "|=",  "^=",  ".",   ":",   "=",
                                     "+",  "-",  "*",  "/",  "%",  "<",  ">",  "!",  "&",   "|",   "^"});

constexpr auto k_keywords = std::to_array<std::string_view>(
    {"_",      "as", "break", "catch", "const",   "continue", "do",     "else", "export", "fn",  "for",   "if",
     "import", "in", "let",   "loop",  "private", "return",   "switch", "this", "throw",  "try", "until", "while"});

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

// For a character that the language has no use for.
std::string hint_for(char32_t character) {
  if (character >= 0x2018 && character <= 0x201D) return "use straight quotes: \"";
  if (character >= 0xFF01 && character <= 0xFF5E)
    return fmt::format("it is a full-width form of `{}`", static_cast<char>(character - 0xFEE0));
  if (character == 0x3000 || character == 0xA0) return "it is not an ordinary space";
  return character > 0x7F ? "outside strings and comments, names have only ASCII letters, digits and `_`" : "";
}

class Lexer {
 public:
  Lexer(std::string_view source, const std::string& path) : m_source(source), m_path(path) {}

  std::vector<Token> run() {
    if (const size_t bad = std::min(find_invalid_utf8(m_source), m_source.find('\0')); bad != std::string_view::npos) {
      advance(bad);
      fail(m_position, "the script is not UTF-8 text", "save it with the encoding UTF-8");
    }
    if (rest().starts_with("#!")) skip_line();
    for (skip_blanks(); !rest().empty(); skip_blanks()) read_token();
    mark();
    add(TokenKind::end);
    return std::move(m_tokens);
  }

 private:
  std::string_view rest() const { return m_source.substr(m_offset); }
  char peek(size_t ahead = 0) const { return m_offset + ahead < m_source.size() ? m_source[m_offset + ahead] : '\0'; }

  void advance(size_t bytes = 1) {
    for (const char c : rest().substr(0, bytes)) {
      if (c == '\n') {
        m_position = {m_position.line + 1, 1};
      } else if ((c & 0xC0) != 0x80) {
        ++m_position.column;
      }
      ++m_offset;
    }
  }

  bool accept(std::string_view text) {
    if (!rest().starts_with(text)) return false;
    advance(text.size());
    return true;
  }

  char32_t take_character() {
    size_t length = 0;
    const char32_t character = next_character(rest(), length);
    advance(length);
    return character;
  }

  void mark() {
    m_start = m_offset;
    m_start_position = m_position;
  }
  std::string_view marked() const { return m_source.substr(m_start, m_offset - m_start); }
  void add(TokenKind kind, Value value = {}) {
    m_tokens.push_back({kind, marked(), m_start_position, std::move(value)});
  }

  [[noreturn]] void fail(Position position, std::string message, std::string hint = {}) const {
    throw InputError("script-syntax", locate(m_path, position), std::move(message), std::move(hint));
  }

  void skip_line() { advance(rest().find('\n')); }

  void skip_blanks() {
    for (;;) {
      if (peek() == ' ' || peek() == '\n' || peek() == '\t' || peek() == '\r') {
        advance();
      } else if (rest().starts_with("//")) {
        skip_line();
      } else if (rest().starts_with("/*")) {
        skip_block_comment();
      } else if (!accept("\u00A0") && !accept("\u3000")) {  // The no-break space, and that of Japanese keyboards.
        return;
      }
    }
  }

  void skip_block_comment() {
    const Position start = m_position;
    advance(2);
    for (size_t depth = 1; depth > 0;) {
      if (rest().empty()) fail(start, "this comment is never closed");
      if (accept("/*")) {
        ++depth;
      } else if (accept("*/")) {
        --depth;
      } else {
        advance();
      }
    }
  }

  void read_token() {
    mark();
    if (is_digit(peek())) return read_number();
    if (is_letter(peek())) return read_word();
    if (accept("\"")) return read_string();
    if (accept("'")) return read_character();
    if (accept("`")) {
      add(TokenKind::symbol);
      accept("\n");  // A line break straight after the opening back-tick is not part of the text.
      return read_template_text();
    }
    if (peek() == '#' && peek(1) != '{') return read_raw_string();
    read_symbol();
  }

  void read_word() {
    while (is_letter(peek()) || is_digit(peek())) advance();
    if (marked() == "true" || marked() == "false") return add(TokenKind::literal, Value(marked() == "true"));
    add(std::ranges::binary_search(k_keywords, marked()) ? TokenKind::symbol : TokenKind::identifier);
  }

  void read_symbol() {
    if (std::ranges::none_of(k_symbols,
                             [&](std::string_view symbol) { return symbol[0] == peek() && accept(symbol); })) {
      const std::string hint = hint_for(take_character());
      fail(m_start_position, fmt::format("`{}` has no meaning here", marked()), hint);
    }
    add(TokenKind::symbol);
    if (marked().ends_with('{')) m_braces.push_back(Brace::block);
    if (marked() == "}" && !m_braces.empty()) {
      const Brace closed = m_braces.back();
      m_braces.pop_back();
      if (closed == Brace::interpolation) read_template_text();
    }
  }

  void read_number() {
    const size_t prefix = peek() == '0' ? std::string_view("box").find(peek(1)) : std::string_view::npos;
    const int base = prefix == std::string_view::npos ? 10 : std::array{2, 8, 16}[prefix];
    if (base != 10) advance(2);
    std::string digits;
    const auto take_digits = [&] {
      for (; is_digit(peek()) || peek() == '_' || (base != 10 && is_letter(peek())); advance()) {
        if (peek() != '_') digits += peek();
      }
    };
    const auto take = [&](size_t count) {
      digits += rest().substr(0, count);
      advance(count);
      take_digits();
    };
    take_digits();
    const size_t whole_digits = digits.size();
    // In `0..3` and `5.abs()` the point is not part of the number.
    if (base == 10 && peek() == '.' && peek(1) != '.' && !is_letter(peek(1))) take(1);
    const size_t sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
    if (base == 10 && peek() == 'e' && is_digit(peek(1 + sign))) take(1 + sign);
    if (is_letter(peek())) fail(m_start_position, fmt::format("`{}{}` is not a number", marked(), peek()));

    const char* const end = digits.data() + digits.size();
    uint64_t whole = 0;
    const auto [stop, fault] = std::from_chars(digits.data(), end, whole, base);
    if (base != 10 && (fault != std::errc() || stop != end)) {
      fail(m_start_position, fmt::format("`{}` is not a 64-bit number", shorten(marked())));
    }
    if (digits.size() == whole_digits && fault == std::errc() && (base != 10 || whole <= INT64_MAX)) {
      return add(TokenKind::literal, Value(static_cast<int64_t>(whole)));
    }
    double number = 0;
    fast_float::from_chars(digits.data(), end, number);
    add(TokenKind::literal, Value(number));
  }

  char32_t read_escape() {
    const Position start = m_position;
    advance();
    const char kind = peek();
    advance();
    if (const size_t simple = std::string_view("ntr\\\"'").find(kind); simple != std::string_view::npos) {
      return U"\n\t\r\\\"'"[simple];
    }
    const size_t length = kind == 'x' ? 2 : (kind == 'u' ? 4 : (kind == 'U' ? 8 : 0));
    const std::string_view hex = rest().substr(0, length);
    uint32_t code = 0;
    if (length == 0 || hex.size() < length || std::from_chars(hex.begin(), hex.end(), code, 16).ptr != hex.end() ||
        !utf8proc_codepoint_valid(static_cast<utf8proc_int32_t>(code))) {
      fail(start, "this is not an escape sequence", "write \\\\ for a backslash, or use / in paths");
    }
    advance(length);
    return code;
  }

  void read_string() {
    std::string text;
    for (;;) {
      if (rest().empty() || peek() == '\n') fail(m_start_position, "this string is never closed");
      if (accept("\"\"")) {
        text += '"';
      } else if (accept("\"")) {
        return add(TokenKind::literal, Value(text));
      } else if (accept("\\\n")) {
        // The next line may be indented as far as the opening quote.
        while ((peek() == ' ' || peek() == '\t') && m_position.column <= m_start_position.column) advance();
      } else {
        append_character(text, peek() == '\\' ? read_escape() : take_character());
      }
    }
  }

  void read_raw_string() {
    const size_t hashes = std::min(rest().find_first_not_of('#'), rest().size());
    advance(hashes);
    if (!accept("\"")) fail(m_start_position, "`#` must start a map, `#{`, or a raw string, `#\"`");
    const size_t length = rest().find("\"" + std::string(hashes, '#'));
    if (length == std::string_view::npos) fail(m_start_position, "this string is never closed");
    Value text(rest().substr(0, length));
    advance(length + 1 + hashes);
    add(TokenKind::literal, std::move(text));
  }

  void read_character() {
    const char32_t character = rest().empty() ? U'\0' : (peek() == '\\' ? read_escape() : take_character());
    if (!accept("'")) fail(m_start_position, "single quotes hold exactly one character", "use \" for a string");
    add(TokenKind::literal, Value(character));
  }

  // Up to the next interpolation or the string's end.
  void read_template_text() {
    mark();
    std::string text;
    while (!rest().starts_with("${") && (peek() != '`' || peek(1) == '`')) {
      if (rest().empty()) fail(m_start_position, "this string is never closed");
      text += peek();
      advance(peek() == '`' ? 2 : 1);
    }
    add(TokenKind::literal, Value(text));
    if (accept("$")) m_braces.push_back(Brace::interpolation);
    mark();
    advance();
    add(TokenKind::symbol);
  }

  enum class Brace : uint8_t { block, interpolation };

  std::string_view m_source;
  const std::string& m_path;
  size_t m_offset = 0;
  Position m_position;
  size_t m_start = 0;
  Position m_start_position;
  std::vector<Brace> m_braces;
  std::vector<Token> m_tokens;
};

}  // namespace

std::vector<Token> tokenise(std::string_view source, const std::string& path) { return Lexer(source, path).run(); }

}  // namespace sinew::script
