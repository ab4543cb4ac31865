#pragma once

#include <optional>
#include <span>
#include <unordered_map>

#include "worker/script/bytecode.hpp"
#include "worker/script/syntax.hpp"

namespace sinew::script {

// Compiles one function. Registers are handed out like a stack, to variables and temporaries alike.
// Statements are in compiler.cpp, and expressions in compile_expression.cpp.
class FunctionCompiler {
 public:
  struct Variable {
    std::string_view name;
    uint32_t index = 0;  // Its register.
    bool is_cell = false;
    bool is_constant = false;
  };

  FunctionCompiler(const ScriptSyntax& script, const Library& library, Module& module, uint32_t function);

  // A closure's `captured` variables become its first parameters.
  void compile(std::span<const Variable> captured = {});

 private:
  // Where a value goes; nowhere if it is not wanted.
  using Target = std::optional<uint32_t>;

  struct Loop {
    Target result;
    std::vector<size_t> breaks;
    std::vector<size_t> continues;
  };

  struct Mark {
    uint32_t next_register;
    size_t variable_count;
  };

  [[noreturn]] void fail(Position position, std::string message) const;
  size_t emit(Position position, Op code, uint32_t a = 0, Operand b = {}, Operand c = {},
              std::optional<Operator> op = {});
  uint32_t here() const { return static_cast<uint32_t>(m_function.code.size()); }
  void land(std::span<const size_t> jumps);
  void land(size_t jump) { land({&jump, 1}); }
  Operand constant(Value value);
  static Operand number(size_t value) { return Operand::variable(static_cast<uint32_t>(value)); }
  uint32_t allocate(uint32_t count = 1);
  void declare(std::string_view name, uint32_t index, Position position, bool is_constant = false);
  const Variable* find_variable(std::string_view name) const;
  Mark mark() const { return {m_next_register, m_variables.size()}; }
  void close_scope(const Mark& start, Position position);

  void compile(const Node& node, Target target);
  void compile_block(const Node& node, Target target);
  void compile_branch(const Node& node, Target target);
  void compile_choice(const Node& node, Target target);
  void compile_loop(const Node& node, Target target);
  void compile_for(const Node& node, Target target);
  void finish_loop(Position position, std::span<const size_t> exits);
  void compile_try(const Node& node, Target target);
  void compile_statement(const Node& node);
  void compile_assignment(const Node& node);
  void compile_loop_exit(const Node& node);
  void compile_exports();

  // Adds jumps that are taken if the condition's value is `when`.
  void compile_test(const Node& node, bool when, std::vector<size_t>& jumps);

  // A variable is used where it is, unless something evaluated later, before the use, could change it.
  Operand operand(const Node& node, bool later_may_assign = false);
  void compile_value(const Node& node, uint32_t target);
  void compile_variable(const Node& node, uint32_t target);
  void compile_collection(const Node& node, uint32_t target);
  void compile_closure(const Node& node, uint32_t target);
  void compile_binary(const Node& node, uint32_t target);
  void compile_logic(const Node& node, uint32_t target);
  bool compile_question(const Node& node, uint32_t target);
  void compile_access(const Node& node, uint32_t target);
  void compile_call(const Node& node, uint32_t target);
  Place compile_place(const Node& node);
  void emit_unknown_variable(const Node& node);

  const ScriptSyntax& m_script;
  const FunctionSyntax& m_syntax;
  const Library& m_library;
  Module& m_module;
  Function& m_function;
  uint32_t m_next_register = 0;
  std::vector<Variable> m_variables;
  std::unordered_map<std::string_view, std::vector<size_t>> m_variables_by_name;
  std::vector<Loop> m_loops;
  std::vector<const Node*> m_exports;
  std::vector<std::string_view> m_import_names;
  size_t m_block_depth = 0;
  size_t m_unknown_variables = 0;
};

}  // namespace sinew::script
