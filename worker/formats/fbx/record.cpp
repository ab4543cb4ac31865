#include "worker/formats/fbx/record.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>
#include <libdeflate.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <memory>

#include "worker/base/base64.hpp"
#include "worker/base/text.hpp"

namespace sinew::fbx {
namespace {

constexpr double k_largest_time = 9e18;

// A semicolon starts a comment.
bool is_separator(char c) { return static_cast<unsigned char>(c) <= ' ' || c == ',' || c == ';'; }

template <typename Number>
Number load(const char* bytes) {
  Number value{};
  std::memcpy(&value, bytes, sizeof(value));
  return value;
}

// A fraction that is out of an integer's range becomes its nearest end, and NaN becomes the lowest.
template <typename Number, typename Stored>
Number convert(Stored value) {
  if constexpr (std::is_integral_v<Number> && !std::is_integral_v<Stored>) {
    return static_cast<Number>(
        static_cast<int64_t>(std::min(k_largest_time, std::max(-k_largest_time, double{value}))));
  } else {
    return static_cast<Number>(value);
  }
}

void inflate(const Record& record, std::string_view packed, void* out, size_t size) {
  thread_local const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
      libdeflate_alloc_decompressor(), &libdeflate_free_decompressor);
  if (!decompressor) throw std::bad_alloc();
  if (libdeflate_zlib_decompress(decompressor.get(), packed.data(), packed.size(), out, size, nullptr) !=
      LIBDEFLATE_SUCCESS) {
    record.fail("holds a compressed array that is damaged");
  }
}

// After the type: the count, 1 if it is compressed, and the size in the file.
template <typename Number, typename Stored>
std::vector<Number> unpack_array(const Record& record, rig::ValueBudget& budget) {
  constexpr size_t k_header = 13;
  constexpr size_t k_most_inflation = 1032;
  const std::string_view bytes = record.encoded_values();
  if (bytes.size() < k_header) record.fail("ends within its array's header");
  const size_t count = load<uint32_t>(&bytes[1]);
  const bool is_compressed = load<uint32_t>(&bytes[5]) != 0;
  const std::string_view packed = bytes.substr(k_header, load<uint32_t>(&bytes[9]));
  const size_t size = count * sizeof(Stored);
  if (size > packed.size() * (is_compressed ? k_most_inflation : 1)) {
    record.fail(fmt::format("declares {} numbers, which its {} bytes cannot hold", count, packed.size()));
  }
  if (count == 0) return {};
  budget.spend(count);
  std::vector<Stored> stored(count);
  if (is_compressed) {
    inflate(record, packed, stored.data(), size);
  } else {
    packed.copy(reinterpret_cast<char*>(stored.data()), size);
  }
  if constexpr (std::is_same_v<Number, Stored>) {
    return stored;
  } else {
    std::vector<Number> numbers(count);
    std::ranges::transform(stored, numbers.begin(), convert<Number, Stored>);
    return numbers;
  }
}

}  // namespace

Values::Values(const Tree& tree, const TreeNode& node) : m_tree(tree), m_node(node), m_rest(node.values) {
  if (!tree.is_binary) skip_separator();
}

void Values::skip_separator() {
  while (!m_rest.empty() && is_separator(m_rest[0]))
    m_rest.remove_prefix(m_rest[0] == ';' ? std::min(m_rest.find('\n'), m_rest.size()) : 1);
}

std::string_view Values::take(size_t size) {
  if (size > m_rest.size()) fail("another value");
  const std::string_view taken = m_rest.substr(0, size);
  m_rest.remove_prefix(size);
  return taken;
}

void Values::fail(std::string_view wanted) const {
  throw InputError("fbx-invalid", m_tree.locate(m_rest),
                   fmt::format("expected {} in `{}`", wanted, shorten(m_node.name)));
}

bool Values::is_text_next() const { return m_rest.starts_with(m_tree.is_binary ? 'S' : '"'); }

template <typename Number>
Number Values::binary_number() {
  const auto read = [&]<typename Stored>(Stored) {
    return convert<Number>(load<Stored>(take(1 + sizeof(Stored)).data() + 1));
  };
  switch (m_rest.empty() ? '\0' : m_rest[0]) {
    case 'B':
    case 'C': return read(uint8_t{});
    case 'Y': return read(int16_t{});
    case 'I': return read(int32_t{});
    case 'L': return read(int64_t{});
    case 'F': return read(float{});
    case 'D': return read(double{});
    default: fail("a number");
  }
}

