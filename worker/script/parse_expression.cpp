#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "worker/script/parser_state.hpp"

namespace sinew::script {
namespace {

// Rhai's own numbers; 0 for anything that is not an infix operator.
int precedence(const Token& token) {
  if (token.kind != TokenKind::symbol) return 0;
  if (token.text == "||") return 30;
  if (token.text == "&&") return 60;
  if (token.text == "??") return 135;
  const std::optional<Operator> op = find_operator(token.text);
  if (!op) return 0;
  switch (*op) {
    case Operator::bit_or:
    case Operator::bit_xor: return 30;
    case Operator::bit_and: return 60;
    case Operator::equal:
    case Operator::not_equal: return 90;
    case Operator::in: return 110;
    case Operator::range:
    case Operator::inclusive_range: return 140;
    case Operator::add:
    case Operator::subtract: return 150;
    case Operator::multiply:
    case Operator::divide:
    case Operator::remainder: return 180;
    case Operator::power: return 190;
    case Operator::shift_left:
    case Operator::shift_right: return 210;
    default: return 130;
  }
}

NodeKind infix_kind(std::string_view sign) {
  if (sign == "&&") return NodeKind::logical_and;
  if (sign == "||") return NodeKind::logical_or;
  return sign == "??" ? NodeKind::coalesce : NodeKind::binary;
}

}  // namespace

// Takes only operators that bind more tightly than `weakest`.
Node Parser::parse_expression(int weakest) {
  const Nesting nesting(*this);
  const bool is_open_range = peek().is("..") || peek().is("..=");
  Node left = is_open_range ? literal(peek().position, Value(int64_t{0})) : parse_unary();
  for (;;) {
    const bool is_not_in = peek().is("!") && m_tokens[m_next + 1].is("in");
    const Token& sign = m_tokens[m_next + (is_not_in ? 1 : 0)];
    const int strength = precedence(sign);
    if (strength <= weakest) return left;
    m_next += is_not_in ? 2 : 1;
    Node right = parse_right_operand(sign, strength);
    left = make(infix_kind(sign.text), sign.position, std::move(left), std::move(right));
    left.op = find_operator(sign.text);
    if (is_not_in) left = make(NodeKind::logical_not, sign.position, std::move(left));
  }
}

Node Parser::parse_right_operand(const Token& sign, int strength) {
  if (sign.is("??") && is_at_jump()) return parse_jump();
  const auto is_next = [&](std::string_view symbol) { return peek().is(symbol); };
  if (sign.is("..") && std::ranges::any_of(std::array{"]", ")", "}", ",", ";", "=>"}, is_next)) {
    return literal(sign.position, Value(INT64_MAX));
  }
  return parse_expression(sign.is("**") ? strength - 1 : strength);
}

Node Parser::parse_unary() {
  const Token& sign = peek();
  if (!accept("-") && !accept("+") && !accept("!")) return parse_postfix(parse_primary());

  const Nesting nesting(*this);
  if (sign.is("-") && peek().value.is_number() && !peek().text.starts_with("0x")) {
    // The sign is part of the number, so `-5.abs()` is 5.
    if (peek().text == "9223372036854775808") return parse_postfix(literal(take().position, Value(INT64_MIN)));
    const Value& size = take().value;
    const bool is_integer = size.is(Type::integer) && size.integer() != INT64_MIN;
    return parse_postfix(literal(sign.position, is_integer ? Value(-size.integer()) : Value(-size.number())));
  }
  if (sign.is("+")) return parse_unary();
  return make(sign.is("-") ? NodeKind::negate : NodeKind::logical_not, sign.position, parse_unary());
}

Node Parser::parse_postfix(Node node) {
  for (;;) {
    const Token& sign = peek();
    if (accept("[") || accept("?[")) {
      Node key = parse_expression();
      node = make(NodeKind::index, sign.position, std::move(node), std::move(key));
      expect("]", "to close the index");
    } else if (accept(".") || accept("?.")) {
      const Position position = peek().position;
      const std::string_view name = identifier("a method or property");
      const bool is_call = accept("(");
      node = make(is_call ? NodeKind::method_call : NodeKind::property, position, std::move(node));
      node.name = name;
      if (is_call) {
        parse_arguments(node);
      } else {
        node.value = Value(name);
      }
    } else {
      return node;
    }
    node.is_optional = sign.text.starts_with('?');
  }
}

Node Parser::parse_primary() {
  const Token& first = peek();
  if (first.kind == TokenKind::literal) return literal(first.position, take().value);
  if (first.kind == TokenKind::identifier) return parse_name();
  if (accept("this")) return make(NodeKind::self, first.position);
  if (first.is("#{")) return parse_map();
  if (first.is("`")) return parse_template();
  if (first.is("|") || first.is("||")) return parse_closure();
  if (accept("[")) {
    Node array = make(NodeKind::array, first.position);
    parse_list("]", [&] { adopt(array, parse_expression()); });
    return array;
  }
  if (accept("(")) {
    Node inner = peek().is(")") ? literal(first.position) : parse_expression();
    expect(")", "to close the parenthesis");
    return inner;
  }
  std::optional<Node> control = parse_control();
  if (!control) fail_expected("a value");
  return std::move(*control);
}

Node Parser::parse_name() {
  const Position position = peek().position;
  std::string_view qualifier;
  std::string_view name = take().text;
  for (const char* start = name.data(); accept("::");) {
    qualifier = {start, name.end()};
    name = identifier("a name from the module");
  }
  if (peek().is("!") && m_tokens[m_next + 1].is("(")) {
    fail(peek().position, "calling a function in the caller's scope is not supported",
         "pass the variables as arguments, or use a closure");
  }
  const bool is_call = accept("(");
  Node node = make(is_call ? NodeKind::call : NodeKind::variable, position);
  node.name = name;
  node.qualifier = qualifier;
  if (is_call) {
    parse_arguments(node);
  } else {
    m_functions[m_function].used_names.insert(name);
  }
  return node;
}

Node Parser::parse_map() {
  Node map = make(NodeKind::map, take().position);
  std::set<std::string_view> keys;
  parse_list("}", [&] {
    const Token& token = peek();
    // Rhai refuses a keyword here, but `loop` is the name of an option.
    const Value key =
        token.value.is(Type::string) ? take().value : Value(token.is("loop") ? take().text : identifier("a key"));
    if (!keys.insert(key.text()).second) fail(token.position, fmt::format("the key `{}` occurs twice", key.text()));
    adopt(map, literal(token.position, key));
    expect(":", "after the key");
    adopt(map, parse_expression());
  });
  return map;
}

Node Parser::parse_template() {
  Node text = make(NodeKind::concatenation, take().position);
  while (!accept("`")) {
    const Token& part = peek();
    if (part.kind != TokenKind::literal) {
      adopt(text, parse_block());
    } else if (!take().text.empty()) {
      adopt(text, literal(part.position, part.value));
    }
  }
  return text;
}

Node Parser::parse_closure() {
  const Token& opener = take();
  Node node = make(NodeKind::closure, opener.position);
  node.function = parse_function_rest({.position = opener.position}, opener.is("|") ? "|" : "");
  const FunctionSyntax& closure = m_functions[node.function];
  node.height = closure.body.height + 1;
  for (const std::string_view name : closure.used_names) {
    if (std::ranges::count(closure.parameters, name) > 0) continue;
    m_functions[m_function].used_names.insert(name);
    m_functions[m_function].shared_names.insert(name);
  }
  return node;
}

void Parser::parse_arguments(Node& call) {
  parse_list(")", [&] { adopt(call, parse_expression()); });
}

}  // namespace sinew::script
