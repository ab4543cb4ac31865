#pragma once

#include <map>
#include <string>
#include <vector>

#include "worker/formats/gltf/document.hpp"
#include "worker/rig/limits.hpp"

namespace sinew::gltf {

// Decodes accessors, checking every offset against the bytes that are there.
class Accessors {
 public:
  Accessors(const Document& document, Sources& sources);

  // The accessor that `reference` is the index of, as finite floats, element after element. `type` is glTF's name for
  // an element of `width` numbers.
  std::vector<float> read(const Json& reference, std::string_view type, size_t width);

  std::string_view type_of(const Json& reference) const { return reference.pick(m_accessors).text_or("type", ""); }
  std::string_view view_bytes(const Json& reference);

  // Accessors can overlap, so what is read is counted.
  rig::ValueBudget& budget() { return m_budget; }

 private:
  struct Layout;

  // Decodes from the buffer view that `owner` names.
  template <typename Number>
  void decode(const Json& owner, const Layout& layout, std::span<Number> out);
  void apply_sparse(const Json& sparse, const Layout& layout, std::span<float> values);
  std::string_view buffer(size_t index);
  std::string fetch(const Json& uri);

  const Document& m_document;
  Sources& m_sources;
  std::vector<Json> m_accessors;
  std::vector<Json> m_views;
  std::vector<Json> m_buffers;
  std::map<size_t, std::string> m_fetched;
  rig::ValueBudget m_budget;
  size_t m_bytes_fetched = 0;
};

// One for each of the skin's joints.
std::vector<glm::dmat4> read_inverse_binds(const Json& skin, Accessors& accessors);

std::string percent_decode(std::string_view uri);
bool is_data_uri(const Json& uri);
std::string decode_data_uri(const Json& uri);

}  // namespace sinew::gltf
