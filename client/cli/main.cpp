#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>

#include "client/cli/commands.hpp"
#include "client/cli/option_flags.hpp"
#include "client/console/console.hpp"
#include "server/os/process.hpp"
#include "worker/base/text.hpp"
#include "worker/base/version.hpp"

namespace sinew::cli {
namespace {

class CommandLine {
 public:
  CommandLine() : m_app("Builds Unity Animator Controllers and humanoid clips, without Unity.", "sinew") {
    m_app.set_version_flag("--version", fmt::format("sinew {}", version()));
    m_app.require_subcommand(1);
    m_app.footer(
        "`sinew COMMAND --help` describes a command.\nExit status: 0 success, 1 errors in the input, 2 wrong usage.");
    add_build_commands();
    add_daemon_commands();
    add_file_commands();
    add_controller_commands();
  }

  int run(int argc, char** argv) {
    try {
      m_app.parse(argc, argv);
    } catch (const CLI::ParseError& fault) {
      if (fault.get_exit_code() == 0) return m_app.exit(fault);
      console::print_error(explain_misuse(fault, argc > 1 ? argv[1] : ""));
      return console::k_usage_error;
    }
    const int status = m_command(m_arguments);
    console::flush();
    return status;
  }

 private:
  using Command = int (*)(const Arguments&);

  std::string explain_misuse(const CLI::ParseError& fault, const std::string& first_word) const {
    if (first_word.empty()) return m_app.help();
    if (!m_app.get_subcommands().empty()) {
      return fmt::format("sinew: {}\nSee `sinew {} --help`.\n", printable(fault.what()),
                         m_app.get_subcommands()[0]->get_name());
    }
    const std::string typo = did_you_mean(first_word, m_names);
    return fmt::format("sinew: `{}` is not a command; {}\n", printable(first_word),
                       typo.empty() ? "see `sinew --help`" : typo);
  }

  CLI::App& add(const std::string& name, const std::string& summary, Command command) {
    m_names.push_back(name);
    return *m_app.add_subcommand(name, summary)->footer("")->callback([this, command] { m_command = command; });
  }

  CLI::App& add_for_project(const std::string& name, const std::string& summary, Command command) {
    CLI::App& app = add(name, summary, command);
    app.add_option("DIR", m_arguments.folder,
                   "The project; by default the nearest sinew.toml upwards, or else the current folder")
        ->check(CLI::ExistingDirectory.description(""))
        ->type_name("");
    return app;
  }

  CLI::App& add_for_file(const std::string& name, const std::string& summary, const std::string& file,
                         const std::string& help, Command command) {
    CLI::App& app = add(name, summary, command);
    app.add_option(file, m_arguments.file, help)->required()->type_name("");
    return app;
  }

  void add_json(CLI::App& app) { app.add_flag("--json", m_arguments.json, "Print JSON"); }

  void add_engine_flags(CLI::App& app) {
    app.add_option("--out", m_arguments.out, "Write outputs here instead of where the manifest says")->type_name("DIR");
    app.add_option("-j,--jobs", m_arguments.threads, "Worker threads; one a processor by default")
        ->check(CLI::Range(1, 1024).description(""))
        ->type_name("N");
    app.add_flag("--json", m_arguments.json, "Print one JSON object a line");
  }

  void add_build_commands() {
    CLI::App& once = add_for_project("build", "Bring a project's outputs up to date", build);
    add_engine_flags(once);
    once.add_flag("--check", m_arguments.check, "Write no outputs, and fail if any is out of date");
    once.add_flag("--github", m_arguments.github,
                  "Print diagnostics as GitHub annotations; the default in GitHub Actions");
    once.add_option("--junit", m_arguments.junit, "Also write a JUnit XML report")->type_name("FILE");
    once.add_flag("--no-daemon", m_arguments.no_daemon,
                  "Build in this process even if the project's daemon is running");

    CLI::App& always = add_for_project("watch", "Build on every save, starting the project's daemon if need be", watch);
    add_engine_flags(always);
    always.add_option("--cursor", m_arguments.cursor, "Resume after the JSON line that had this cursor")
        ->type_name("CURSOR");
    always.add_flag("--poll", m_arguments.poll, "Look for changes three times a second instead of waiting to be told");
    always.footer(
        "The daemon runs on after Ctrl-C; `sinew stop` ends it.\nWith --json, this exits when a pipe on its input "
        "closes.");
  }

