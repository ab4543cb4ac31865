#pragma once

#include <map>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "worker/base/sources.hpp"
#include "worker/script/bytecode.hpp"
#include "worker/script/meter.hpp"

namespace sinew::script {

inline constexpr size_t k_largest_script = size_t{8} << 20;

// The program that embeds the language. Its natives reach their own state through Machine::host.
class Host {
 public:
  virtual ~Host() = default;
  virtual void print(std::string_view line, const Location& location) = 0;
};

// One run of one script, on one thread. Running is in machine.cpp, calls in machine_calls.cpp, changes to variables in
// machine_places.cpp and imports in machine_modules.cpp.
class Machine {
 public:
  Machine(const Library& library, Sources& sources, Host& host, const Limits& limits = {}, std::stop_token stop = {});
  ~Machine();
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  // Throws InputError for any fault in the script, and Cancelled.
  void run(const std::string& path);

  // The rest is for natives.

  Host& host() const { return m_host; }

  // Of the call being made.
  Location location() const;

  // `self` is what the function sees as `this`, if anything.
  Value call(const Value& pointer, std::span<Value> arguments, Value* self = nullptr);

  // Whether a pointer names a script function that takes this many more arguments.
  static bool takes(const Value& pointer, size_t argument_count);
  Value make_pointer(std::string_view name) const;
  bool has_function(std::string_view name, size_t parameter_count) const;

 private:
  struct Frame {
    const Function* function = nullptr;
    const Instruction* at = nullptr;
    Value* self = nullptr;
    Values registers;

    const Value& read(Operand operand) const {
      return operand.is_constant() ? function->constants[operand.index()] : registers[operand.index()];
    }
    Value take(Operand operand) {
      return operand.is_temporary() ? std::move(registers[operand.index()]) : Value(read(operand));
    }
  };

  enum class Access : uint8_t { read, write };

  // Moves the arguments into a new frame.
  Value invoke(const Function& function, std::span<Value> arguments, Value* self);
  Value execute(Frame& frame, uint32_t start);
  template <Operator op>
  void arithmetic(Frame& frame, const Instruction& instruction);
  std::optional<Value> operate_on_host(std::string_view name, std::span<Value> operands);
  Value apply_logic(std::string_view name, std::span<Value> operands);
  void operate(Operator op, Value& left, const Value& right);
  void execute_rare(Frame& frame, const Instruction& instruction);
  void place_error(ScriptError& fault) const;
  Value make_cell(Value value);

  Value call_site(Frame& frame, const CallSite& site, uint32_t base);
  Value call_method(Frame& frame, const CallSite& site, uint32_t base);
  Value call_native(const Native& native, std::span<Value> arguments);
  const Native& find_native(std::string_view name, const Overloads* overloads, std::span<const Value> arguments) const;
  Value get_property(const Value& container, const Value& name);

  static const Cell& open_cell(const Value& cell);
  static Value& root_of(Frame& frame, const Place& place);
  // Where a step leads to no stored value, the result is put in `scratch`.
  Value& follow(Frame& frame, const Place& place, size_t step_count, Access access, Value& scratch);
  static void release(Frame& frame, const Place& place);
  void assign(Frame& frame, const Instruction& instruction);

  Module& load(const std::string& path, std::string_view source);
  void import_module(Module& importer, const Value& written, std::string_view alias);
  static const Module& find_module(const Module& importer, std::string_view alias);
  static Value load_qualified(const Module& importer, std::string_view alias, std::string_view name);

  Meter m_meter;  // First, so that it outlives every value.
  const Library& m_library;
  Sources& m_sources;
  Host& m_host;
  std::map<std::string, std::unique_ptr<Module>> m_modules;
  // Each depth has its own registers, so a deeper call never moves a value that `this` points to.
  std::vector<Frame> m_frames;
  size_t m_depth = 0;
  Value m_thrown;
  // Every cell, to be emptied at the end: a closure that is kept in a variable it captures would otherwise leak.
  Values m_cells;
  size_t m_cells_before_sweep = 0;
};

}  // namespace sinew::script
