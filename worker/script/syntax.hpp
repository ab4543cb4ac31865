#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "worker/script/error.hpp"
#include "worker/script/operators.hpp"

// The syntax tree. Its names are views of the source text.
namespace sinew::script {

// Statements are expressions too. The comments list each kind's children.
enum class NodeKind : uint8_t {
  literal,
  variable,       // Has a `name`, and may have a `qualifier`.
  self,           // `this`
  array,          // items...
  map,            // key, value, key, value...
  concatenation,  // parts...
  closure,        // None; see `function`.
  negate,         // operand
  logical_not,    // operand
  binary,         // left, right
  logical_and,    // left, right
  logical_or,     // left, right
  coalesce,       // left, right
  index,          // container, key
  property,       // container; the key is in `value`
  call,           // arguments...
  method_call,    // receiver, arguments...
  block,          // statements...
  branch,         // condition, then, else
  choice,         // subject, cases...
  choice_case,    // guard, body, patterns... (none for `_`)
  while_loop,     // condition, body
  do_loop,        // condition, body
  for_loop,       // sequence, body; `name` is the item and `qualifier` the counter
  declare,        // value
  assign,         // target, value; with an `op` if it is compound
  break_loop,     // value
  continue_loop,
  return_value,   // value
  throw_value,    // value
  try_catch,      // body, handler; `name` takes the error
  import_module,  // path; `name` is the alias
  export_name,    // None; `name` is the variable and `qualifier` the name that it goes by
};

// The hidden variable of a `catch` block, which a bare `throw` throws again.
inline constexpr std::string_view k_caught = "(caught)";

struct Node {
  NodeKind kind = NodeKind::literal;
  Position position;
  std::vector<Node> children;
  std::string_view name;
  std::string_view qualifier;
  Value value;
  std::optional<Operator> op;
  uint32_t function = 0;     // Among the script's.
  uint16_t height = 1;       // Bounded, so that walking the tree cannot overflow the stack.
  bool is_optional = false;  // `?.` or `?[`
  bool is_constant = false;  // `const`
  bool may_assign = false;   // Evaluating it could change a variable.
};

struct FunctionSyntax {
  std::string_view name;  // Empty for the top level and closures.
  std::string receiver;   // The type that a method is only for, as in `fn int.double()`.
  Position position;
  std::vector<std::string_view> parameters;
  Node body;
  bool is_private = false;
  std::set<std::string_view> used_names;    // Every variable named in it, closures included.
  std::set<std::string_view> shared_names;  // Those named in its closures.
};

// The first function is the top level.
using ScriptSyntax = std::vector<FunctionSyntax>;

}  // namespace sinew::script