  void add_daemon_commands() {
    add_for_project("stop", "Stop a project's daemon", stop);
    add_json(add_for_project("status", "Show the state of a project's daemon; exits with 1 if there is none", status));
    add_json(add_for_file("why", "Say why an output was last built", "OUTPUT", "An output, or its source", why));
    add("init", "Start a project with a manifest and a script", init)
        .add_option("DIR", m_arguments.folder, "Where; the current folder by default")
        ->type_name("");
  }

  void add_file_commands() {
    const std::string model =
        "A model, such as an .fbx, .bvh, .glb, .vrm, .ms3d or .dae file; or an .anim or .tanim file with --model";
    CLI::App& converter = add_for_file("convert", "Convert or retarget a model's animation", "IN", model, convert);
    converter
        .add_option("-o,--output", m_arguments.out,
                    "The file to write: .anim, .glb, .gltf, .tanim, .sclip, or .json for a unit")
        ->required()
        ->type_name("OUT");
    add_json(converter);
    for (const jobs::OptionInfo& option : jobs::option_table()) {
      if (option.kind == jobs::JobKind::conversion && option.is_allowed_in(jobs::Scope::rule))
        add_option_flag(converter, option, m_arguments.options);
    }

    add_for_file("dump", "Print a script's controller as Animator As Crab's JSON", "SCRIPT", "A .rhai file",
                 [](const Arguments& arguments) { return console::dump(arguments.file); });
    add_for_file("run", "Run a Rhai script, printing what it prints", "SCRIPT", "A .rhai file", cli::run);

    CLI::App& inspector =
        add_for_file("inspect", "Show a model's clips, joints, bone map and T-pose, or what a controller holds", "FILE",
                     model + "; or a script, a controller or another of Unity's animation assets", inspect);
    add_json(inspector);
    inspector.add_flag("--dot", m_arguments.dot, "Draw a controller's layers for Graphviz")->excludes("--json");
    for (const char* name : {"model", "up", "bones", "reference", "reference_clip", "reference_frame", "frame_rate"}) {
      add_option_flag(inspector, *jobs::find_option(name), m_arguments.options);
    }

    CLI::App& poser = add_for_file("pose", "Print each joint's world position and rotation", "FILE", model, pose);
    add_json(poser);
    for (const char* name : {"clip", "model", "frame_rate"})
      add_option_flag(poser, *jobs::find_option(name), m_arguments.options);
    poser.add_option("--times", m_arguments.times, "Seconds from the clip's start; 0 by default")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("T,T")
        ->check([](const std::string& text) {
          return std::isfinite(std::strtod(text.c_str(), nullptr)) ? "" : "a time must be finite";
        });
  }

  void add_controller_commands() {
    CLI::App& decompiler = add_for_file(
        "decompile", "Write a script that rebuilds a controller", "FILE",
        "A .controller, .overrideController, .anim or .mask file, or VRChat's parameters or menu", decompile);
    decompiler.add_option("-o,--output", m_arguments.out, "The script to write; standard output by default")
        ->type_name("SCRIPT");
    decompiler.add_flag("--tidy", m_arguments.tidy, "Leave out the values that Unity stores but does not use");
    decompiler.add_flag("--force", m_arguments.force, "Replace the script if it exists");

    CLI::App& linter =
        add("lint", "Look for likely mistakes in scripts and controllers; exits with 1 if there is one", lint);
    linter.add_option("PATH", m_arguments.paths, "Files, or folders to search; the project by default")->type_name("");
    for (const char* name : {"avatar", "allow"}) add_option_flag(linter, *jobs::find_option(name), m_arguments.options);
    linter.add_flag("--json", m_arguments.json, "Print one JSON object a finding");
    linter.add_flag("--github", m_arguments.github,
                    "Print findings as GitHub annotations; the default in GitHub Actions");
  }

  CLI::App m_app;
  std::vector<std::string> m_names;
  Arguments m_arguments;
  Command m_command = nullptr;
};

}  // namespace
}  // namespace sinew::cli

int main(int argc, char** argv) try {
  sinew::os::keep_free_memory();
  return sinew::cli::CommandLine().run(argc, argv);
} catch (const std::exception& fault) {
  sinew::console::print_error("sinew: " + sinew::printable(fault.what()) + "\n");
  return sinew::console::k_input_error;
}
