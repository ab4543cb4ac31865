// References to existing assets, masks and override controllers.
#include <fmt/core.h>

#include <algorithm>

#include "worker/base/text.hpp"
#include "worker/dsl/calls.hpp"
#include "worker/formats/unity/references.hpp"

namespace sinew::dsl {
namespace {

controller::Mask& mask(const Call& c) { return graph(c).masks[index_of(c[0])]; }

template <typename Find>
Value asset_handle(const Call& c, const std::string& request, Find find) {
  const auto [entry, is_new] = session(c).asset_by_request.try_emplace(request);
  if (is_new) entry->second = append(graph(c).assets, find(origin(c)));
  return handle("Asset", entry->second);
}

Value asset_by_path(const Call& c) {
  const std::string path = to_project_path(c[1]);
  unity::AssetChoice choice;
  if (c.size() == 3) choice = c[2].is(Type::string) ? unity::AssetChoice(to_text(c[2])) : c[2].integer();
  const std::string item =
      c.size() == 2 ? "" : (c[2].is(Type::string) ? to_text(c[2]) : std::to_string(c[2].integer()));
  return asset_handle(c, fmt::format("{}//{} {}", path, choice.index(), item), [&](const Location& place) {
    script::Meter::current().spend(10'000);  // Bounds how many files a loop can ask for.
    try {
      return unity::find_asset(session(c).sources, path, choice, place);
    } catch (const InputError& fault) {
      session(c).diagnostics.push_back(fault.diagnostic());
      return controller::Asset();
    }
  });
}

Value asset_by_guid(const Call& c) {
  controller::Asset asset{to_text(c[1]), c[2].integer(), c.size() == 4 ? to_integer(c, c[3]) : 2};
  if (!controller::is_guid(asset.guid))
    throw ScriptError(fmt::format("`{}` is not a GUID", shorten(asset.guid)),
                      "that is 32 hexadecimal digits, as in a .meta file");
  return handle("Asset", link_to(c, asset).index);
}

void add_path(const Call& c, const Value& path, bool is_on) {
  origin(c);
  mask(c).paths.emplace_back(to_object_path(path), is_on);
}

void add_mask_calls(Library& library) {
  library.add("mask", "Aac, string",
              [](const Call& c) { return handle("Mask", append(graph(c).masks, {new_part(c)})); });
  add_setter(library, "body_parts", "Mask, array", [](const Call& c) {
    for (const Value& part : to_list(c[1])) mask(c).parts[to_choice(part, controller::k_body_parts)] = true;
  });
  add_setter(library, "whole_body", "Mask", [](const Call& c) { mask(c).parts.fill(true); });
  add_setter(library, "transform", "Mask, string, bool?", [](const Call& c) { add_path(c, c[1], optional_flag(c)); });
  add_setter(library, "transforms", "Mask, array", [](const Call& c) {
    for (const Value& path : to_list(c[1])) add_path(c, path, true);
  });
  add_setter(library, "all_transforms", "Mask", [](const Call& c) {
    mask(c).paths.clear();
    mask(c).passes_transforms = true;
  });
  add_setter(library, "own_file", "Mask", [](const Call& c) { mask(c).has_own_file = true; });
}

}  // namespace

Link link_to(const Call& call, const controller::Asset& asset) {
  return to_link(asset_handle(call, unity::reference_text(asset), [&](const Location& /*place*/) { return asset; }));
}

void add_asset_calls(Library& library) {
  library.add("asset", "Aac, string, string|i64?", asset_by_path);
  library.add("asset_by_guid", "Aac, string, i64, i64?", asset_by_guid);
  add_mask_calls(library);
  library.add("override_controller", "Aac, string, Asset?", [](const Call& c) {
    return handle("Override", append(graph(c).overrides, {new_part(c), c.size() == 3 ? to_link(c[2]) : Link()}));
  });
  add_setter(library, "replace", "Override, Clip|ModelClip|Asset|(), Clip|ModelClip|Asset|()", [](const Call& c) {
    origin(c);
    graph(c).overrides[index_of(c[0])].clips.emplace_back(to_link(c[1]), to_link(c[2]));
  });
}

}  // namespace sinew::dsl
