#include "worker/formats/gltf/accessors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <glm/gtc/type_ptr.hpp>
#include <limits>

#include "worker/base/base64.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::gltf {
namespace {

// Calls `use` with a value of the C++ type that a componentType stands for.
template <typename Use>
void with_component_type(const Json& type, Use use) {
  switch (type.size()) {
    case 5120: return use(int8_t{});
    case 5121: return use(uint8_t{});
    case 5122: return use(int16_t{});
    case 5123: return use(uint16_t{});
    case 5125: return use(uint32_t{});
    case 5126: return use(float{});
    default: type.fail("is not a component type");
  }
}

}  // namespace

std::string percent_decode(std::string_view uri) {
  std::string text;
  for (size_t i = 0; i < uri.size(); ++i) {
    unsigned char byte = 0;
    const bool is_escape = uri[i] == '%' && i + 2 < uri.size() &&
                           std::from_chars(&uri[i + 1], &uri[i + 2] + 1, byte, 16).ptr == &uri[i + 2] + 1;
    text += is_escape ? static_cast<char>(byte) : uri[i];
    if (is_escape) i += 2;
  }
  return text;
}

bool is_data_uri(const Json& uri) { return uri.text().starts_with("data:"); }

std::string decode_data_uri(const Json& uri) {
  std::optional<std::string> bytes = from_base64(uri.text().substr(uri.text().find(',') + 1));
  if (!bytes) uri.fail("is not valid base64");
  return std::move(*bytes);
}

std::vector<glm::dmat4> read_inverse_binds(const Json& skin, Accessors& accessors) {
  std::vector<glm::dmat4> matrices(skin.list("joints").size(), glm::dmat4(1));
  accessors.budget().spend(32 * matrices.size());
  const std::optional<Json> reference = skin.find("inverseBindMatrices");
  if (!reference) return matrices;
  const std::vector<float> numbers = accessors.read(*reference, "MAT4", 16);
  if (numbers.size() < 16 * matrices.size()) reference->fail("has fewer matrices than the skin has joints");
  for (size_t i = 0; i < matrices.size(); ++i) matrices[i] = glm::make_mat4(&numbers[16 * i]);
  return matrices;
}

struct Accessors::Layout {
  Json component_type;
  size_t width;
  bool is_normalised;
};

Accessors::Accessors(const Document& document, Sources& sources)
    : m_document(document),
      m_sources(sources),
      m_accessors(document.root().list("accessors")),
      m_views(document.root().list("bufferViews")),
      m_buffers(document.root().list("buffers")),
      m_budget(document.path()) {}

std::vector<float> Accessors::read(const Json& reference, std::string_view type, size_t width) {
  const Json& accessor = reference.pick(m_accessors);
  if (accessor.text_or("type", "") != type) {
    accessor.fail(fmt::format("must have the type {} for `{}`", type, reference.place()));
  }
  const size_t count = accessor["count"].size() * width;
  m_budget.spend(count);
  const Layout layout{accessor["componentType"], width, accessor.flag("normalized")};
  std::vector<float> values(count);
  if (accessor.find("bufferView")) decode<float>(accessor, layout, values);
  if (const std::optional<Json> sparse = accessor.find("sparse")) apply_sparse(*sparse, layout, values);
  if (!std::ranges::all_of(values, [](float v) { return std::abs(v) <= k_largest_number; })) {
    accessor.fail(fmt::format("holds a number that is not finite or is beyond {}", k_largest_number));
  }
  return values;
}

