#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "worker/script/error.hpp"
#include "worker/script/library.hpp"
#include "worker/script/operators.hpp"

// Code for a register machine. Variables are resolved to registers and script functions to pointers when compiling,
// so nothing on a hot path is looked up by name.
namespace sinew::script {

// Reading a temporary empties it. A stale reference left there would make the next change to a shared array copy it.
class Operand {
 public:
  Operand() = default;
  static Operand variable(uint32_t index) { return Operand(index << 2); }
  static Operand temporary(uint32_t index) { return Operand(index << 2 | 1); }
  static Operand constant(uint32_t index) { return Operand(index << 2 | 2); }

  uint32_t index() const { return m_bits >> 2; }
  bool is_temporary() const { return (m_bits & 1) != 0; }
  bool is_constant() const { return (m_bits & 2) != 0; }

 private:
  explicit Operand(uint32_t bits) : m_bits(bits) {}
  uint32_t m_bits = 0;
};

// `a` is a register unless stated. `b` and `c` are operands; where they are plain numbers, their index holds the
// number.
enum class Op : uint8_t {
  move,   // a = b
  clear,  // Empties b registers from a.

  // a = b op c. These have instructions of their own for speed, and `binary` serves every operator.
  add,
  subtract,
  multiply,
  divide,
  equal,
  less,
  greater,
  binary,
  update,  // a op= b

  negate,       // a = -b
  logical_not,  // a = !b
  both,         // a = b && c, once b has not settled it
  either,       // a = b || c, likewise
  matches,      // a = whether register b fits the switch pattern c

  // `a` is the instruction to go to.
  jump,
  jump_if_false,  // Tests b, which must be a boolean.
  jump_if_true,
  jump_if_equal,  // Tests whether b is the boolean c, without emptying it. Any other type but a host's is an error.
  jump_if_unit,   // Tests b without emptying it.
  jump_unless_unit,
  iterate,  // Registers from b hold a sequence, a cursor, a count and an item. Sets the last two, or jumps at the end.

  make_array,    // a = []
  append,        // Adds b to the array in a.
  make_map,      // a = #{}
  insert,        // Adds c under the key b to the map in a.
  make_text,     // a = ""
  append_text,   // Adds b, as text, to the string in a.
  make_pointer,  // a = Fn(b)
  make_closure,  // a = the module's function b
  capture,       // Adds the cell b to the closure in a.

  make_cell,     // a = a cell that holds b
  store_cell,    // What the cell in a holds = b
  load_cell,     // a = what the cell b holds
  load_self,     // a = this
  get_element,   // a = b[c]
  get_property,  // a = b.c
  assign,        // The place numbered a = b, with `op` if c is 1.

  call_function,  // a = the module's function c, with arguments from register b
  call,           // a = the call site c, with arguments from register b
  call_method,    // As `call`; the receiver comes from the site's place, and register b is kept free for it.
  return_value,   // b
  throw_value,    // b
  fail,           // For an unknown variable, with the message b and the hint c.

  import_module,   // Runs the script b, and calls it c.
  load_qualified,  // a = b::c
  set_global,      // global::b = c
  set_export,      // Exports c as b.
};

struct Instruction {
  Op code;
  Operator op = Operator::add;
  uint32_t a = 0;
  Operand b;
  Operand c;
};

// Something that can be changed: a variable and a path into it.
struct Place {
  enum class Root : uint8_t { variable, temporary, cell, self };
  struct Step {
    Operand key;
    bool is_property;
  };

  Root root = Root::variable;
  uint32_t index = 0;  // The root's register.
  std::vector<Step> steps;
  std::string constant_name;  // Set if the root is a constant.
};

struct CallSite {
  std::string name;
  std::string module;  // The alias before `::`.
  uint32_t argument_count = 0;
  const Function* function = nullptr;  // A script function of this name and arity, which wins over natives.
  bool has_typed_methods = false;      // The receiver's type may select another, which wins over that.
  const Overloads* natives = nullptr;
  Place receiver;
};

struct Handler {
  uint32_t begin, end;  // The instructions of a `try` block.
  uint32_t target;
  uint32_t error_register;
};

struct Function {
  std::string name;
  Module* module = nullptr;
  bool is_private = false;
  uint32_t parameter_count = 0;  // With a closure's cells.
  uint32_t register_count = 0;
  std::vector<Instruction> code;
  std::vector<Position> positions;  // One an instruction.
  std::vector<Value> constants;
  std::vector<Place> places;
  std::vector<CallSite> sites;
  std::vector<Handler> handlers;  // Inner ones first.
};

// One script file.
struct Module {
  std::string path;
  std::vector<Function> functions;  // The first is the top level.
  std::map<std::pair<std::string, size_t>, const Function*> by_name_and_arity;
  std::set<std::string, std::less<>> typed_method_names;  // Above, each is called `type.name`.
  std::map<std::string, Module*, std::less<>> imports;
  Map globals;
  Map exports;
  bool is_loaded = false;

  const Function* find(std::string_view name, size_t arity) const {
    const auto entry = by_name_and_arity.find({std::string(name), arity});
    return entry == by_name_and_arity.end() ? nullptr : entry->second;
  }
};

}  // namespace sinew::script
