#include <absl/time/time.h>
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "server/daemon/daemon.hpp"
#include "server/os/file.hpp"
#include "server/os/process.hpp"
#include "server/project/layout.hpp"
#include "server/queue/log.hpp"
#include "server/remote/connection.hpp"
#include "server/shared/team_server.hpp"
#include "server/shared/tokens.hpp"
#include "worker/base/text.hpp"
#include "worker/base/version.hpp"

namespace sinew::daemon {
namespace {

class CommandLine {
 public:
  CommandLine()
      : m_app("Watches a Sinew project, builds what changes, and serves the results over gRPC; or serves a team.",
              "sinewd") {
    m_app.footer(
        "A project's daemon listens on a Unix socket that only its user can open; `sinew status` shows where.\n"
        "SIGTERM or `sinew stop` ends it. `sinew watch` starts it when it is needed.");
    m_app.set_version_flag("--version", fmt::format("sinewd {}", version()));
    m_app.add_option("-j,--jobs", m_project.threads, "Worker threads; one a processor by default")
        ->check(CLI::Range(1, 1024).description(""));
    CLI::Option* is_shared =
        m_app.add_flag("--shared", m_is_shared, "Be a team's server: a shared cache, and remote builds");
    add_project_flags(is_shared);
    add_team_flags(is_shared);
    add_token_commands();
    add_other_commands();
  }

  int run(int argc, char** argv) {
    try {
      m_app.parse(argc, argv);
    } catch (const CLI::ParseError& fault) {
      return m_app.exit(fault) == 0 ? 0 : 2;
    }
    if (m_command) return m_command();
    if (m_is_shared) return serve_team();
    m_project.root = project::choose_root(m_folder);
    if (!m_out.empty()) m_project.output_folder = os::real_path(m_out);
    daemon::run(m_project);
    return 0;
  }

 private:
  static CLI::Option* add_address(CLI::App& app, const std::string& name, const std::string& help,
                                  const std::function<void(const remote::Address&)>& set) {
    const auto parse = [name, set](const std::string& text) {
      const std::optional<remote::Address> address = remote::Address::parse(text);
      if (!address) throw CLI::ValidationError(name, fmt::format("write {}", remote::k_address_form));
      set(*address);
    };
    return app.add_option_function<std::string>(name, parse, help)->type_name("ADDR");
  }

  CLI::Option* add_data(CLI::App& app) {
    return app.add_option("--data", m_team.data_folder, "The server's folder, with its cache and tokens")
        ->type_name("DIR");
  }

  void add_project_flags(CLI::Option* is_shared) {
    for (CLI::Option* option :
         {m_app
              .add_option("DIR", m_folder,
                          "The project; by default the nearest sinew.toml upwards, or else the current folder")
              ->check(CLI::ExistingDirectory),
          m_app.add_option("--out", m_out, "Write outputs here instead of where the manifest says")->type_name("DIR"),
          add_address(m_app, "--remote", "Use this team server's cache",
                      [this](const remote::Address& own) { m_project.remote = own; }),
          m_app.add_flag("--poll", m_project.polls,
                         "Look for changes three times a second instead of waiting to be told"),
          m_app.add_flag("--log-to-file", m_project.logs_to_file,
                         "Log beside the socket instead of to standard error")})
      option->excludes(is_shared)->group("A project's daemon");
  }

