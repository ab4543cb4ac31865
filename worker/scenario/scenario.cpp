#include "worker/scenario/scenario.hpp"

#include <fmt/core.h>

#include "worker/base/text.hpp"
#include "worker/scenario/coverage.hpp"
#include "worker/scenario/session.hpp"
#include "worker/script/standard.hpp"

namespace sinew::scenario {
namespace {

constexpr size_t k_most_scenarios = 10'000;
constexpr int64_t k_most_operations = 5'000'000'000;

Value run_scenario(const Call& call) {
  Session& own = session(call);
  Verdict verdict{text(call[0]), call.machine.location()};
  if (own.is_in_scenario) throw ScriptError("one test cannot hold another");
  if (!own.names.insert(verdict.name).second)
    throw ScriptError(fmt::format("there is a test called `{}` already", shorten(verdict.name)));
  if (own.names.size() > k_most_scenarios)
    throw ScriptError::limit(fmt::format("a file may have {} tests", k_most_scenarios));
  script::Meter::current().take_memory(verdict.name.size());
  if (own.settings.only && own.settings.only != verdict.name) return {};

  own.is_in_scenario = true;
  try {
    call.machine.call(call[1], {});
  } catch (const ScriptError& fault) {
    if (fault.diagnostic.code == "limit") throw;
    verdict.failure = fault.diagnostic;
    // That the test's own closure was called says nothing.
    const std::string call_of_test = fmt::format("reached from {}:{}", verdict.origin.file, verdict.origin.line);
    if (std::string& hint = verdict.failure->hint; hint.ends_with(call_of_test)) {
      hint.resize(hint.size() - call_of_test.size());
      if (hint.ends_with("; ")) hint.resize(hint.size() - 2);
    }
  } catch (const InputError& fault) {
    verdict.failure = fault.diagnostic();
  }
  own.is_in_scenario = false;
  if (verdict.failure) {
    // A fault in a controller is that file's, and is reported once however many tests it stops.
    const bool is_own = verdict.failure->code == "expectation" || verdict.failure->location.file == verdict.origin.file;
    if (is_own) verdict.failure->message.insert(0, fmt::format("`{}`: ", shorten(verdict.name, 200)));
    if (is_own || std::ranges::count(own.diagnostics, *verdict.failure) == 0)
      own.diagnostics.push_back(*verdict.failure);
  }
  own.results.verdicts.push_back(std::move(verdict));
  return {};
}

const Library& library() {
  static const Library instance = [] {
    Library built = script::standard_library();
    built.add("test", "string, Fn", run_scenario);
    for (const auto add : {add_casting_calls, add_driving_calls, add_reading_calls, add_expectations}) add(built);
    return built;
  }();
  return instance;
}

}  // namespace

Results run(Sources& sources, const std::string& path, Loader& loader, const RunSettings& settings,
            Diagnostics& diagnostics) {
  Session own(loader, settings, diagnostics);
  try {
    script::Machine(library(), sources, own, {.operations = k_most_operations}, settings.stop).run(path);
    if (own.names.empty())
      diagnostics.push_back(warning("no-tests", {path}, "the file has no tests", "write test(\"name\", || { ... });"));
    if (settings.only && !own.names.contains(*settings.only)) {
      diagnostics.push_back(error("unknown-name", {path}, fmt::format("there is no test `{}`", shorten(*settings.only)),
                                  "there are " + list_some({own.names.begin(), own.names.end()}, 8)));
    }
  } catch (const InputError& fault) {
    diagnostics.push_back(fault.diagnostic());
  }
  for (const auto& [controller, covered] : own.covered)
    own.results.coverage.push_back(measure_coverage(controller, *covered.program, covered.visits));
  return std::move(own.results);
}

}  // namespace sinew::scenario