template <typename Number>
Number Values::text_number() {
  if (m_rest.starts_with('+')) m_rest.remove_prefix(1);
  Number value{};
  const char* stop = nullptr;
  if constexpr (std::is_integral_v<Number>) {
    const auto parsed = std::from_chars(m_rest.begin(), m_rest.end(), value);
    stop = parsed.ptr;
    if (parsed.ec != std::errc() || (stop != m_rest.end() && (*stop == '.' || *stop == 'e'))) {
      return convert<Number>(text_number<double>());
    }
  } else {
    stop = fast_float::from_chars(m_rest.begin(), m_rest.end(), value).ptr;
  }
  if (stop == m_rest.begin() || (stop != m_rest.end() && !is_separator(*stop))) fail("a number");
  m_rest.remove_prefix(static_cast<size_t>(stop - m_rest.begin()));
  skip_separator();
  return value;
}

double Values::number() {
  const double value = m_tree.is_binary ? binary_number<double>() : text_number<double>();
  if (!(std::abs(value) <= k_largest_time)) fail("a finite number");
  return value;
}

int64_t Values::integer() { return m_tree.is_binary ? binary_number<int64_t>() : text_number<int64_t>(); }

std::string_view Values::text() {
  if (m_tree.is_binary) {
    if (m_rest.starts_with('C')) return take(2).substr(1);
    if (!m_rest.starts_with('S') && !m_rest.starts_with('R')) fail("text");
    return take(load<uint32_t>(take(5).data() + 1));
  }
  if (m_rest.empty()) fail("text");
  const bool is_quoted = is_text_next();
  if (is_quoted) take(1);
  const std::string_view text =
      take(std::min(is_quoted ? m_rest.find('"') : m_rest.find_first_of(", \t\r\n"), m_rest.size()));
  if (is_quoted) take(1);
  skip_separator();
  return text;
}

Record Record::operator[](std::string_view child_name) const {
  Record child = first_child();
  while (child && child.name() != child_name) child = child.next_sibling();
  return child;
}

Record Record::require(std::string_view child_name) const {
  const Record child = (*this)[child_name];
  if (!child) fail(fmt::format("lacks `{}`", child_name));
  return child;
}

void Record::fail(std::string_view problem) const {
  throw InputError("fbx-invalid", location(), fmt::format("`{}` {}", shorten(name()), problem));
}

template <typename Number>
std::vector<Number> Record::unchecked_array(rig::ValueBudget& budget) const {
  if (!*this) return {};
  switch (is_binary() && !encoded_values().empty() ? encoded_values()[0] : '\0') {
    case 'b':
    case 'c': return unpack_array<Number, uint8_t>(*this, budget);
    case 'i': return unpack_array<Number, int32_t>(*this, budget);
    case 'l': return unpack_array<Number, int64_t>(*this, budget);
    case 'f': return unpack_array<Number, float>(*this, budget);
    case 'd': return unpack_array<Number, double>(*this, budget);
    default: break;
  }
  const bool is_wrapped = !is_binary() && trim(encoded_values()).starts_with('*');
  const Record list = is_wrapped ? (*this)["a"] : *this;
  if (!list) return {};
  std::vector<Number> numbers;
  for (Values values = list.values(); !values.empty();) {
    if constexpr (std::is_integral_v<Number>) {
      numbers.push_back(static_cast<Number>(values.integer()));
    } else {
      numbers.push_back(static_cast<Number>(values.number()));
    }
  }
  budget.spend(numbers.size());
  return numbers;
}

template <typename Number>
std::vector<Number> Record::array(rig::ValueBudget& budget) const {
  std::vector<Number> numbers = unchecked_array<Number>(budget);
  if constexpr (!std::is_integral_v<Number>) {
    const auto is_usable = [](Number value) { return std::abs(value) <= static_cast<Number>(k_largest_number); };
    if (!std::ranges::all_of(numbers, is_usable))
      fail(fmt::format("holds a number that is not finite or is beyond {}", k_largest_number));
  }
  return numbers;
}

template std::vector<float> Record::array(rig::ValueBudget&) const;
template std::vector<double> Record::array(rig::ValueBudget&) const;
template std::vector<int32_t> Record::array(rig::ValueBudget&) const;
template std::vector<int64_t> Record::array(rig::ValueBudget&) const;

// Newer text files print each float's bits as an integer. As bits, a small one would be a denormal, which no slope is.
std::vector<uint32_t> Record::float_bits(rig::ValueBudget& budget) const {
  std::vector<uint32_t> bits;
  if (*this && is_binary()) {
    for (const float value : unchecked_array<float>(budget)) bits.push_back(std::bit_cast<uint32_t>(value));
    return bits;
  }
  for (const double value : unchecked_array<double>(budget)) {
    const bool is_bits = value == std::floor(value) && std::abs(value) >= 1 << 20;
    bits.push_back(is_bits ? convert<uint32_t>(value) : std::bit_cast<uint32_t>(static_cast<float>(value)));
  }
  return bits;
}

std::string Record::content() const {
  std::string bytes;
  if (!*this) return bytes;
  for (Values parts = values(); !parts.empty();) {
    const std::string_view part = parts.text();
    bytes += is_binary() ? std::string(part) : from_base64(part).value_or("");
  }
  return bytes;
}

}  // namespace sinew::fbx