  void add_team_flags(CLI::Option* is_shared) {
    CLI::Option* listen = add_address(m_app, "--listen", "Where to listen; anywhere but loopback needs TLS",
                                      [this](const remote::Address& own) { m_team.listen = own; });
    CLI::Option* data = add_data(m_app);
    CLI::Option* certificate =
        m_app.add_option("--tls-cert", m_team.certificate_file, "The certificate chain, in PEM")->type_name("FILE");
    CLI::Option* key =
        m_app.add_option("--tls-key", m_team.key_file, "Its private key")->type_name("FILE")->needs(certificate);
    certificate->needs(key);
    is_shared->needs(listen, data);
    m_app.add_option("--queue", m_team.queue, "Hand jobs to workers through this NATS server")
        ->type_name("URL")
        ->envname("SINEW_QUEUE")
        ->group("A team's server");
    for (CLI::Option* option :
         {listen, data, certificate, key,
          add_address(m_app, "--metrics", "Serve /metrics for Prometheus here",
                      [this](const remote::Address& own) { m_team.metrics = own; }),
          m_app.add_option("--cache-megabytes", m_team.cache_megabytes, "The cache's size limit")
              ->check(CLI::Range(1, 100'000'000).description(""))
              ->capture_default_str(),
          m_app.add_option("--lease", m_team.lease_seconds, "Seconds of silence after which a worker loses its job")
              ->check(CLI::Range(0.2, 3600.0).description(""))
              ->capture_default_str(),
          m_app.add_option("--drain", m_team.drain_seconds, "Seconds that calls get to finish after SIGTERM")
              ->check(CLI::Range(0.0, 86'400.0).description(""))
              ->capture_default_str()})
      option->needs(is_shared)->group("A team's server");
  }

  CLI::App& add_command(CLI::App& parent, const std::string& name, const std::string& summary,
                        std::function<int()> command) {
    return *parent.add_subcommand(name, summary)->footer("")->callback([this, own = std::move(command)] {
      m_command = own;
    });
  }

  void require_server_folder() const {
    if (!os::stamp_of(shared::records_path(m_team.data_folder)))
      throw std::runtime_error(m_team.data_folder + " is not a server's data folder");
  }

  void add_token_commands() {
    CLI::App& token = *m_app.add_subcommand("token", "Manage a team server's tokens, also while it runs")
                           ->footer("")
                           ->require_subcommand(1);
    CLI::App& create = add_command(token, "create", "Print a new token, which cannot be shown again", [this] {
      fmt::print("{}\n", shared::Tokens(m_team.data_folder).create(m_name, m_role == "write"));
      return 0;
    });
    create.add_option("--role", m_role, "What it may do")->required()->check(CLI::IsMember({"read", "write"}));
    create.add_option("--name", m_name, "Who it is for")->check([](const std::string& name) {
      return name == printable(name) && name.size() <= 100 ? "" : "a name is up to 100 bytes of plain text";
    });
    CLI::App& list = add_command(token, "list", "Show each token's name, role and date", [this] {
      require_server_folder();
      for (const shared::Holder& own : shared::Tokens(m_team.data_folder).list()) {
        fmt::print("{}\t{}\t{}\n", own.name, own.is_revoked ? "revoked" : (own.may_write ? "write" : "read"),
                   absl::FormatTime("%Y-%m-%d", absl::FromUnixMicros(own.created), absl::UTCTimeZone()));
      }
      return 0;
    });
    CLI::App& revoke = add_command(token, "revoke", "Refuse a token from its next call on", [this] {
      require_server_folder();
      if (!shared::Tokens(m_team.data_folder).revoke(m_name))
        throw std::runtime_error(fmt::format("there is no token `{}`", m_name));
      return 0;
    });
    revoke.add_option("NAME", m_name, "As `token list` shows it")->required();
    for (CLI::App* command : {&create, &list, &revoke}) add_data(*command)->required();
  }

  void add_other_commands() {
    CLI::App& backup = add_command(m_app, "backup", "Copy a team server's data, also while it runs", [this] {
      require_server_folder();
      shared::back_up(m_team.data_folder, m_out);
      return 0;
    });
    add_data(backup)->required();
    backup.add_option("--to", m_out, "A new folder, which can then serve as --data")->required()->type_name("DIR");
    CLI::App& health = add_command(m_app, "health", "Exit with 0 if a team server is serving", [this] {
      const absl::Status status = remote::Connection(remote::find_endpoint(m_team.listen, remote::NamedBy::manifest))
                                      .check_health({std::chrono::seconds(3)});
      if (!status.ok())
        throw std::runtime_error(fmt::format("the server at {} {}", m_team.listen.text(), remote::describe(status)));
      return 0;
    });
    add_address(health, "ADDR", "The server", [this](const remote::Address& own) { m_team.listen = own; })->required();
  }

  int serve_team() try {
    m_team.threads = m_project.threads;
    shared::serve(m_team);
    return 0;
  } catch (const std::exception& fault) {
    queue::log(queue::Level::critical, "failed", {{"cause", fault.what()}});
    return 1;
  }

  CLI::App m_app;
  Settings m_project{.threads = os::processor_count()};
  shared::Settings m_team;
  std::string m_folder;
  std::string m_out;
  std::string m_name;
  std::string m_role;
  bool m_is_shared = false;
  std::function<int()> m_command;
};

}  // namespace
}  // namespace sinew::daemon

int main(int argc, char** argv) try {
  return sinew::daemon::CommandLine().run(argc, argv);
} catch (const std::exception& fault) {
  std::cerr << "sinewd: " << sinew::printable(fault.what()) << '\n';
  return 1;
}
