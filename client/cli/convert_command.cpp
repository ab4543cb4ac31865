#include <fmt/core.h>

#include "client/cli/commands.hpp"
#include "client/cli/event_printer.hpp"
#include "client/cli/interrupt.hpp"
#include "client/cli/json_output.hpp"
#include "client/cli/model_files.hpp"
#include "client/cli/output_files.hpp"
#include "worker/base/cancellation.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/jobs/conversion.hpp"
#include "worker/jobs/formats.hpp"

namespace sinew::cli {
namespace {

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
