#include "client/cli/arguments.h"

#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>

#include "core/base/text.h"
#include "core/base/version.h"

namespace tenon {
namespace {

using Command = Arguments::Command;

constexpr char kJoinRules[] = R"(Join two tables of delimited text.

An input is a file, a folder, a glob, a pipe, or - for standard input. Its delimiter is found from its first lines, and the first line is its header.

Keys match as exact text: 007 is not 7. An empty field is null, and a null key matches nothing. Values come out as they went in. The columns are the left's, then the right's without its keys.)";

constexpr char kJoinExamples[] =
    R"(Each reading option has a --left- and a --right- form, which wins over it.

Examples:
  tenon join orders.csv products.csv --on pid
  tenon join 'logs/*.tsv' users.csv --on user=id --how left -o joined/
  tenon join a.txt b.txt --no-header --on 2=1 --select 'l.c1, l.c3 * r.c2'

Exit status: 0 done, 1 the job failed, 2 wrong usage.)";

// Adds options to one section of a command's help. A section with no name is hidden.
class Section {
 public:
  Section(CLI::App& app, std::string name) : app_(app), name_(std::move(name)) {}

  template <typename T>
  CLI::Option* Value(const std::string& flag, T& value, const std::string& type,
                     const std::string& help) {
    return app_.add_option(flag, value, help)->type_name(type)->group(name_);
  }

  template <typename T>
  CLI::Option* Value(const std::string& flag, std::optional<T>& value, const std::string& type,
                     const std::string& help) {
    const auto set = [&value](const T& given) { value = given; };
    return app_.add_option_function<T>(flag, set, help)->type_name(type)->group(name_);
  }

  // Takes one value each time it is given.
  void Repeated(const std::string& flag, std::vector<std::string>& values, const std::string& type,
                const std::string& help) {
    const auto add = [&values](const std::string& given) { values.push_back(given); };
    app_.add_option_function<std::string>(flag, add, help)
        ->trigger_on_parse()
        ->type_name(type)
        ->group(name_);
  }

  void Flag(const std::string& flag, bool& value, const std::string& help) {
    app_.add_flag(flag, value, help)->group(name_);
  }

  void Switch(const std::string& flag, std::optional<bool>& value, bool setting,
              const std::string& help) {
    app_.add_flag_callback(flag, [&value, setting] { value = setting; }, help)->group(name_);
  }

 private:
  CLI::App& app_;
  const std::string name_;
};

CLI::Validator Between(double least, double most) {
  return CLI::Validator(CLI::Range(least, most)).description("");
}

void AddReading(Section section, const std::string& dashes, ReadArguments& reading) {
  section.Value(dashes + "format", reading.format, "csv", "Delimited text, the only format");
  section.Value(dashes + "delimiter", reading.delimiter, "D",
                "Any string (@, ::, \\t, \\x01), or whitespace for runs of blanks");
  section.Value(dashes + "quote", reading.quote, "C|none", "The quote character (default \")");
  section.Value(dashes + "escape", reading.escape, "C", "Makes the next quote or delimiter data");
  section.Switch(dashes + "header", reading.header, true,
                 "The first line names the columns (default)");
  section.Switch(dashes + "no-header", reading.header, false, "The columns are c1, c2...");
  section.Value(dashes + "columns", reading.columns, "A,B,C",
                "Names the columns; implies no header");
  section.Value(dashes + "skip", reading.skip, "N", "Lines to drop at the top of each file")
      ->check(Between(0, 1e18));
  section.Repeated(dashes + "null", reading.nulls, "TOKEN",
                   "Also null, besides the empty field; repeatable");
  section.Value(dashes + "bad-rows", reading.bad_rows, "fail|skip",
                "For a row with the wrong number of fields (default fail)");
  section.Flag(dashes + "keep-blank-rows", reading.keep_blank_rows, "Keep rows that hold no value");
}

void AddResources(CLI::App& app, ResourceArguments& resources) {
  Section section(app, "Resources");
  section.Value("--memory", resources.memory, "SIZE",
                "The most that the process uses, from 128MiB (default: half the machine's)");
  section.Value("--threads", resources.threads, "N", "Tasks to run at once (default: all cores)")
      ->check(Between(1, 4096));
  section.Value("--scratch", resources.scratch, "DIR",
                "Where to spill (default: $TMPDIR or /var/tmp)");
}

void AddCredentials(CLI::App& app, CredentialOptions& credentials) {
  Section section(app, "Security");
  section.Value("--config", credentials.config_folder, "DIR",
                "Holds token, cert.pem and key.pem (default: $TENON_CONFIG or ~/.config/tenon)");
  section.Value("--token-file", credentials.token_file, "FILE",
                "The cluster's token; or set TENON_TOKEN");
  section.Value("--tls-cert", credentials.certificate_file, "FILE",
                "This process's certificate, in PEM");
  section.Value("--tls-key", credentials.key_file, "FILE", "Its private key");
  section.Value("--tls-ca", credentials.authority_file, "FILE",
                "Whom to trust (default: that certificate)");
  section.Value("--tls-name", credentials.cluster_name, "NAME",
                "The name in certificates (default tenon)");
  section.Flag("--mutual-tls", credentials.mutual_tls, "Callers show a certificate too");
  section.Flag("--no-tls", credentials.no_tls, "Send the token and the data in the clear");
}

