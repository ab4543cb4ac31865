#include <fmt/core.h>

#include <algorithm>

#include "worker/base/text.hpp"
#include "worker/script/function_compiler.hpp"

namespace sinew::script {
namespace {

Op instruction_for(Operator op) {
  switch (op) {
    case Operator::add: return Op::add;
    case Operator::subtract: return Op::subtract;
    case Operator::multiply: return Op::multiply;
    case Operator::divide: return Op::divide;
    case Operator::equal: return Op::equal;
    case Operator::less: return Op::less;
    case Operator::greater: return Op::greater;
    default: return Op::binary;
  }
}

bool may_change_first_argument(const Overloads* natives) {
  return natives != nullptr &&
         std::ranges::any_of(*natives, [](const Native& n) { return n.effect == Effect::changes_first_argument; });
}

// Whether a `?.` anywhere in a chain can cut the rest of it short.
bool is_optional_chain(const Node& node) {
  const bool is_link =
      node.kind == NodeKind::index || node.kind == NodeKind::property || node.kind == NodeKind::method_call;
  return is_link && (node.is_optional || is_optional_chain(node.children[0]));
}

}  // namespace

Operand FunctionCompiler::operand(const Node& node, bool later_may_assign) {
  if (node.kind == NodeKind::literal) return constant(node.value);
  if (node.kind == NodeKind::variable && node.qualifier.empty() && !later_may_assign) {
    const Variable* variable = find_variable(node.name);
    if (variable != nullptr && !variable->is_cell) return Operand::variable(variable->index);
  }
  const uint32_t index = allocate();
  compile(node, index);
  return Operand::temporary(index);
}

// `target` is no variable that the expression can name, so it can hold partial results.
void FunctionCompiler::compile_value(const Node& node, uint32_t target) {
  switch (node.kind) {
    case NodeKind::literal: emit(node.position, Op::move, target, constant(node.value)); break;
    case NodeKind::variable: compile_variable(node, target); break;
    case NodeKind::self: emit(node.position, Op::load_self, target); break;
    case NodeKind::closure: compile_closure(node, target); break;
    case NodeKind::negate: emit(node.position, Op::negate, target, operand(node.children[0])); break;
    case NodeKind::logical_not: emit(node.position, Op::logical_not, target, operand(node.children[0])); break;
    case NodeKind::binary: compile_binary(node, target); break;
    case NodeKind::logical_and:
    case NodeKind::logical_or:
    case NodeKind::coalesce: compile_logic(node, target); break;
    case NodeKind::index:
    case NodeKind::property: compile_access(node, target); break;
    case NodeKind::call:
    case NodeKind::method_call: compile_call(node, target); break;
    default: compile_collection(node, target);
  }
}

void FunctionCompiler::compile_variable(const Node& node, uint32_t target) {
  if (!node.qualifier.empty()) {
    const Operand module = constant(Value(node.qualifier));
    emit(node.position, Op::load_qualified, target, module, constant(Value(node.name)));
  } else if (const Variable* variable = find_variable(node.name)) {
    emit(node.position, variable->is_cell ? Op::load_cell : Op::move, target, Operand::variable(variable->index));
  } else if (const auto next = m_module.by_name_and_arity.lower_bound({std::string(node.name), 0});
             next != m_module.by_name_and_arity.end() && next->first.first == node.name) {
    emit(node.position, Op::make_pointer, target, constant(Value(node.name)));
  } else {
    emit_unknown_variable(node);
  }
}

// As in Rhai, this is an error only if it is reached.
void FunctionCompiler::emit_unknown_variable(const Node& node) {
  constexpr size_t k_most_suggestions = 20;  // Each one compares with every variable.
  std::string hint;
  if (++m_unknown_variables <= k_most_suggestions) {
    std::vector<std::string> names;
    for (const Variable& variable : m_variables) names.emplace_back(variable.name);
    hint = std::ranges::count(m_import_names, node.name) > 0
               ? fmt::format("it is a module, so write `{}::NAME`", node.name)
               : did_you_mean(node.name, names);
  }
  if (hint.empty() && !m_syntax.name.empty())
    hint = "a function sees only its parameters, and constants as global::NAME";
  const Operand message = constant(Value(fmt::format("there is no variable `{}`", node.name)));
  emit(node.position, Op::fail, 0, message, constant(Value(hint)));
}

void FunctionCompiler::compile_collection(const Node& node, uint32_t target) {
  const bool is_map = node.kind == NodeKind::map;
  const bool is_array = node.kind == NodeKind::array;
  emit(node.position, is_map ? Op::make_map : (is_array ? Op::make_array : Op::make_text), target);
  for (size_t i = 0; i < node.children.size(); i += is_map ? 2 : 1) {
    const Mark start = mark();
    const Operand first = operand(node.children[i]);
    const Operand second = is_map ? operand(node.children[i + 1]) : Operand();
    emit(node.position, is_map ? Op::insert : (is_array ? Op::append : Op::append_text), target, first, second);
    m_next_register = start.next_register;
  }
}

void FunctionCompiler::compile_closure(const Node& node, uint32_t target) {
  const FunctionSyntax& closure = m_script[node.function];
  emit(node.position, Op::make_closure, target, number(node.function));
  std::vector<Variable> captured;
  for (const std::string_view name : closure.used_names) {
    const Variable* variable = find_variable(name);
    if (variable == nullptr || std::ranges::count(closure.parameters, name) > 0) continue;
    captured.push_back(*variable);
    emit(node.position, Op::capture, target, Operand::variable(variable->index));
  }
  FunctionCompiler(m_script, m_library, m_module, node.function).compile(captured);
}

void FunctionCompiler::compile_binary(const Node& node, uint32_t target) {
  const Operand left = operand(node.children[0], node.children[1].may_assign);
  const Operand right = operand(node.children[1]);
  emit(node.position, instruction_for(node.op.value_or(Operator::add)), target, left, right, node.op);
}

void FunctionCompiler::compile_logic(const Node& node, uint32_t target) {
  if (node.kind == NodeKind::coalesce) {
    compile(node.children[0], target);
    const size_t to_end = emit(node.position, Op::jump_unless_unit, 0, Operand::variable(target));
    compile(node.children[1], target);
    return land(to_end);
  }
  // As a value, and unlike in a test, the operands may be the host's.
  const bool is_or = node.kind == NodeKind::logical_or;
  compile(node.children[0], target);
  const size_t to_end =
      emit(node.children[0].position, Op::jump_if_equal, 0, Operand::variable(target), number(is_or ? 1 : 0));
  emit(node.position, is_or ? Op::either : Op::both, target, Operand::temporary(target), operand(node.children[1]));
  land(to_end);
}

// Variables are gone once the script is compiled, so questions about them are answered here.
bool FunctionCompiler::compile_question(const Node& node, uint32_t target) {
  if (node.children.size() != 1 || (node.name != "is_def_var" && node.name != "is_shared")) return false;
  const Node& subject = node.children[0];
  if (node.name == "is_shared") {
    const Variable* variable = subject.kind == NodeKind::variable ? find_variable(subject.name) : nullptr;
    emit(node.position, Op::move, target, constant(Value(variable != nullptr && variable->is_cell)));
    return true;
  }
  if (!subject.value.is(Type::string) || subject.kind != NodeKind::literal)
    fail(subject.position, "`is_def_var` needs the name as a string literal");
  emit(node.position, Op::move, target, constant(Value(find_variable(subject.value.text()) != nullptr)));
  return true;
}

void FunctionCompiler::compile_access(const Node& node, uint32_t target) {
  const bool is_index = node.kind == NodeKind::index;
  const Operand container = operand(node.children[0], is_index && node.children[1].may_assign);
  std::vector<size_t> to_end;
  if (is_optional_chain(node)) {
    emit(node.position, Op::clear, target, number(1));
    to_end.push_back(emit(node.position, Op::jump_if_unit, 0, container));
  }
  const Operand key = is_index ? operand(node.children[1]) : constant(node.value);
  emit(node.position, is_index ? Op::get_element : Op::get_property, target, container, key);
  land(to_end);
}

void FunctionCompiler::compile_call(const Node& node, uint32_t target) {
  if (compile_question(node, target)) return;
  std::span<const Node> arguments = node.children;
  bool is_method = node.kind == NodeKind::method_call;
  CallSite site{.name = std::string(node.name),
                .module = std::string(node.qualifier),
                .argument_count = static_cast<uint32_t>(arguments.size()),
                .has_typed_methods = is_method && m_module.typed_method_names.contains(node.name),
                .natives = m_library.find(node.name)};
  if (site.module.empty()) site.function = m_module.find(node.name, arguments.size() - (is_method ? 1 : 0));
  // `push(list, x)` changes `list`, as `list.push(x)` does.
  is_method |= site.function == nullptr && site.module.empty() && may_change_first_argument(site.natives) &&
               !arguments.empty() && arguments[0].kind == NodeKind::variable;

  const uint32_t base = allocate(site.argument_count);
  std::vector<size_t> to_end;
  if (is_method) {
    site.receiver = compile_place(arguments[0]);
    if (is_optional_chain(node)) {
      const bool is_evaluated = site.receiver.root == Place::Root::temporary && site.receiver.steps.empty();
      const Operand receiver = is_evaluated ? Operand::variable(site.receiver.index) : operand(arguments[0]);
      emit(node.position, Op::clear, target, number(1));
      to_end.push_back(emit(node.position, Op::jump_if_unit, 0, receiver));
      if (receiver.is_temporary()) emit(node.position, Op::clear, receiver.index(), number(1));
    }
  }
  for (uint32_t i = is_method ? 1 : 0; i < arguments.size(); ++i) compile(arguments[i], base + i);

  if (!is_method && site.function != nullptr) {
    emit(node.position, Op::call_function, target, number(base), number(site.function - m_module.functions.data()));
    return;
  }
  m_function.sites.push_back(std::move(site));
  emit(node.position, is_method ? Op::call_method : Op::call, target, number(base),
       number(m_function.sites.size() - 1));
  land(to_end);
}

Place FunctionCompiler::compile_place(const Node& node) {
  const bool is_index = node.kind == NodeKind::index;
  if ((is_index || node.kind == NodeKind::property) && !is_optional_chain(node)) {
    Place place = compile_place(node.children[0]);
    place.steps.push_back({is_index ? operand(node.children[1], true) : constant(node.value), !is_index});
    return place;
  }
  if (node.kind == NodeKind::self) return {Place::Root::self};
  const bool is_named = node.kind == NodeKind::variable && node.qualifier.empty();
  if (const Variable* variable = is_named ? find_variable(node.name) : nullptr) {
    return {.root = variable->is_cell ? Place::Root::cell : Place::Root::variable,
            .index = variable->index,
            .constant_name = std::string(variable->is_constant ? variable->name : "")};
  }
  const uint32_t index = allocate();
  compile(node, index);
  return {Place::Root::temporary, index};
}

}  // namespace sinew::script
