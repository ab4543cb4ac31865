#include "worker/script/machine.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/base/text.hpp"
#include "worker/script/format.hpp"
#include "worker/script/indexing.hpp"

namespace sinew::script {
namespace {

constexpr size_t k_cost_of_unwinding = 1000;  // A frame.

bool truth(const Value& value) {
  if (value.is(Type::boolean)) return value.boolean();
  throw ScriptError(fmt::format("expected true or false, found {}", type_name(value)));
}

Value negate(const Value& value) {
  if (value.is(Type::integer)) return apply_to_integers(Operator::subtract, 0, value.integer());
  if (value.is(Type::floating)) return Value(-value.number());
  throw ScriptError(fmt::format("{} cannot be negated", type_name(value)));
}

bool matches(const Value& subject, const Value& pattern) {
  if (pattern.is(Type::range) && subject.is(Type::integer)) return pattern.as<Range>().contains(subject.integer());
  if (pattern.is(Type::range) && subject.is(Type::floating)) {
    const auto& range = pattern.as<Range>();
    const Operator below = range.includes_end ? Operator::less_or_equal : Operator::less;
    return subject.number() >= static_cast<double>(range.start) &&
           compare(below, subject.number(), static_cast<double>(range.end));
  }
  if (subject.type() != pattern.type()) return false;
  return subject.is(Type::floating) ? subject.number() == pattern.number() : equal(subject, pattern);
}

// `state` is a loop's sequence, cursor, count and item.
bool advance(std::span<Value, 4> state) {
  const Value& sequence = state[0];
  const bool is_first = state[1].is(Type::unit);
  const int64_t count = state[2].integer() + 1;
  if (sequence.is(Type::range)) {
    const auto& range = sequence.as<Range>();
    int64_t next = range.start;
    if (!is_first && __builtin_add_overflow(state[1].integer(), range.step, &next)) return false;
    if (!range.contains(next)) return false;
    state[3] = state[1] = Value(next);
  } else if (sequence.is(Type::array)) {
    if (count >= std::ssize(sequence.as<Array>().items)) return false;
    state[3] = sequence.as<Array>().items[count];
  } else if (sequence.is(Type::string)) {
    size_t position = is_first ? 0 : state[1].integer();
    if (position == sequence.text().size()) return false;
    state[3] = Value(next_character(sequence.text(), position));
    state[1] = Value(position);
  } else {
    throw ScriptError(fmt::format("`for` cannot go through {}", type_name(sequence)),
                      sequence.is(Type::map) ? "use its keys() or values()" : "");
  }
  state[2] = Value(count);
  return true;
}

}  // namespace

Machine::Machine(const Library& library, Sources& sources, Host& host, const Limits& limits, std::stop_token stop)
    : m_meter(limits, std::move(stop)),
      m_library(library),
      m_sources(sources),
      m_host(host),
      m_frames(limits.call_depth + 1) {}

Machine::~Machine() {
  for (const Value& cell : m_cells) cell.as<Cell>().value = Value();
}

Location Machine::location() const {
  const Frame& frame = m_frames[m_depth - 1];
  return locate(frame.function->module->path, frame.function->positions[frame.at - frame.function->code.data()]);
}

Value Machine::invoke(const Function& function, std::span<Value> arguments, Value* self) {
  if (m_depth == m_frames.size()) {
    throw ScriptError::limit(fmt::format("calls are nested deeper than the limit of {}", m_frames.size() - 1),
                             "look for a function that calls itself without end");
  }
  m_meter.spend(std::min<size_t>(function.code.size(), 64) + function.register_count);
  Frame& frame = m_frames[m_depth];
  if (frame.registers.size() < function.register_count) frame.registers.resize(function.register_count);
  std::ranges::move(arguments, frame.registers.begin());
  frame.function = &function;
  frame.self = self;

  struct Scope {
    size_t& depth;
    std::span<Value> registers;
    ~Scope() {
      --depth;
      for (Value& value : registers) value = Value();
    }
  };
  const Scope scope{++m_depth, {frame.registers.data(), function.register_count}};

  for (uint32_t start = 0;;) {
    try {
      return execute(frame, start);
    } catch (ScriptError& fault) {
      place_error(fault);
      m_meter.owe(k_cost_of_unwinding);
      const auto at = static_cast<uint32_t>(frame.at - function.code.data());
      const auto handler =
          std::ranges::find_if(function.handlers, [&](auto& h) { return h.begin <= at && at < h.end; });
      if (!fault.is_catchable() || handler == function.handlers.end()) throw;
      Value& caught = frame.registers[handler->error_register];
      caught = fault.is_thrown_value ? std::move(m_thrown) : Value::make<Map>();
      if (!fault.is_thrown_value) {
        caught.edit<Map>()["error"] = Value(fault_name(fault.kind));
        caught.edit<Map>()["message"] = Value(fault.diagnostic.message);
        caught.edit<Map>()["line"] = Value(int64_t{fault.diagnostic.location.line});
        caught.edit<Map>()["position"] = Value(int64_t{fault.diagnostic.location.column});
      }
      start = handler->target;
    }
  }
}

// Gives a new error the place of the running instruction, and the calls that led there.
void Machine::place_error(ScriptError& fault) const {
  constexpr size_t k_most_callers = 8;
  Diagnostic& diagnostic = fault.diagnostic;
  if (!diagnostic.location.file.empty()) return;
  diagnostic.location = location();
  for (size_t depth = m_depth - 1; depth > 0 && m_depth - depth <= k_most_callers; --depth) {
    const Frame& caller = m_frames[depth - 1];
    const std::string& callee = m_frames[depth].function->name;
    const Position position = caller.function->positions[caller.at - caller.function->code.data()];
    diagnostic.hint += fmt::format("{}{} from {}:{}", diagnostic.hint.empty() ? "" : "; ",
                                   callee.empty() ? "reached" : fmt::format("in `{}`, called", callee),
                                   caller.function->module->path, position.line);
  }
  if (m_depth > k_most_callers + 1) diagnostic.hint += fmt::format("; and {} more calls", m_depth - k_most_callers - 1);
}

template <Operator op>
[[gnu::always_inline]] inline void Machine::arithmetic(Frame& frame, const Instruction& instruction) {
  const Value& left = frame.read(instruction.b);
  const Value& right = frame.read(instruction.c);
  if (left.is(Type::integer) && right.is(Type::integer)) {
    frame.registers[instruction.a] = apply_to_integers(op, left.integer(), right.integer());
  } else if (left.is_number() && right.is_number()) {
    frame.registers[instruction.a] = apply_to_floats(op, left.number(), right.number());
  } else {
    execute_rare(frame, instruction);
  }
}

std::optional<Value> Machine::operate_on_host(std::string_view name, std::span<Value> operands) {
  const bool has_host = std::ranges::any_of(operands, [](const Value& value) { return value.is(Type::host); });
  const Overloads* overloads = has_host ? m_library.find(name) : nullptr;
  if (overloads == nullptr) return std::nullopt;
  const auto native = std::ranges::find_if(*overloads, [&](const Native& n) { return n.accepts(operands); });
  return native == overloads->end() ? std::nullopt : std::optional(call_native(*native, operands));
}

// `!` has one operand. The first of two has not settled the result.
Value Machine::apply_logic(std::string_view name, std::span<Value> operands) {
  if (std::optional<Value> result = operate_on_host(name, operands)) return std::move(*result);
  const bool first = truth(operands.front());
  return Value(operands.size() == 1 ? !first : truth(operands.back()));
}

void Machine::operate(Operator op, Value& left, const Value& right) {
  if (left.is(Type::host) || right.is(Type::host)) {
    std::array operands = {left, right};
    if (std::optional<Value> result = operate_on_host(spelling(op), operands)) {
      left = std::move(*result);
      return;
    }
  }
  if (apply_operator(op, left, right)) return;
  throw ScriptError(Fault::function_not_found,
                    fmt::format("`{}` does not work on {} and {}", spelling(op), type_name(left), type_name(right)));
}

// One flat switch, with the frequent instructions in line.
Value Machine::execute(Frame& frame, uint32_t start) {  // NOLINT(readability-function-cognitive-complexity)
  const Function& function = *frame.function;
  const Instruction* const code = function.code.data();
  Value* const registers = frame.registers.data();
  for (const Instruction* next = code + start;;) {
    const Instruction& in = *next++;
    frame.at = &in;
    switch (in.code) {
      case Op::move: registers[in.a] = frame.take(in.b); break;
      case Op::clear: std::fill_n(registers + in.a, in.b.index(), Value()); break;
      case Op::add: arithmetic<Operator::add>(frame, in); break;
      case Op::subtract: arithmetic<Operator::subtract>(frame, in); break;
      case Op::multiply: arithmetic<Operator::multiply>(frame, in); break;
      case Op::divide: arithmetic<Operator::divide>(frame, in); break;
      case Op::equal: arithmetic<Operator::equal>(frame, in); break;
      case Op::less: arithmetic<Operator::less>(frame, in); break;
      case Op::greater: arithmetic<Operator::greater>(frame, in); break;
      case Op::jump:
        // Every repeat goes through a jump backwards or a call, so only those are metered.
        if (code + in.a < next) m_meter.spend(static_cast<size_t>(next - code) - in.a);
        next = code + in.a;
        break;
      case Op::jump_if_false:
      case Op::jump_if_true:
        if (truth(frame.read(in.b)) == (in.code == Op::jump_if_true)) next = code + in.a;
        break;
      case Op::jump_if_equal:
        if (!frame.read(in.b).is(Type::host) && truth(frame.read(in.b)) == (in.c.index() != 0)) next = code + in.a;
        break;
      case Op::jump_if_unit:
      case Op::jump_unless_unit:
        if (frame.read(in.b).is(Type::unit) == (in.code == Op::jump_if_unit)) next = code + in.a;
        break;
      case Op::iterate:
        if (!advance(std::span<Value, 4>(registers + in.b.index(), 4))) next = code + in.a;
        break;
      case Op::call_function: {
        const Function& callee = function.module->functions[in.c.index()];
        registers[in.a] = invoke(callee, {registers + in.b.index(), callee.parameter_count}, nullptr);
        break;
      }
      case Op::call: registers[in.a] = call_site(frame, function.sites[in.c.index()], in.b.index()); break;
      case Op::call_method: registers[in.a] = call_method(frame, function.sites[in.c.index()], in.b.index()); break;
      case Op::return_value: return frame.take(in.b);
      default: execute_rare(frame, in);
    }
  }
}

// Apart from `execute`, so that its locals do not weigh on every call's stack frame.
void Machine::execute_rare(Frame& frame, const Instruction& instruction) {
  const auto& [code, op, a, b, c] = instruction;
  Module& module = *frame.function->module;
  const auto target = [&]() -> Value& { return frame.registers[a]; };
  switch (code) {
    case Op::update:
    case Op::assign: assign(frame, instruction); break;
    case Op::negate: target() = negate(frame.read(b)); break;
    case Op::logical_not:
    case Op::both:
    case Op::either: {
      std::array operands = {frame.take(b), code == Op::logical_not ? Value() : frame.take(c)};
      target() = code == Op::logical_not ? apply_logic("!", std::span(operands).first(1))
                                         : apply_logic(code == Op::both ? "&&" : "||", operands);
      break;
    }
    case Op::matches: target() = Value(matches(frame.read(b), frame.take(c))); break;
    case Op::make_array: target() = Value::make<Array>(); break;
    case Op::append: target().edit<Array>().items.push_back(frame.take(b)); break;
    case Op::make_map: target() = Value::make<Map>(); break;
    case Op::insert: target().edit<Map>()[frame.read(b)] = frame.take(c); break;
    case Op::make_text: target() = Value::make<String>(); break;
    case Op::append_text: append_value(target().edit<String>().text, frame.take(b)); break;
    case Op::make_pointer: target() = make_pointer(frame.read(b).text()); break;
    case Op::make_closure:
      target() = Value::make<FunctionPointer>("closure", module, &module.functions[b.index()]);
      break;
    case Op::capture: target().edit<FunctionPointer>().curried.push_back(frame.read(b)); break;
    case Op::make_cell: target() = make_cell(frame.take(b)); break;
    case Op::store_cell: open_cell(target()).value = frame.take(b); break;
    case Op::load_cell: target() = open_cell(frame.read(b)).value; break;
    case Op::load_self: target() = root_of(frame, {Place::Root::self}); break;
    case Op::get_element: target() = get_element(frame.take(b), frame.take(c)); break;
    case Op::get_property: target() = get_property(frame.take(b), frame.read(c)); break;
    case Op::fail:
      throw ScriptError(Fault::variable_not_found, std::string(frame.read(b).text()),
                        std::string(frame.read(c).text()));
    case Op::import_module: import_module(module, frame.take(b), frame.read(c).text()); break;
    case Op::load_qualified: target() = load_qualified(module, frame.read(b).text(), frame.read(c).text()); break;
    case Op::set_global: module.globals[frame.read(b)] = frame.take(c); break;
    case Op::set_export: module.exports[frame.read(b)] = frame.take(c); break;
    case Op::throw_value: {
      m_thrown = frame.take(b);
      ScriptError fault(fmt::format("the script threw: {}", shorten(to_text(m_thrown).text(), 500)));
      fault.is_thrown_value = true;
      throw fault;  // NOLINT(misc-throw-by-value-catch-by-reference)
    }
    default: {
      Value left = frame.take(b);
      operate(op, left, frame.take(c));
      target() = std::move(left);
    }
  }
}

Value Machine::make_cell(Value value) {
  if (m_cells.size() >= m_cells_before_sweep) {
    std::erase_if(m_cells, [](const Value& cell) { return !cell.is_shared(); });
    m_cells_before_sweep = 2 * m_cells.size() + 16;
  }
  return m_cells.emplace_back(Value::make<Cell>(std::move(value)));
}

}  // namespace sinew::script