void AddOutcome(Section section, Arguments& arguments) {
  section.Value("--report", arguments.report, "FILE", "Write the counts as JSON");
  section.Flag("-q,--quiet", arguments.quiet, "No summary or progress");
}

void AddJoin(CLI::App& app, Arguments& arguments) {
  JoinArguments& join = arguments.join;
  app.footer(kJoinExamples);
  app.add_option("LEFT", join.inputs[0], "The left input")->type_name("")->required();
  app.add_option("RIGHT", join.inputs[1], "The right input")->type_name("")->required();

  Section joining(app, "Joining");
  joining.Repeated("--on", join.keys, "A,B=C",
                   "Key columns: a name on both sides, LEFT=RIGHT, or positions from 1");
  joining.Value("--how", join.how, "KIND",
                "inner (default), left, right, full, semi, anti or cross");
  joining.Value("--select", join.select, "LIST",
                "Output columns in SQL: 'l.*, price * 2 AS twice'");
  joining.Value("--where", join.where, "EXPR", "Keep the joined rows for which it is true");
  joining.Flag("--sort", join.sort, "Order by key, then by input order");
  joining.Value("--strategy", join.strategy, "S", "auto (default), shuffle or broadcast");

  AddReading({app, "Reading"}, "--", join.reading);
  AddReading({app, ""}, "--left-", join.reading_of[0]);
  AddReading({app, ""}, "--right-", join.reading_of[1]);

  Section writing(app, "Writing");
  writing.Value("-o,--output", join.output, "FILE|DIR/",
                "One file, or part files (default: standard output)");
  writing.Value("--out-format", join.out_format, "csv", "Delimited text, the only format");
  writing.Value("--out-delimiter", join.out_delimiter, "D",
                "Default: by extension, else the left input's");
  writing.Value("--out-null", join.out_null, "TEXT", "How to write null (default: as nothing)");
  writing.Flag("--no-out-header", join.no_out_header, "Write no header");
  writing.Flag("--overwrite", join.overwrite, "Replace earlier output, once the new is complete");
  writing.Flag("--no-sync", join.no_sync, "Do not wait for the disk");
  AddOutcome(writing, arguments);
  writing.Flag("--explain", join.explain, "Print the plan and stop");

  AddResources(app, arguments.resources);
  Section resources(app, "Resources");
  resources.Value("--split-size", join.split_size, "SIZE", "Input for each map task");
  resources.Value("--partitions", join.partitions, "N", "Partitions of the shuffle")
      ->check(Between(1, 65536));

  Section cluster(app, "Cluster");
  cluster.Value("--cluster", arguments.cluster, "HOST:PORT",
                "Run on this coordinator's workers; needs -o");
  cluster.Flag("--detach", join.detach, "Print the job's id and return");
  AddCredentials(app, arguments.credentials);
}

void AddServer(CLI::App& app, Arguments& arguments, const std::string& listen_default) {
  Section section(app, "Serving");
  section.Value("--listen", arguments.server.listen, "HOST:PORT", "Default: " + listen_default);
  section.Repeated("--root", arguments.server.roots, "DIR",
                   "What jobs may read and write; repeatable (default: the current folder)");
  section.Value("--http", arguments.server.http, "HOST:PORT",
                "Serve /metrics, /healthz and a coordinator's status page");
  section.Flag("--http-no-tls", arguments.server.http_no_tls, "Plain HTTP even off loopback");
}

void AddCoordinator(CLI::App& app, Arguments& arguments) {
  ServerArguments& server = arguments.server;
  AddServer(app, arguments, kDefaultCoordinator);
  Section serving(app, "Serving");
  serving.Value("--state", server.state, "DIR", "Holds the journal (default ~/.local/state/tenon)");
  serving.Value("--keep-jobs", server.kept_jobs, "N", "Ended jobs to remember (default 1000)")
      ->check(Between(1, 1e5));
  Section faults(app, "Faults");
  faults
      .Value("--lease", server.lease_seconds, "SECONDS",
             "A silent worker is lost after this (default 10)")
      ->check(Between(0.5, 86400));
  faults
      .Value("--worker-wait", server.worker_wait_seconds, "SECONDS",
             "A job fails after this long with no worker (default 60)")
      ->check(Between(0.1, 1e9));
  faults
      .Value("--straggler", server.straggler_seconds, "SECONDS",
             "The least age at which a slow task gets a backup (default 2)")
      ->check(Between(0.1, 1e9));
  faults
      .Value("--attempts", server.attempts, "N",
             "Failures of one task that end its job (default 4)")
      ->check(Between(2, 1000));
}

