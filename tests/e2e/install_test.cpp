#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::test {
namespace {

using Catch::Contains;

// This build, installed and then moved, as a package moves it.
struct Installed {
  Installed() {
    const Outcome outcome =
        shell(fmt::format("meson install -C \"$(dirname \"$(command -v shmlab)\")\" --no-rebuild "
                          "--destdir {0}staged &&"
                          "mv \"$(dirname \"$(find {0}staged -name libexec)\")\" '{1}'",
                          folder.path(), prefix));
    CAPTURE(outcome.out, outcome.err);
    REQUIRE(outcome.status == 0);
  }

  std::string output_of(const std::string& command) const {
    const Outcome outcome =
        shell(fmt::format("cd '{}' && PATH=$PWD/bin:/usr/bin:/bin && {}", prefix, command));
    CAPTURE(command, outcome.err);
    CHECK(outcome.status == 0);
    return outcome.out;
  }

  TempFolder folder;
  std::string prefix = folder.path("a prefix");
};

std::string bash_offers(const Installed& installed, const std::string& words) {
  const std::string script = installed.folder.write("complete.bash", R"(
source "share/bash-completion/completions/$1"
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_shmlab "$1" "${!#}"
echo -n "${COMPREPLY[*]}")");
  return installed.output_of("bash " + script + " " + words);
}

// zsh completes only on a terminal. This gives the line as it stands after a Tab.
std::string zsh_completes(const Installed& installed, const std::string& typed) {
  const std::string script = installed.folder.write("complete.zsh", R"(
zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell 'fpath+=($PWD/share/zsh/site-functions); autoload compinit; compinit -u -D'
zpty -w shell 'finish() { print -rn -- $BUFFER >line; exit }; zle -N finish; bindkey "^T" finish'
zpty -w shell 'print set$((1 + 1))'
zpty -r shell seen '*set2*'
zpty -w -n shell "$1"$'\t\C-T'
zpty -r shell >/dev/null
cat line)");
  return installed.output_of("zsh " + script + " '" + typed + "'");
}

}  // namespace

TEST_CASE("an installation runs on every engine, with its own files", "[install]") {
  const Installed installed;
  installed.output_of(
      "printf 'workload = \"lock\"\\nclients = 2\\nops = 2\\n' >share/shmlab/studies/tiny.toml");
  const auto engine_of = [&](const std::string& arguments) {
    const Json result = Json::parse(installed.output_of("shmlab " + arguments + " --format json"));
    return result["points"][0]["engine"];
  };
  CHECK(engine_of("run tiny --repeat 1") == "native");
  CHECK(engine_of("run tiny --machine xeon-4s32c") == "model");
  CHECK(engine_of("check tiny --schedules 10") == "checker");
  CHECK_THAT(installed.output_of("shmlab list studies"), Contains("lwlock-cas"));
}

TEST_CASE("manual pages and completions know the settings table", "[install]") {
  const Installed installed;
  const std::string manual = installed.output_of("man --warnings -l share/man/man1/shmlab.1 2>&1");
  CHECK_THAT(manual, !Contains("troff"));
  for (const Json& setting : shell("shmlab list settings --format json").json()) {
    CHECK_THAT(manual, Contains("--" + setting["name"].get<std::string>()));
  }
  CHECK_THAT(installed.output_of("man -l share/man/man1/shmlabd.1"),
             Contains("--buffers") && !Contains("--clients"));

  CHECK(bash_offers(installed, "shmlab comp") == "compare");
  CHECK(bash_offers(installed, "shmlab compare --clients 2 lwl") == "lwlock-cas");
  CHECK(bash_offers(installed, "shmlab run lock --lwlock = cas,spin") == "cas,spinlock");
  CHECK(bash_offers(installed, "shmlab run lock --machine xeon-4") == "xeon-4s32c");
  CHECK(bash_offers(installed, "shmlab run gather --queu") == "--queue");
  CHECK(bash_offers(installed, "shmlab run lock --queu").empty());
  CHECK(bash_offers(installed, "shmlab report libe") == "libexec");
  CHECK(bash_offers(installed, "shmlabd --sock") == "--socket");

  CHECK(zsh_completes(installed, "shmlab comp") == "shmlab compare ");
  CHECK(zsh_completes(installed, "shmlabd --lwlock=cas,spin") == "shmlabd --lwlock=cas,spinlock ");
  CHECK(zsh_completes(installed, "shmlab report libe") == "shmlab report libexec/");
}

TEST_CASE("without apt, dev names what is missing and builds only when nothing is", "[install]") {
  // A system whose programs do nothing but succeed, and that lacks tmux, fmt and Catch2.
  const TempFolder system;
  const auto add_program = [&](const std::string& name, const std::string& body = "") {
    shell("chmod +x " + system.write(name, "#!/bin/sh\n" + body));
  };
  for (const char* name :
       {"c++", "ninja", "parallel", "chromium", "zsh", "man", "script", "gcc", "make", "bison",
        "flex", "perl", "git", "patch", "firefox", "pdftotext", "gnuplot"}) {
    add_program(name);
  }
  add_program("meson", "echo configuring");
  add_program("pkg-config", "test $2 != fmt && test $2 != catch2");
  const bool has_dnf = GENERATE(true, false);
  add_program(has_dnf ? "dnf" : "pacman");
  shell(
      fmt::format("cp {} {}; for name in bash dirname nproc; do ln -s $(command -v $name) {}; done",
                  source_path("dev"), system.path(), system.path()));
  const auto dev = [&](const std::string& command) {
    return shell(fmt::format("PATH={0} {0}dev {1}", system.path(), command));
  };

  const Outcome stopped = dev("test");
  CHECK(stopped.status == 1);
  CHECK_THAT(stopped.err,
             Catch::EndsWith(has_dnf ? ":\n  sudo dnf install fmt-devel catch-devel tmux\n"
                                     : ":\n  sudo pacman -S --needed fmt catch2 tmux\n"));
  CHECK_THAT(stopped.err, !Contains("configuring"));

  add_program("pkg-config");
  const Outcome built = dev("build");
  CHECK(built.status == 0);
  CHECK(built.err == "configuring\n");
}

}  // namespace shmlab::test
