#pragma once

#include "worker/script/lexer.hpp"
#include "worker/script/syntax.hpp"

namespace sinew::script {

// Recursive descent, with precedence climbing for operators. Statements are in parser.cpp, and expressions in
// parse_expression.cpp.
class Parser {
 public:
  Parser(std::string_view source, const std::string& path);
  ScriptSyntax parse_script();

 private:
  // Bounds the parser's own recursion.
  class Nesting {
   public:
    explicit Nesting(Parser& parser);
    ~Nesting() { --m_parser.m_nesting; }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;

   private:
    Parser& m_parser;
  };

  const Token& peek() const { return m_tokens[m_next]; }
  const Token& take();
  bool accept(std::string_view symbol);
  void expect(std::string_view symbol, std::string_view purpose);
  std::string_view identifier(std::string_view what);
  [[noreturn]] void fail(Position position, std::string message, std::string hint = {}) const;
  [[noreturn]] void fail_expected(std::string_view what) const;

  void adopt(Node& parent, Node child) const;
  template <typename... Children>
  Node make(NodeKind kind, Position position, Children... children) const {
    Node node{kind, position};
    node.may_assign = kind >= NodeKind::call;
    node.children.reserve(sizeof...(children));
    (adopt(node, std::move(children)), ...);
    return node;
  }
  static Node literal(Position position, Value value = {});

  // Items separated by commas, up to and including `closer`.
  template <typename ParseItem>
  void parse_list(std::string_view closer, ParseItem parse_item) {
    while (!accept(closer)) {
      parse_item();
      if (!accept(",") && !peek().is(closer)) fail_expected("`,` or `" + std::string(closer) + "`");
    }
  }

  void parse_statements(Node& block, bool is_top_level);
  Node parse_statement();
  Node parse_block();
  Node parse_declaration();
  bool is_at_jump() const;
  Node parse_jump();
  Node parse_try();
  Node parse_import();
  void parse_export(Node& block);
  void parse_function();
  uint32_t parse_function_rest(FunctionSyntax function, std::string_view closer);
  std::optional<Node> parse_control();
  Node parse_if();
  Node parse_switch();
  Node parse_case();
  Node parse_for();

  Node parse_expression(int weakest = 0);
  Node parse_right_operand(const Token& sign, int strength);
  Node parse_unary();
  Node parse_postfix(Node node);
  Node parse_primary();
  Node parse_name();
  Node parse_map();
  Node parse_template();
  Node parse_closure();
  void parse_arguments(Node& call);

  const std::string& m_path;
  std::vector<Token> m_tokens;
  size_t m_next = 0;
  size_t m_nesting = 0;
  ScriptSyntax m_functions;
  bool m_is_in_catch = false;
  uint32_t m_function = 0;  // The one being parsed.
};

}  // namespace sinew::script
