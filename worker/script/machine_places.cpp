#include <fmt/core.h>

#include "worker/script/indexing.hpp"
#include "worker/script/machine.hpp"

namespace sinew::script {

const Cell& Machine::open_cell(const Value& cell) {
  if (cell.as<Cell>().is_borrowed) {
    throw ScriptError("a closure cannot use this variable while a method is changing it", "use `this` in the closure");
  }
  return cell.as<Cell>();
}

Value& Machine::root_of(Frame& frame, const Place& place) {
  if (place.root == Place::Root::cell) return open_cell(frame.registers[place.index]).value;
  if (place.root != Place::Root::self) return frame.registers[place.index];
  if (frame.self == nullptr) throw ScriptError("there is no `this` here", "call the function as a method: x.name()");
  return *frame.self;
}

Value& Machine::follow(Frame& frame, const Place& place, size_t step_count, Access access, Value& scratch) {
  Value* value = &root_of(frame, place);
  for (const Place::Step& step : std::span(place.steps).first(step_count)) {
    const Value& key = frame.read(step.key);
    const Value* element = step.is_property && !value->is(Type::map) ? nullptr : find_element(*value, key);
    if (element == nullptr) {
      scratch = step.is_property ? get_property(*value, key) : get_element(*value, key);
      value = &scratch;
    } else {
      // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): a caller that asked to read does not write
      value = access == Access::write ? edit_element(*value, key) : const_cast<Value*>(element);
    }
  }
  return *value;
}

void Machine::release(Frame& frame, const Place& place) {
  if (place.root == Place::Root::temporary) frame.registers[place.index] = Value();
}

void Machine::assign(Frame& frame, const Instruction& instruction) {
  Value value = frame.take(instruction.b);
  const auto update = [&](Value& target) {
    // `list += x` adds an element, although `list + x` is an error.
    if (instruction.op == Operator::add && target.is(Type::array) && !value.is(Type::array)) {
      return target.edit<Array>().items.push_back(std::move(value));
    }
    operate(instruction.op, target, value);
  };
  if (instruction.code == Op::update) return update(frame.registers[instruction.a]);

  const Place& place = frame.function->places[instruction.a];
  const bool is_compound = instruction.c.index() == 1;
  if (place.steps.empty()) {
    if (is_compound) return update(root_of(frame, place));
    root_of(frame, place) = std::move(value);
    return;
  }

  Value scratch;
  Value& container = follow(frame, place, place.steps.size() - 1, Access::write, scratch);
  const Value& key = frame.read(place.steps.back().key);
  if (place.steps.back().is_property && !container.is(Type::map)) {
    throw ScriptError(fmt::format("{} has no property `{}` to set", type_name(container), key.text()));
  }
  if (!is_compound) {
    set_element(container, key, std::move(value));
  } else if (Value* element = edit_element(container, key)) {
    update(*element);
  } else {
    Value character = get_element(container, key);
    update(character);
    set_element(container, key, std::move(character));
  }
  release(frame, place);
}

}  // namespace sinew::script
