#include <fmt/core.h>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/script/compiler.hpp"
#include "worker/script/machine.hpp"
#include "worker/script/parser.hpp"

namespace sinew::script {

void Machine::run(const std::string& path) {
  try {
    load(path, m_sources.read_required(path, k_largest_script));
  } catch (const Exit&) {
    return;
  } catch (ScriptError& fault) {
    if (fault.diagnostic.location.file.empty()) fault.diagnostic.location.file = path;
    throw InputError(std::move(fault.diagnostic));
  }
}

Module& Machine::load(const std::string& path, std::string_view source) {
  Module& module = *(m_modules[path] = std::make_unique<Module>());
  module.path = path;
  compile(parse(source, path), m_library, module);
  invoke(module.functions.front(), {}, nullptr);
  module.is_loaded = true;
  return module;
}

// A module runs once, however often it is imported.
void Machine::import_module(Module& importer, const Value& written, std::string_view alias) {
  if (!written.is(Type::string)) throw ScriptError(fmt::format("`import` needs a string, not {}", type_name(written)));
  std::optional<std::string> path = resolve_path(folder_of(importer.path), written.text());
  if (!path) throw ScriptError(fmt::format("`{}` is outside the project", shorten(written.text())));
  if (extension_of(*path) != ".rhai") *path += ".rhai";

  const auto known = m_modules.find(*path);
  if (known != m_modules.end() && !known->second->is_loaded) {
    throw ScriptError(fmt::format("`{}` is imported while it is still loading", *path), "imports cannot form a cycle");
  }
  Module* module = known != m_modules.end() ? known->second.get() : nullptr;
  if (module == nullptr) {
    m_meter.spend(100'000);  // Bounds how many files a loop can ask for.
    const std::optional<std::string> source = m_sources.read(*path, k_largest_script);
    if (!source) {
      throw ScriptError(Fault::module_not_found, fmt::format("there is no script `{}` to import", shorten(*path, 200)),
                        "the path is relative to the script that imports it");
    }
    module = &load(*path, *source);
  }
  importer.imports[std::string(alias)] = module;
}

const Module& Machine::find_module(const Module& importer, std::string_view alias) {
  std::string_view inner = alias;
  alias = trim(take_until(inner, "::"));
  if (const auto entry = importer.imports.find(alias); entry != importer.imports.end()) {
    return inner.empty() ? *entry->second : find_module(*entry->second, inner);
  }
  std::vector<std::string> aliases;
  for (const auto& [name, module] : importer.imports) aliases.push_back(name);
  throw ScriptError(Fault::module_not_found, fmt::format("no module was imported as `{}`", alias),
                    did_you_mean(alias, aliases));
}

Value Machine::load_qualified(const Module& importer, std::string_view alias, std::string_view name) {
  const Map& values = alias == "global" ? importer.globals : find_module(importer, alias).exports;
  if (const Value* value = values.find(name)) return *value;
  std::vector<std::string> names;
  for (const auto& [key, value] : values.entries) names.emplace_back(key.text());
  std::string hint = did_you_mean(name, names);
  if (hint.empty() && alias != "global") hint = "a module shares only the variables that it marks with `export`";
  throw ScriptError(Fault::variable_not_found, fmt::format("there is no `{}::{}`", alias, name), hint);
}

}  // namespace sinew::script
