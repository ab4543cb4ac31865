#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>

#include "client/cli/ci_reports.hpp"
#include "client/cli/commands.hpp"
#include "client/cli/option_flags.hpp"
#include "client/console/console.hpp"
#include "server/cache/digest.hpp"
#include "server/os/process.hpp"
#include "worker/base/text.hpp"
#include "worker/base/version.hpp"
#include "worker/jobs/effect_options.hpp"

namespace sinew::cli {
namespace {

// Unlike CLI::Range, this refuses NaN.
CLI::Validator number_between(double least, double most) {
  return {[=](const std::string& text) {
            const std::optional<double> value = parse_number(text);
            return value && *value >= least && *value <= most ? std::string()
                                                              : fmt::format("must be from {} to {}", least, most);
          },
          ""};
}

class CommandLine {
 public:
  CommandLine() : m_app("Builds Unity Animator Controllers and humanoid clips, without Unity.", "sinew") {
    m_app.set_version_flag("--version", fmt::format("sinew {}", version()));
    m_app.require_subcommand(1);
    m_app.footer(
        "`sinew COMMAND --help` describes a command.\nExit status: 0 success, 1 errors in the input, 2 wrong usage.");
    add_build_commands();
    add_daemon_commands();
    add_project_commands();
    add_file_commands();
    add_controller_commands();
    add_test_command();
    add_simulate_command();
    add_team_commands();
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

  static CLI::Option* add_address(CLI::App& app, const std::string& name, const std::string& help,
                                  std::optional<remote::Address>& address) {
    const auto parse = [name, &address](const std::string& text) {
      address = remote::Address::parse(text);
      if (!address) throw CLI::ValidationError(name, fmt::format("write {}", remote::k_address_form));
    };
    return app.add_option_function<std::string>(name, parse, help)->type_name("ADDR");
  }

  void add_remote(CLI::App& app) {
    add_address(app, "--remote", "Use this team server's cache, with SINEW_TOKEN or your login", m_arguments.remote)
        ->envname("SINEW_REMOTE");
  }

  CLI::Option* add_times(CLI::App& app, const std::string& help) {
    return app.add_option("--times", m_arguments.times, help)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("T,T")
        ->check([](const std::string& text) {
          return std::isfinite(std::strtod(text.c_str(), nullptr)) ? "" : "a time must be finite";
        });
  }

  void add_engine_flags(CLI::App& app) {
    app.add_option("--out", m_arguments.out, "Write outputs here instead of where the manifest says")->type_name("DIR");
    app.add_option("-j,--jobs", m_arguments.threads, "Worker threads; one a processor by default")
        ->check(CLI::Range(1, 1024).description(""))
        ->type_name("N");
    app.add_flag("--json", m_arguments.json, "Print one JSON object a line");
  }

  void add_report_flags(CLI::App& app) {
    add_remote(app);
    add_address(app, "--server", "Run the jobs on this team server", m_arguments.server);
    app.add_flag("--github", m_arguments.github,
                 "Print diagnostics as GitHub annotations; the default in GitHub Actions");
    app.add_option("--junit", m_arguments.junit, "Also write a JUnit XML report")
        ->type_name("FILE")
        ->check(check_junit_place);
    app.add_flag("--no-daemon", m_arguments.no_daemon, "Build in this process even if the project's daemon is running");
  }

  void add_build_commands() {
    CLI::App& once = add_for_project("build", "Bring a project's outputs up to date", build);
    add_engine_flags(once);
    once.add_flag("--check", m_arguments.check, "Write no outputs, and fail if any is out of date");
    add_report_flags(once);

    CLI::App& always = add_for_project("watch", "Build on every save, starting the project's daemon if need be", watch);
    add_engine_flags(always);
    add_remote(always);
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
    CLI::App& page = add_for_project("ui", "Open the inspector in a browser, starting the daemon if need be", ui);
    page.add_option("--port", m_arguments.port, "Serve it on this port of 127.0.0.1; any by default")->type_name("N");
    page.add_flag("--no-browser", m_arguments.no_browser, "Only print its address");
  }

  void add_project_commands() {
    add("init", "Start a project with a manifest and a script", init)
        .add_option("DIR", m_arguments.folder, "Where; the current folder by default")
        ->type_name("");

    CLI::App& settings =
        add_for_project("config", "Show or change the manifest's settings for a whole project", config);
    settings.add_option("--out", m_arguments.out, "Move the outputs to this folder, with their GUIDs")
        ->type_name("DIR");
    settings.add_flag_function(
        "--write-defaults,!--no-write-defaults", [this](int64_t count) { m_arguments.writes_defaults = count > 0; },
        "For scripts that do not say");
    add_json(settings);

    CLI::App& adopter =
        add_for_file("adopt", "Give an output the GUID of an existing asset, which is set aside", "ASSET",
                     "A file with its .meta file, or a .meta file that was left behind", adopt);
    adopter.add_option("OUTPUT", m_arguments.successor, "The output that replaces it, or a script for its controller")
        ->required()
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
    add_times(inspector, "Also give the value of each of a Unity clip's curves at these seconds")->needs("--json");
    inspector.add_flag("--dot", m_arguments.dot, "Draw a controller's layers for Graphviz")->excludes("--json");
    for (const char* name : {"model", "up", "bones", "reference", "reference_clip", "reference_frame", "frame_rate"}) {
      add_option_flag(inspector, *jobs::find_option(name), m_arguments.options);
    }

    CLI::App& poser = add_for_file("pose", "Print each joint's world position and rotation", "FILE", model, pose);
    add_json(poser);
    for (const char* name : {"clip", "model", "frame_rate"})
      add_option_flag(poser, *jobs::find_option(name), m_arguments.options);
    add_times(poser, "Seconds from the clip's start; 0 by default");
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

  void add_test_command() {
    CLI::App& app = add("test", "Build a project, and report on its scenario tests and their coverage", test);
    app.add_option("PATH", m_arguments.file, "Report only on this .test.rhai file, or on those in this folder")
        ->check(CLI::ExistingPath.description(""))
        ->type_name("");
    add_engine_flags(app);
    add_report_flags(app);
    app.add_flag("--coverage", m_arguments.coverage, "List the states and transitions that no test reached");
    app.add_option("--min-coverage", m_arguments.least_coverage,
                   "Fail if the tests reach less of a controller's states or transitions")
        ->check(number_between(0, 100))
        ->type_name("PERCENT");
  }

  void add_simulate_command() {
    SimulationArguments& play = m_arguments.simulation;
    CLI::App& app =
        add_for_file("simulate", "Play a controller, and print what it does or bake it into a clip", "FILE",
                     "A script, .controller or .overrideController; or a .test.rhai file with --scenario", simulate);
    CLI::Option* scenario = app.add_option("--scenario", play.scenario, "Play this test")->type_name("NAME");
    const auto add_cue = [&](const std::string& flag, Cue::Kind kind, const std::string& form,
                             const std::string& help) {
      const auto add_each = [&play, kind, flag, form](const std::vector<std::string>& texts) {
        for (const std::string& text : texts) {
          const std::optional<Cue> cue = parse_cue(kind, text);
          if (!cue) throw CLI::ValidationError(flag, "write " + form);
          play.cues.push_back(*cue);
        }
      };
      app.add_option_function<std::vector<std::string>>(flag, add_each, help)
          ->allow_extra_args(false)
          ->type_name(form)
          ->excludes(scenario);
    };
    add_cue("--set", Cue::Kind::set, "NAME=VALUE[@SECONDS]", "Set a parameter, at the start or at that time");
    add_cue("--trigger", Cue::Kind::trigger, "NAME[@SECONDS]", "Set a trigger");
    add_cue("--play", Cue::Kind::play, "STATE[@SECONDS]", "Jump to a state");
    add_cue("--weight", Cue::Kind::weight, "LAYER=VALUE[@SECONDS]", "Set a layer's weight");
    for (CLI::Option* option :
         {app.add_option("--seconds", play.seconds, "How long; until 2 s after the last of those by default")
              ->check(number_between(0, 86'400))
              ->type_name("N"),
          app.add_option("--rate", play.rate, "Frames a second; 60 by default")
              ->check(number_between(0.1, 10'000))
              ->type_name("N"),
          app.add_option("--model", play.model, "The model to play it on; by default the one that the script names")
              ->type_name("FILE"),
          app.add_option("--override", play.override_name, "Play one of the script's override controllers")
              ->type_name("NAME"),
          app.add_option("--seed", play.seed, "For random drivers")->type_name("N")})
      option->excludes(scenario);
    app.add_option("-o,--output", m_arguments.out, "Bake it into this .anim, .glb, .gltf, .tanim or .sclip file")
        ->type_name("OUT");
    for (const jobs::OptionInfo& option : jobs::option_table()) {
      if (jobs::is_live_effect_option(option.name)) add_option_flag(app, option, m_arguments.options);
    }
    app.add_flag("--poses", play.poses, "Add each joint's place to every frame")
        ->needs(app.add_flag("--json", m_arguments.json, "Print every frame, one JSON object a line"));
  }

  void add_team_commands() {
    m_names.emplace_back("cache");
    CLI::App& cache =
        *m_app.add_subcommand("cache", "Look after a project's cache, or a team's")->footer("")->require_subcommand(1);
    const auto add_task = [&](const std::string& name, const std::string& summary, Command command) -> CLI::App& {
      CLI::App& app = *cache.add_subcommand(name, summary)->callback([this, command, name] {
        m_command = command;
        if (name == "verify") m_arguments.tidying.set_verify(true);
      });
      CLI::Option* folder = app.add_option("DIR", m_arguments.folder, "The project")
                                ->check(CLI::ExistingDirectory.description(""))
                                ->type_name("");
      add_address(app, "--remote", "This team server's cache, and not the project's", m_arguments.remote)
          ->excludes(folder);
      add_json(app);
      return app;
    };
    v1::TidyRequest& request = m_arguments.tidying;
    add_task("stats", "Show its size, who wrote it, and keys that are quarantined", cache_stats);
    add_task("verify", "Read all of it, and drop what is damaged; exits with 1 if anything was", cache_tidy);
    add_task("gc", "Bring it within its limit, and give free space back", cache_tidy)
        .add_option_function<double>(
            "--older-than", [&](double days) { request.set_collect_days(days); },
            "Also drop what has not been used for so long")
        ->check(number_between(1e-9, 1e5))
        ->type_name("DAYS");
    CLI::App& what = *add_task("purge", "Drop results, and lift their quarantine", cache_tidy)
                          .add_option_group("What")
                          ->require_option(1);
    const auto set_key = [&](const std::string& hex) {
      const std::optional<cache::Digest> key = cache::Digest::from_hex(hex);
      if (!key) throw CLI::ValidationError("--key", "a key is 64 hexadecimal digits, as `sinew why` shows");
      request.set_purge_key(std::string(key->bytes()));
    };
    what.add_option_function<std::string>("--key", set_key, "One result")->type_name("KEY");
    what.add_option_function<std::string>(
            "--writer", [&](const std::string& name) { request.set_purge_writer(name); }, "All that one token wrote")
        ->type_name("NAME");
    what.add_flag_callback("--all", [&] { request.set_purge_all(true); }, "Everything");

    CLI::App& in = add("login", "Tie a token to a team server, from SINEW_TOKEN or standard input", login);
    add_address(in, "ADDR", "The server", m_arguments.remote)->required();
    in.add_option("--ca", m_arguments.file, "Trust this certificate for it")->type_name("FILE");
    add_address(add("logout", "Forget a team server's token", logout), "ADDR", "The server", m_arguments.remote)
        ->required();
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