void AddQuery(CLI::App& app, Arguments& arguments) {
  Section section(app, "Cluster");
  section.Value("--cluster", arguments.cluster, "HOST:PORT",
                std::string("Default: $TENON_CLUSTER or ") + kDefaultCoordinator);
  section.Flag("--json", arguments.json, "Print JSON");
  AddCredentials(app, arguments.credentials);
}

void AddCommands(CLI::App& app, Arguments& arguments) {
  const auto add = [&](const char* name, Command command, const char* help) -> CLI::App& {
    return *app.add_subcommand(name, help)->callback([&arguments, command] {
      arguments.command = command;
    });
  };
  const auto add_about_job = [&](const char* name, Command command, const char* help) -> CLI::App& {
    CLI::App& added = add(name, command, help);
    added.add_option("ID", arguments.job_id, "The job's id")->type_name("")->required();
    AddQuery(added, arguments);
    return added;
  };

  CLI::App& join = add("join", Command::kJoin, "Join two tables, here or on a cluster");
  join.preparse_callback([&join](size_t) { join.description(kJoinRules); });
  AddJoin(join, arguments);

  CLI::App& cluster =
      add("cluster", Command::kCluster, "Run a coordinator and workers on this machine");
  Section(cluster, "Serving")
      .Value("--workers", arguments.server.workers, "N", "Worker processes (default 2)")
      ->check(Between(1, 256));
  AddCoordinator(cluster, arguments);
  AddResources(cluster, arguments.resources);
  cluster.footer(
      "--memory and --threads are for each worker. By default the workers share the machine.");

  CLI::App& coordinator =
      add("coordinator", Command::kCoordinator, "Plan and schedule a cluster's jobs");
  AddCoordinator(coordinator, arguments);

  CLI::App& worker = add("worker", Command::kWorker, "Run a coordinator's tasks");
  Section serving(worker, "Serving");
  serving.Value("--coordinator", arguments.cluster, "HOST:PORT",
                std::string("Default: ") + kDefaultCoordinator);
  AddServer(worker, arguments, "a free port on loopback");
  serving.Value("--advertise", arguments.server.advertise, "HOST[:PORT]",
                "Where other workers reach this one");
  AddResources(worker, arguments.resources);
  for (CLI::App* server : {&cluster, &coordinator, &worker})
    AddCredentials(*server, arguments.credentials);

  add("init", Command::kInit, "Make the token and the certificate for a new cluster")
      .add_option("DIR", arguments.credentials.config_folder,
                  "Default: $TENON_CONFIG or ~/.config/tenon")
      ->type_name("");
  CLI::App& health =
      add("health", Command::kHealth, "Check that a coordinator or a worker is serving");
  Section(health, "Options")
      .Value("ADDRESS", arguments.cluster, "", "Its --listen address, as HOST:PORT")
      ->required();
  AddCredentials(health, arguments.credentials);
  AddQuery(add("jobs", Command::kJobs, "List a cluster's jobs"), arguments);
  add_about_job("status", Command::kStatus, "Show a job");
  AddOutcome(
      {add_about_job("wait", Command::kWait, "Wait for a job, and exit as it did"), "Cluster"},
      arguments);
  add_about_job("cancel", Command::kCancel, "Cancel a job");
  AddQuery(add("workers", Command::kWorkers, "List a cluster's workers"), arguments);
}

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Not left to CLI11, whose older versions apply the variables of every command, chosen or not.
void ApplyEnvironment(Arguments& arguments) {
  CredentialOptions& credentials = arguments.credentials;
  if (credentials.config_folder.empty()) credentials.config_folder = Variable("TENON_CONFIG");
  if (credentials.token_file.empty()) credentials.token = Variable("TENON_TOKEN");
  // A join goes to a cluster only when asked to.
  const bool takes_cluster =
      arguments.command != Command::kJoin && arguments.command != Command::kWorker;
  if (takes_cluster && !arguments.cluster.has_value() && !Variable("TENON_CLUSTER").empty()) {
    arguments.cluster = Variable("TENON_CLUSTER");
  }
}

}  // namespace

std::optional<int> ParseArguments(int argc, const char* const* argv, Arguments& arguments) {
  CLI::App app(
      "Tenon joins large files, exactly and in bounded memory, in one process or on a cluster.",
      "tenon");
  app.set_version_flag("--version", std::string("tenon ") + kVersion);
  app.require_subcommand(0, 1);
  AddCommands(app, arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    const std::string command =
        app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ";
    std::fprintf(stderr, "tenon: %s\n  See tenon %s--help.\n", Printable(error.what()).c_str(),
                 command.c_str());
    return 2;
  }
  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
    return 2;
  }
  ApplyEnvironment(arguments);
  return std::nullopt;
}

}  // namespace tenon
