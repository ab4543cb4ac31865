#include "worker/script/value.hpp"

#include <array>

namespace sinew::script {

void* Object::operator new(size_t size) { return MeteredAllocator<std::byte>().allocate(size); }

void Object::operator delete(void* memory, size_t size) {
  MeteredAllocator<std::byte>().deallocate(static_cast<std::byte*>(memory), size);
}

// A loop can nest arrays a million deep, so past some depth objects wait in a list instead of on the stack.
void Value::destroy(Object* object) noexcept {
  constexpr int k_deepest = 64;
  thread_local int depth = 0;
  thread_local std::vector<Object*>* waiting = nullptr;
  if (depth == k_deepest) return waiting->push_back(object);

  ++depth;
  if (depth > 1) {
    delete object;
  } else {
    std::vector<Object*> list;
    waiting = &list;
    delete object;
    while (!list.empty()) {
      const Object* next = list.back();
      list.pop_back();
      delete next;
    }
    waiting = nullptr;
  }
  --depth;
}

const Value* Map::find(std::string_view key) const {
  Meter::current().owe(key.size() / 16);
  const auto entry = entries.find(key);
  return entry == entries.end() ? nullptr : &entry->second;
}

Value& Map::operator[](const Value& key) {
  Meter::current().owe(key.text().size() / 16);
  return entries[key];
}

std::string_view type_name(Type type) {
  static constexpr std::array<std::string_view, 12> k_names = {"()",    "bool", "i64",   "f64", "char", "string",
                                                               "array", "map",  "range", "Fn",  "host", "cell"};
  return k_names[static_cast<size_t>(type)];
}

std::string_view type_name(const Value& value) {
  if (value.is(Type::host)) return value.as<HostObject>().type_name();
  if (value.is(Type::range) && value.as<Range>().includes_end) return "range=";
  return type_name(value.type());
}

}  // namespace sinew::script