std::string_view Accessors::view_bytes(const Json& reference) {
  const Json& view = reference.pick(m_views);
  if (const std::optional<Json> extensions = view.find("extensions");
      extensions && (extensions->find("EXT_meshopt_compression") || extensions->find("KHR_meshopt_compression"))) {
    view.fail("is compressed with meshopt, which Sinew does not read", "export the model without compression");
  }
  const std::string_view bytes = buffer(view["buffer"].index(m_buffers.size()));
  const size_t view_start = view.size_or("byteOffset", 0);
  const size_t view_length = view["byteLength"].size();
  if (view_start + view_length > bytes.size()) {
    view.fail(fmt::format("ends at byte {} of a buffer of {} bytes", view_start + view_length, bytes.size()),
              "the buffer's file may be cut off");
  }
  return bytes.substr(view_start, view_length);
}

template <typename Number>
void Accessors::decode(const Json& owner, const Layout& layout, std::span<Number> out) {
  if (out.empty()) return;
  const Json& view = owner["bufferView"].pick(m_views);
  const std::string_view bytes = view_bytes(owner["bufferView"]);
  with_component_type(layout.component_type, [&]<typename Stored>(Stored stored) {
    const size_t element_size = layout.width * sizeof(Stored);
    const size_t stride = std::max(view.size_or("byteStride", 0), element_size);
    const size_t start = owner.size_or("byteOffset", 0);
    const size_t count = out.size() / layout.width;
    if (start + (count - 1) * stride + element_size > bytes.size()) owner.fail("reaches past the end of its view");

    for (size_t i = 0; i < count; ++i) {
      for (size_t c = 0; c < layout.width; ++c) {
        std::memcpy(&stored, bytes.data() + start + i * stride + c * sizeof(Stored), sizeof(Stored));
        const double value = stored;
        const bool is_fraction = std::is_integral_v<Stored> && layout.is_normalised;
        out[i * layout.width + c] =
            static_cast<Number>(is_fraction ? std::max(value / std::numeric_limits<Stored>::max(), -1.0) : value);
      }
    }
  });
}

void Accessors::apply_sparse(const Json& sparse, const Layout& layout, std::span<float> values) {
  const size_t elements = values.size() / layout.width;
  std::vector<double> indices(sparse["count"].index(elements + 1));
  std::vector<float> replacements(indices.size() * layout.width);
  decode<double>(sparse["indices"], {sparse["indices"]["componentType"], 1, false}, indices);
  decode<float>(sparse["values"], layout, replacements);
  for (size_t i = 0; i < indices.size(); ++i) {
    if (!(indices[i] >= 0 && indices[i] < static_cast<double>(elements))) sparse.fail("has an index out of range");
    std::copy_n(&replacements[i * layout.width], layout.width, &values[static_cast<size_t>(indices[i]) * layout.width]);
  }
}

std::string_view Accessors::buffer(size_t index) {
  if (const auto fetched = m_fetched.find(index); fetched != m_fetched.end()) return fetched->second;
  if (const std::optional<Json> uri = m_buffers[index].find("uri")) {
    const std::string& bytes = m_fetched[index] = fetch(*uri);
    m_bytes_fetched += bytes.size();
    if (m_bytes_fetched > rig::k_largest_file) {
      throw InputError("limit", {m_document.path()},
                       fmt::format("the buffers are larger than the limit of {} MiB", rig::k_largest_file >> 20));
    }
    return bytes;
  }
  const std::optional<std::string_view> chunk = m_document.binary_chunk();
  if (index != 0 || !chunk) m_buffers[index].fail("lacks `uri`");
  return *chunk;
}

std::string Accessors::fetch(const Json& uri) {
  const std::string_view text = uri.text();
  if (is_data_uri(uri)) return decode_data_uri(uri);
  const std::optional<std::string> path = resolve_path(folder_of(m_document.path()), percent_decode(text));
  if (!path || text.find("://") != std::string_view::npos) {
    uri.fail(fmt::format("points outside the project: {}", shorten(text)), "put the buffer beside the model");
  }
  std::optional<std::string> bytes = m_sources.read(*path, rig::k_largest_file);
  if (!bytes) uri.fail(fmt::format("names `{}`, which does not exist", *path));
  return std::move(*bytes);
}

}  // namespace sinew::gltf
