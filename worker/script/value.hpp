#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "worker/script/meter.hpp"

namespace sinew::script {

enum class Type : uint8_t {
  unit,
  boolean,
  integer,
  floating,
  character,
  // The rest point to an Object.
  string,
  array,
  map,
  range,
  function,
  host,
  cell,
};

class Object {
 public:
  Object() = default;
  Object(const Object& /*other*/) {}
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  static void* operator new(size_t size);
  static void operator delete(void* memory, size_t size);

 private:
  friend class Value;
  uint32_t m_references = 1;
};

// Rhai's values are copied on assignment. Here they share an object until one of them is changed, which makes a copy
// cheap and leaves cells as the only way to a cycle.
class Value {
 public:
  Value() = default;
  explicit Value(bool value) : m_type(Type::boolean), m_data{.integer = value ? 1 : 0} {}
  explicit Value(int64_t value) : m_type(Type::integer), m_data{.integer = value} {}
  explicit Value(size_t count) : Value(static_cast<int64_t>(count)) {}
  explicit Value(double value) : m_type(Type::floating), m_data{.floating = value} {}
  explicit Value(char32_t value) : m_type(Type::character), m_data{.integer = value} {}
  explicit Value(std::string_view text);
  explicit Value(const char* text) : Value(std::string_view(text)) {}

  template <typename T, typename... Arguments>
  static Value make(Arguments&&... arguments) {
    Value value;
    value.m_data.object = new T(std::forward<Arguments>(arguments)...);
    value.m_type = T::k_type;
    return value;
  }

  Value(const Value& other) : m_type(other.m_type), m_data(other.m_data) {
    if (has_object()) ++m_data.object->m_references;
  }
  Value(Value&& other) noexcept : m_type(std::exchange(other.m_type, Type::unit)), m_data(other.m_data) {}
  Value& operator=(Value other) noexcept {
    std::swap(m_type, other.m_type);
    std::swap(m_data, other.m_data);
    return *this;
  }
  ~Value() {
    if (has_object() && --m_data.object->m_references == 0) destroy(m_data.object);
  }

  Type type() const { return m_type; }
  bool is(Type type) const { return m_type == type; }
  bool is_number() const { return is(Type::integer) || is(Type::floating); }

  // The caller has checked the type.
  bool boolean() const { return m_data.integer != 0; }
  int64_t integer() const { return m_data.integer; }
  double number() const { return is(Type::integer) ? static_cast<double>(m_data.integer) : m_data.floating; }
  char32_t character() const { return static_cast<char32_t>(m_data.integer); }
  std::string_view text() const;

  template <typename T>
  const T& as() const {
    return *static_cast<const T*>(m_data.object);
  }

  bool is_shared() const { return m_data.object->m_references > 1; }

  // Copies the object first if another value shares it.
  template <typename T>
  T& edit() {
    if (is_shared()) *this = make<T>(as<T>());
    return *static_cast<T*>(m_data.object);
  }

 private:
  union Data {
    int64_t integer;
    double floating;
    Object* object;
  };

  bool has_object() const { return m_type >= Type::string; }
  static void destroy(Object* object) noexcept;

  Type m_type = Type::unit;
  Data m_data{.integer = 0};
};

using Text = std::basic_string<char, std::char_traits<char>, MeteredAllocator<char>>;
using Values = std::vector<Value, MeteredAllocator<Value>>;

struct String final : Object {
  static constexpr Type k_type = Type::string;
  explicit String(std::string_view start = {}) : text(start) {}
  Text text;  // Valid UTF-8.
};

struct Array final : Object {
  static constexpr Type k_type = Type::array;
  explicit Array(Values start = {}) : items(std::move(start)) {}
  Values items;
};

struct Map final : Object {
  static constexpr Type k_type = Type::map;

  // Keys are short, and mostly differ in their first byte.
  struct KeyOrder {
    using is_transparent = void;
    static std::string_view view(const Value& key) { return key.text(); }
    static std::string_view view(std::string_view key) { return key; }
    bool operator()(const auto& a, const auto& b) const {
      const std::string_view x = view(a);
      const std::string_view y = view(b);
      if (!x.empty() && !y.empty() && x[0] != y[0]) return static_cast<uint8_t>(x[0]) < static_cast<uint8_t>(y[0]);
      return x.data() == y.data() ? x.size() < y.size() : x < y;
    }
  };

  // The keys are strings, which maps from one literal share.
  std::map<Value, Value, KeyOrder, MeteredAllocator<std::pair<const Value, Value>>> entries;

  const Value* find(std::string_view key) const;
  Value& operator[](const Value& key);
  Value& operator[](std::string_view key) { return (*this)[Value(key)]; }
};

struct Range final : Object {
  static constexpr Type k_type = Type::range;
  Range(int64_t from, int64_t to, bool inclusive, int64_t by = 1)
      : start(from), end(to), step(by), includes_end(inclusive) {}

  bool contains(int64_t value) const {
    if (value == end) return includes_end && start <= end;
    return step > 0 ? start <= value && value < end : start >= value && value > end;
  }

  int64_t start;
  int64_t end;
  int64_t step;
  bool includes_end;
};

struct Function;
struct Module;

struct FunctionPointer final : Object {
  static constexpr Type k_type = Type::function;
  FunctionPointer(std::string_view function_name, Module& home, const Function* body = nullptr)
      : name(function_name), module(&home), closure(body) {}

  Text name;
  Module* module;           // Where the name is looked up.
  const Function* closure;  // Set for a closure, which has no name to look up.
  Values curried;           // A closure's cells come first.
};

// A value of the program that embeds the language. Scripts cannot change one.
struct HostObject : Object {
  static constexpr Type k_type = Type::host;
  virtual std::string_view type_name() const = 0;
  virtual bool equals(const HostObject& other) const = 0;
};

// A variable that a closure may capture. Scripts never see the cell itself.
struct Cell final : Object {
  static constexpr Type k_type = Type::cell;
  explicit Cell(Value start) : value(std::move(start)) {}
  mutable Value value;
  mutable bool is_borrowed = false;  // A method holds a pointer into the value.
};

inline Value::Value(std::string_view text) : Value(make<String>(text)) {}
inline std::string_view Value::text() const { return as<String>().text; }

// As `type_of` gives it.
std::string_view type_name(const Value& value);
std::string_view type_name(Type type);

}  // namespace sinew::script
