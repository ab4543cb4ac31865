#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "worker/script/error.hpp"
#include "worker/script/value.hpp"

namespace sinew::script {

enum class TokenKind : uint8_t {
  identifier,
  literal,
  symbol,  // Punctuation or a keyword.
  end,
};

struct Token {
  TokenKind kind;
  std::string_view text;  // In the source.
  Position position;
  Value value;  // Of a literal.

  bool is(std::string_view symbol) const { return kind == TokenKind::symbol && text == symbol; }
};

// The last token is `end`. A back-tick string is a "`" symbol, literals and blocks in turn, and another "`".
// Throws InputError, naming `path`.
std::vector<Token> tokenise(std::string_view source, const std::string& path);

}  // namespace sinew::script
