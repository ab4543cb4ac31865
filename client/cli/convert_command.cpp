#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "client/cli/commands.hpp"
#include "client/cli/event_printer.hpp"
#include "client/cli/interrupt.hpp"
#include "client/cli/json_output.hpp"
#include "client/cli/model_files.hpp"
#include "server/build/messages.hpp"
#include "worker/base/cancellation.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/jobs/conversion.hpp"
#include "worker/jobs/formats.hpp"

namespace sinew::cli {
namespace {

// Nothing appears until everything is written.
class OutputFiles final : public jobs::Artifacts {
 public:
  OutputFiles(std::string out, bool is_unit)
      : m_out(std::move(out)), m_folder(std::string(folder_of(m_out)) + "/"), m_is_unit(is_unit) {}

  ByteSink& open(const std::string& name) override {
    os::make_folders(m_folder);
    if (!m_files.empty()) m_files.back().second.close();
    return m_files.emplace_back(m_is_unit && !name.ends_with(".json") ? m_folder + name : m_out, m_folder).second;
  }

  void report(const jobs::ClipReport& clip) override {
    reports.push_back(build::to_message(clip));
    if (!m_is_unit) reports.back().set_artifact(valid_utf8(name_of(m_out)));
  }

  // The user named only one file, so a unit's others replace only those that its last description lists.
  void commit(const std::vector<std::string>& inputs) {
    const std::string earlier = m_is_unit ? os::DiskSources(m_folder, std::string(name_of(m_out)))
                                                .read(std::string(name_of(m_out)), size_t{64} << 20)
                                                .value_or("")
                                          : "";
    for (const auto& [path, file] : m_files) {
      if (std::ranges::count(inputs, os::real_path(path)) > 0)
        throw InputError("output-in-the-way", {path}, "this is an input of the conversion", "choose another output");
      if (path == m_out || os::type_of(path) == os::FileType::missing ||
          earlier.find(fmt::format("\"{}\"", name_of(path))) != std::string::npos)
        continue;
      throw InputError("output-in-the-way", {path}, "the unit would replace this file",
                       "move or delete it, or choose another output");
    }
    for (auto& [path, file] : m_files) file.commit(path);
  }

  std::vector<v1::ClipReport> reports;

 private:
  std::string m_out;
  std::string m_folder;
  bool m_is_unit;
  std::list<std::pair<std::string, os::StagedFile>> m_files;
};

// For `.anim`, the format is as in a build, unless that would be a unit.
std::optional<jobs::Format> format_for(const Arguments& arguments) {
  const std::string extension = extension_of(arguments.out);
  const jobs::Format usual = jobs::format_of(arguments.file, arguments.options);
  if (jobs::extension_for(usual) == extension) return usual;
  for (size_t i = 0; i < jobs::find_option("format")->choices.size() && !arguments.options.has("format"); ++i) {
    if (jobs::extension_for(static_cast<jobs::Format>(i)) == extension) return static_cast<jobs::Format>(i);
  }
  return std::nullopt;
}

}  // namespace

int convert(const Arguments& arguments) {
  const std::optional<jobs::Format> format = format_for(arguments);
  if (!format) {
    const std::string wanted =
        arguments.options.has("format")
            ? fmt::format("{} for that format", jobs::extension_for(jobs::format_of({}, arguments.options)))
            : ".anim, .glb, .gltf, .tanim, .sclip or .json";
    console::print_error(fmt::format("sinew: --output must end in {}\nSee `sinew convert --help`.\n", wanted));
    return console::k_usage_error;
  }
  const Interrupt interrupt;
  try {
    return with_model_files(
        arguments, [&](console::SingleFile& file, jobs::Options& options, const std::vector<std::string>& inputs) {
          const jobs::OptionInfo& option = *jobs::find_option("format");
          options.set(option, option.choices[static_cast<size_t>(*format)]);
          const std::string out = os::real_path(arguments.out);
          OutputFiles files(out, format == jobs::Format::unit);
          jobs::convert({{jobs::JobKind::conversion, file.path, options, true}, valid_utf8(stem_of(out)), true}, files,
                        {file.sources, file.diagnostics, interrupt.token()});
          files.commit(inputs);
          if (arguments.json) return console::print(clips_json(files.reports));
          for (const v1::ClipReport& report : files.reports) console::print(describe(report) + "\n");
        });
  } catch (const Cancelled&) {
    return interrupt.exit_status();
  }
}

}  // namespace sinew::cli
