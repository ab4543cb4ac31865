#include "worker/script/parser.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/base/text.hpp"
#include "worker/script/parser_state.hpp"

namespace sinew::script {
namespace {

constexpr size_t k_deepest_nesting = 200;
constexpr size_t k_tallest_tree = 500;

bool ends_with_block(NodeKind kind) {
  return kind == NodeKind::block || kind == NodeKind::branch || kind == NodeKind::choice ||
         kind == NodeKind::while_loop || kind == NodeKind::for_loop || kind == NodeKind::try_catch;
}

bool is_place(const Node& node) {
  if (node.kind == NodeKind::index || node.kind == NodeKind::property) return is_place(node.children[0]);
  return node.kind == NodeKind::self || (node.kind == NodeKind::variable && node.qualifier.empty());
}

[[noreturn]] void fail_too_deep(Location location) {
  throw InputError("limit", std::move(location),
                   fmt::format("code may be nested {} deep, and an expression may chain {} operations",
                               k_deepest_nesting, k_tallest_tree));
}

}  // namespace

Parser::Nesting::Nesting(Parser& parser) : m_parser(parser) {
  if (++parser.m_nesting > k_deepest_nesting) fail_too_deep(locate(parser.m_path, parser.peek().position));
}

Parser::Parser(std::string_view source, const std::string& path) : m_path(path), m_tokens(tokenise(source, path)) {}

ScriptSyntax Parser::parse_script() {
  m_functions.emplace_back();
  Node body = make(NodeKind::block, {});
  parse_statements(body, true);
  if (peek().kind != TokenKind::end) fail(peek().position, "this `}` closes nothing");
  m_functions[0].body = std::move(body);
  return std::move(m_functions);
}

const Token& Parser::take() { return m_tokens[peek().kind == TokenKind::end ? m_next : m_next++]; }

bool Parser::accept(std::string_view symbol) {
  if (!peek().is(symbol)) return false;
  ++m_next;
  return true;
}

void Parser::expect(std::string_view symbol, std::string_view purpose) {
  if (!accept(symbol)) fail_expected(fmt::format("`{}` {}", symbol, purpose));
}

std::string_view Parser::identifier(std::string_view what) {
  if (peek().kind != TokenKind::identifier) fail_expected(what);
  return take().text;
}

void Parser::fail(Position position, std::string message, std::string hint) const {
  throw InputError("script-syntax", locate(m_path, position), std::move(message), std::move(hint));
}

void Parser::fail_expected(std::string_view what) const {
  const bool is_end = peek().kind == TokenKind::end;
  const std::string found = is_end ? "the end of the script" : fmt::format("`{}`", shorten(peek().text, 30));
  // What is missing at the end of a line is reported there, not at whatever starts the next one.
  Position position = peek().position;
  if (m_next > 0 && m_tokens[m_next - 1].position.line < position.line) {
    const Token& last = m_tokens[m_next - 1];
    if (last.text.find('\n') == std::string_view::npos) {
      position = {last.position.line, last.position.column + static_cast<uint32_t>(character_count(last.text))};
    }
  }
  const bool may_be_map = peek().text == ":" && m_next >= 2 && m_tokens[m_next - 2].text == "{";
  fail(position, fmt::format("expected {}, found {}", what, found), may_be_map ? "a map starts with `#{`" : "");
}

void Parser::adopt(Node& parent, Node child) const {
  if (child.height >= k_tallest_tree) fail_too_deep(locate(m_path, parent.position));
  parent.height = std::max<uint16_t>(parent.height, child.height + 1);
  parent.may_assign |= child.may_assign;
  parent.children.push_back(std::move(child));
}

Node Parser::literal(Position position, Value value) { return {.position = position, .value = std::move(value)}; }

void Parser::parse_statements(Node& block, bool is_top_level) {
  const auto at_end = [&] { return peek().is("}") || peek().kind == TokenKind::end; };
  while (!at_end()) {
    if (accept(";")) continue;
    const bool is_function = peek().is("fn") || peek().is("private");
    if ((is_function || peek().is("export")) && !is_top_level) {
      fail(peek().position, fmt::format("`{}` is only allowed at the top level of a script", peek().text));
    }
    if (is_function) {
      parse_function();
      continue;
    }
    if (accept("export")) {
      parse_export(block);
    } else {
      adopt(block, parse_statement());
    }
    if (!at_end() && !ends_with_block(block.children.back().kind)) expect(";", "to end the statement");
  }
}

Node Parser::parse_statement() {
  const Nesting nesting(*this);
  const Token& first = peek();
  if (first.is("let") || first.is("const")) return parse_declaration();
  if (is_at_jump()) return parse_jump();
  if (first.is("try")) return parse_try();
  if (first.is("import")) return parse_import();
  if (std::optional<Node> control = parse_control()) return std::move(*control);

  Node target = parse_expression();
  const Token& sign = peek();
  if (sign.kind != TokenKind::symbol || !sign.text.ends_with('=')) return target;
  if (!is_place(target)) fail(sign.position, "only a variable, or an element of one, can be assigned to");
  take();
  Node assignment = make(NodeKind::assign, sign.position, std::move(target), parse_expression());
  assignment.op = find_operator(sign.text.substr(0, sign.text.size() - 1));
  return assignment;
}

Node Parser::parse_block() {
  Node block = make(NodeKind::block, peek().position);
  expect("{", "to open a block");
  parse_statements(block, false);
  if (!accept("}")) fail(block.position, "this `{` is never closed");
  return block;
}

Node Parser::parse_declaration() {
  const bool is_constant = take().is("const");
  const Position position = peek().position;
  const std::string_view name = accept("_") ? "_" : identifier("a variable's name");
  Node declaration = make(NodeKind::declare, position, accept("=") ? parse_expression() : literal(position));
  declaration.name = name;
  declaration.is_constant = is_constant;
  return declaration;
}

bool Parser::is_at_jump() const {
  return peek().is("break") || peek().is("continue") || peek().is("return") || peek().is("throw");
}

Node Parser::parse_jump() {
  const Token& keyword = take();
  if (keyword.is("continue")) return make(NodeKind::continue_loop, keyword.position);
  const NodeKind kind = keyword.is("break") ? NodeKind::break_loop
                                            : (keyword.is("return") ? NodeKind::return_value : NodeKind::throw_value);
  const bool is_bare =
      peek().is(";") || peek().is("}") || peek().is(",") || peek().is(")") || peek().kind == TokenKind::end;
  if (is_bare && kind == NodeKind::throw_value && m_is_in_catch) {
    return make(kind, keyword.position,
                Node{.kind = NodeKind::variable, .position = keyword.position, .name = k_caught});
  }
  return make(kind, keyword.position, is_bare ? literal(keyword.position) : parse_expression());
}

Node Parser::parse_try() {
  Node node = make(NodeKind::try_catch, take().position);
  adopt(node, parse_block());
  expect("catch", "after the `try` block");
  if (accept("(")) {
    node.name = identifier("a name for the error");
    expect(")", "after the error's name");
  }
  const bool was_in_catch = std::exchange(m_is_in_catch, true);
  adopt(node, parse_block());
  m_is_in_catch = was_in_catch;
  return node;
}

Node Parser::parse_import() {
  const Position position = take().position;
  Node node = make(NodeKind::import_module, position, parse_expression());
  if (accept("as")) node.name = identifier("a name for the module");
  return node;
}

void Parser::parse_export(Node& block) {
  Node node = make(NodeKind::export_name, peek().position);
  if (peek().is("let") || peek().is("const")) {
    adopt(block, parse_declaration());
    node.qualifier = node.name = block.children.back().name;
  } else {
    node.name = identifier("a variable to export");
    node.qualifier = accept("as") ? identifier("the name to export it as") : node.name;
  }
  adopt(block, std::move(node));
}

void Parser::parse_function() {
  FunctionSyntax function{.is_private = accept("private")};
  expect("fn", "after `private`");
  function.position = peek().position;
  if (peek().kind != TokenKind::end && m_tokens[m_next + 1].is(".")) {
    const std::string_view type = peek().value.is(Type::string) ? take().value.text() : identifier("a type");
    function.receiver = type == "int" ? "i64" : (type == "float" ? "f64" : type);
    take();
  }
  function.name = identifier("the function's name");
  expect("(", "to open the parameters");
  parse_function_rest(std::move(function), ")");
}

// From the parameters on. `closer` is empty for `||`, which has none.
uint32_t Parser::parse_function_rest(FunctionSyntax function, std::string_view closer) {
  if (!closer.empty()) {
    parse_list(closer, [&] {
      const Position position = peek().position;
      const std::string_view name = accept("_") ? "_" : identifier("a parameter's name");
      if (name != "_" && std::ranges::count(function.parameters, name) > 0) {
        fail(position, fmt::format("there are two parameters called `{}`", name));
      }
      function.parameters.push_back(name);
    });
  }
  const bool is_closure = function.name.empty();
  const uint32_t outer = std::exchange(m_function, static_cast<uint32_t>(m_functions.size()));
  m_functions.push_back(std::move(function));
  const bool was_in_catch = std::exchange(m_is_in_catch, false);
  Node body = is_closure ? parse_statement() : parse_block();
  m_is_in_catch = was_in_catch;
  m_functions[m_function].body = std::move(body);
  return std::exchange(m_function, outer);
}

std::optional<Node> Parser::parse_control() {
  const Position position = peek().position;
  if (peek().is("{")) return parse_block();
  if (peek().is("if")) return parse_if();
  if (peek().is("switch")) return parse_switch();
  if (peek().is("for")) return parse_for();
  if (peek().is("while") || peek().is("loop")) {
    Node condition = take().is("loop") ? literal(position, Value(true)) : parse_expression();
    return make(NodeKind::while_loop, position, std::move(condition), parse_block());
  }
  if (!accept("do")) return std::nullopt;
  Node body = parse_block();
  const bool is_until = accept("until");
  if (!is_until) expect("while", "or `until` after the `do` block");
  Node condition = parse_expression();
  if (is_until) condition = make(NodeKind::logical_not, position, std::move(condition));
  return make(NodeKind::do_loop, position, std::move(condition), std::move(body));
}

Node Parser::parse_if() {
  const Nesting nesting(*this);
  Node node = make(NodeKind::branch, take().position);
  adopt(node, parse_expression());
  if (peek().is("=")) fail(peek().position, "a condition cannot assign", "use `==` to compare");
  adopt(node, parse_block());
  adopt(node, accept("else") ? (peek().is("if") ? parse_if() : parse_block()) : literal(node.position));
  return node;
}

Node Parser::parse_switch() {
  Node node = make(NodeKind::choice, take().position);
  adopt(node, parse_expression());
  expect("{", "to open the cases");
  while (!accept("}")) {
    adopt(node, parse_case());
    if (!accept(",") && !peek().is("}") && !ends_with_block(node.children.back().children[1].kind)) {
      fail_expected("`,` or `}`");
    }
  }
  return node;
}

Node Parser::parse_case() {
  constexpr int k_above_bar = 30;  // Here `|` separates patterns.
  Node node = make(NodeKind::choice_case, peek().position);
  std::vector<Node> patterns;
  for (bool has_more = !accept("_"); has_more; has_more = accept("|"))
    patterns.push_back(parse_expression(k_above_bar));
  adopt(node, accept("if") ? parse_expression() : literal(node.position, Value(true)));
  expect("=>", "after the case");
  adopt(node, parse_statement());
  for (Node& pattern : patterns) adopt(node, std::move(pattern));
  return node;
}

Node Parser::parse_for() {
  Node node = make(NodeKind::for_loop, take().position);
  const bool has_counter = accept("(");
  node.name = accept("_") ? "_" : identifier("a name for each item");
  if (has_counter) {
    expect(",", "before the counter");
    node.qualifier = identifier("a name for the counter");
    expect(")", "after the counter");
  }
  expect("in", "after the loop's variable");
  adopt(node, parse_expression());
  adopt(node, parse_block());
  return node;
}

ScriptSyntax parse(std::string_view source, const std::string& path) { return Parser(source, path).parse_script(); }

}  // namespace sinew::script
