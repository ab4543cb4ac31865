#include "worker/script/compiler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/script/function_compiler.hpp"

namespace sinew::script {

FunctionCompiler::FunctionCompiler(const ScriptSyntax& script, const Library& library, Module& module,
                                   uint32_t function)
    : m_script(script),
      m_syntax(script[function]),
      m_library(library),
      m_module(module),
      m_function(module.functions[function]) {}

void FunctionCompiler::compile(std::span<const Variable> captured) {
  m_function.parameter_count = static_cast<uint32_t>(captured.size() + m_syntax.parameters.size());
  uint32_t next = allocate(m_function.parameter_count);
  for (Variable variable : captured) {
    variable.index = next++;
    m_variables_by_name[variable.name].push_back(m_variables.size());
    m_variables.push_back(variable);
  }
  for (const std::string_view name : m_syntax.parameters) declare(name, next++, m_syntax.position);
  emit(m_syntax.position, Op::return_value, 0, operand(m_syntax.body));
}

void FunctionCompiler::fail(Position position, std::string message) const {
  throw InputError("script-syntax", locate(m_module.path, position), std::move(message));
}

size_t FunctionCompiler::emit(Position position, Op code, uint32_t a, Operand b, Operand c,
                              std::optional<Operator> op) {
  m_function.code.push_back({code, op.value_or(Operator::add), a, b, c});
  m_function.positions.push_back(position);
  return m_function.code.size() - 1;
}

void FunctionCompiler::land(std::span<const size_t> jumps) {
  for (const size_t jump : jumps) m_function.code[jump].a = here();
}

Operand FunctionCompiler::constant(Value value) {
  m_function.constants.push_back(std::move(value));
  return Operand::constant(static_cast<uint32_t>(m_function.constants.size() - 1));
}

uint32_t FunctionCompiler::allocate(uint32_t count) {
  m_next_register += count;
  m_function.register_count = std::max(m_function.register_count, m_next_register);
  return m_next_register - count;
}

// The register holds the first value already.
void FunctionCompiler::declare(std::string_view name, uint32_t index, Position position, bool is_constant) {
  const bool is_cell = m_syntax.shared_names.contains(name);
  if (is_cell) emit(position, Op::make_cell, index, Operand::temporary(index));
  m_variables_by_name[name].push_back(m_variables.size());
  m_variables.push_back({name, index, is_cell, is_constant});
}

const FunctionCompiler::Variable* FunctionCompiler::find_variable(std::string_view name) const {
  const auto entry = m_variables_by_name.find(name);
  return entry == m_variables_by_name.end() || entry->second.empty() ? nullptr : &m_variables[entry->second.back()];
}

void FunctionCompiler::close_scope(const Mark& start, Position position) {
  if (m_next_register > start.next_register) {
    emit(position, Op::clear, start.next_register, number(m_next_register - start.next_register));
  }
  for (; m_variables.size() > start.variable_count; m_variables.pop_back()) {
    m_variables_by_name[m_variables.back().name].pop_back();
  }
  m_next_register = start.next_register;
}

void FunctionCompiler::compile(const Node& node, Target target) {
  switch (node.kind) {
    case NodeKind::block: return compile_block(node, target);
    case NodeKind::branch: return compile_branch(node, target);
    case NodeKind::choice: return compile_choice(node, target);
    case NodeKind::while_loop:
    case NodeKind::do_loop: return compile_loop(node, target);
    case NodeKind::for_loop: return compile_for(node, target);
    case NodeKind::try_catch: return compile_try(node, target);
    default: break;
  }
  if (node.kind >= NodeKind::declare) {
    compile_statement(node);
    if (target) emit(node.position, Op::clear, *target, number(1));
  } else if (target || node.kind != NodeKind::literal) {
    const Mark start = mark();
    const uint32_t result = target ? *target : allocate();
    compile_value(node, result);
    m_next_register = start.next_register;
    if (!target) emit(node.position, Op::clear, result, number(1));
  }
}

void FunctionCompiler::compile_block(const Node& node, Target target) {
  const Mark start = mark();
  ++m_block_depth;
  for (const Node& statement : node.children)
    compile(statement, &statement == &node.children.back() ? target : Target());
  if (node.children.empty() && target) emit(node.position, Op::clear, *target, number(1));
  if (--m_block_depth == 0) compile_exports();
  close_scope(start, node.position);
}

void FunctionCompiler::compile_test(const Node& node, bool when, std::vector<size_t>& jumps) {
  if (node.kind == NodeKind::logical_not) return compile_test(node.children[0], !when, jumps);
  if (node.kind == NodeKind::literal && node.value.is(Type::boolean)) {
    if (node.value.boolean() == when) jumps.push_back(emit(node.position, Op::jump));
  } else if (node.kind == NodeKind::logical_and || node.kind == NodeKind::logical_or) {
    const bool deciding = node.kind == NodeKind::logical_or;
    std::vector<size_t> skips;
    compile_test(node.children[0], deciding, deciding == when ? jumps : skips);
    compile_test(node.children[1], when, jumps);
    land(skips);
  } else {
    const Mark start = mark();
    jumps.push_back(emit(node.position, when ? Op::jump_if_true : Op::jump_if_false, 0, operand(node)));
    m_next_register = start.next_register;
  }
}

void FunctionCompiler::compile_branch(const Node& node, Target target) {
  std::vector<size_t> to_else;
  compile_test(node.children[0], false, to_else);
  compile(node.children[1], target);
  if (!target && node.children[2].kind == NodeKind::literal) return land(to_else);
  const size_t to_end = emit(node.position, Op::jump);
  land(to_else);
  compile(node.children[2], target);
  land(to_end);
}

void FunctionCompiler::compile_choice(const Node& node, Target target) {
  const Mark start = mark();
  const uint32_t subject = allocate();
  compile(node.children[0], subject);
  std::vector<size_t> to_end;
  for (const Node& option : std::span(node.children).subspan(1)) {
    std::vector<size_t> to_body;
    std::vector<size_t> to_next;
    for (const Node& pattern : std::span(option.children).subspan(2)) {
      const uint32_t fits = allocate();
      emit(pattern.position, Op::matches, fits, number(subject), operand(pattern));
      to_body.push_back(emit(pattern.position, Op::jump_if_true, 0, Operand::temporary(fits)));
      m_next_register = fits;
    }
    if (!to_body.empty()) to_next.push_back(emit(option.position, Op::jump));
    land(to_body);
    const Mark before_body = mark();
    compile_test(option.children[0], false, to_next);
    compile(option.children[1], target);
    close_scope(before_body, option.position);
    to_end.push_back(emit(option.position, Op::jump));
    land(to_next);
  }
  if (target) emit(node.position, Op::clear, *target, number(1));
  land(to_end);
  close_scope(start, node.position);
}

void FunctionCompiler::compile_loop(const Node& node, Target target) {
  const uint32_t top = here();
  std::vector<size_t> exits;
  if (node.kind == NodeKind::while_loop) compile_test(node.children[0], false, exits);
  m_loops.push_back({target});
  compile(node.children[1], {});
  land(m_loops.back().continues);
  if (node.kind == NodeKind::do_loop) compile_test(node.children[0], false, exits);
  emit(node.position, Op::jump, top);
  finish_loop(node.position, exits);
}

void FunctionCompiler::compile_for(const Node& node, Target target) {
  const Mark start = mark();
  const uint32_t sequence = allocate(4);
  compile(node.children[0], sequence);
  emit(node.position, Op::clear, sequence + 1, number(1));
  emit(node.position, Op::move, sequence + 2, constant(Value(int64_t{-1})));

  // As in Rhai, every pass has the same variables, so closures that capture them all see the last values.
  const bool is_captured = m_syntax.shared_names.contains(node.name);
  const uint32_t item = is_captured ? allocate() : sequence + 3;
  const uint32_t count = allocate();
  declare(node.name, item, node.position);
  if (!node.qualifier.empty()) declare(node.qualifier, count, node.position);

  const size_t top = emit(node.children[0].position, Op::iterate, 0, number(sequence));
  if (is_captured) emit(node.position, Op::store_cell, item, Operand::temporary(sequence + 3));
  if (!node.qualifier.empty()) {
    emit(node.position, m_variables.back().is_cell ? Op::store_cell : Op::move, count, Operand::variable(sequence + 2));
  }
  m_loops.push_back({target});
  compile(node.children[1], {});
  land(m_loops.back().continues);
  emit(node.position, Op::jump, static_cast<uint32_t>(top));
  finish_loop(node.position, {&top, 1});
  close_scope(start, node.position);
}

// A loop that ends without `break` has the unit value.
void FunctionCompiler::finish_loop(Position position, std::span<const size_t> exits) {
  land(exits);
  if (const Target result = m_loops.back().result) emit(position, Op::clear, *result, number(1));
  land(m_loops.back().breaks);
  m_loops.pop_back();
}

void FunctionCompiler::compile_try(const Node& node, Target target) {
  const uint32_t begin = here();
  compile(node.children[0], target);
  const size_t to_end = emit(node.position, Op::jump);
  const Mark start = mark();
  const uint32_t error = allocate();
  m_function.handlers.push_back({begin, here(), here(), error});
  declare(k_caught, error, node.position);
  const uint32_t named = allocate();
  emit(node.position, Op::move, named, Operand::variable(error));
  declare(node.name, named, node.position);
  compile(node.children[1], target);
  close_scope(start, node.position);
  land(to_end);
}

void FunctionCompiler::compile_statement(const Node& node) {
  if (node.kind == NodeKind::declare) {
    const uint32_t index = allocate();
    compile(node.children[0], index);
    if (node.is_constant && m_block_depth == 1 && &m_syntax == m_script.data()) {
      emit(node.position, Op::set_global, 0, constant(Value(node.name)), Operand::variable(index));
    }
    return declare(node.name, index, node.position, node.is_constant);
  }
  const Mark start = mark();
  switch (node.kind) {
    case NodeKind::assign: compile_assignment(node); break;
    case NodeKind::return_value: emit(node.position, Op::return_value, 0, operand(node.children[0])); break;
    case NodeKind::throw_value: emit(node.position, Op::throw_value, 0, operand(node.children[0])); break;
    case NodeKind::export_name: m_exports.push_back(&node); break;
    case NodeKind::import_module: {
      m_import_names.emplace_back(node.name);
      const Operand path = operand(node.children[0]);
      emit(node.children[0].position, Op::import_module, 0, path, constant(Value(node.name)));
      break;
    }
    default: compile_loop_exit(node);
  }
  m_next_register = start.next_register;
}

void FunctionCompiler::compile_assignment(const Node& node) {
  const Operand value = operand(node.children[1], node.children[0].may_assign);
  Place place = compile_place(node.children[0]);
  if (!place.constant_name.empty()) {
    fail(node.position, fmt::format("`{}` is a constant, so it cannot be changed", place.constant_name));
  }
  if (place.root == Place::Root::variable && place.steps.empty()) {
    emit(node.position, node.op ? Op::update : Op::move, place.index, value, {}, node.op);
    return;
  }
  m_function.places.push_back(std::move(place));
  emit(node.position, Op::assign, static_cast<uint32_t>(m_function.places.size() - 1), value, number(node.op ? 1 : 0),
       node.op);
}

void FunctionCompiler::compile_loop_exit(const Node& node) {
  const bool is_break = node.kind == NodeKind::break_loop;
  if (m_loops.empty()) fail(node.position, fmt::format("`{}` is outside any loop", is_break ? "break" : "continue"));
  if (is_break) compile(node.children[0], m_loops.back().result);
  (is_break ? m_loops.back().breaks : m_loops.back().continues).push_back(emit(node.position, Op::jump));
}

// An export has the variable's last value.
void FunctionCompiler::compile_exports() {
  for (const Node* entry : m_exports) {
    const Operand value = operand({.kind = NodeKind::variable, .position = entry->position, .name = entry->name});
    emit(entry->position, Op::set_export, 0, constant(Value(entry->qualifier)), value);
  }
}

void compile(const ScriptSyntax& script, const Library& library, Module& module) {
  module.functions.resize(script.size());
  for (size_t i = 0; i < script.size(); ++i) {
    const FunctionSyntax& syntax = script[i];
    Function& function = module.functions[i];
    function = {.name = std::string(syntax.name), .module = &module, .is_private = syntax.is_private};
    if (!syntax.receiver.empty()) {
      module.typed_method_names.insert(function.name);
      function.name.insert(0, syntax.receiver + ".");
    }
    const size_t arity = syntax.parameters.size();
    if (!syntax.name.empty() && !module.by_name_and_arity.emplace(std::pair(function.name, arity), &function).second) {
      throw InputError("script-syntax", locate(module.path, syntax.position),
                       fmt::format("there is already a function `{}` with {} parameters", syntax.name, arity));
    }
  }
  // Closures are compiled where they are written, once it is known what they capture.
  for (uint32_t i = 0; i < script.size(); ++i) {
    if (i == 0 || !script[i].name.empty()) FunctionCompiler(script, library, module, i).compile();
  }
}

}  // namespace sinew::script
