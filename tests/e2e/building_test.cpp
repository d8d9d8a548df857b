// How `server` builds a tree, shown on one that only looks like PostgreSQL's. Its initdb says what
// it was built from and fails, which ends each run.
#include <csignal>
#include <filesystem>

#include "tests/support/catch.hpp"
#include "tests/support/real_server.hpp"

namespace shmlab::test {
namespace {

using Catch::Contains;

constexpr const char* mock_tree = R"(
mkdir -p tree/contrib/extra tree/src/backend/snowball tree/src/timezone tree/src/interfaces/libpq \
  tree/src/bin/initdb tree/src/bin/pgbench tree/src/bin/psql tree/src/pl/plpgsql
cd tree
for folder in $(find contrib src -type d -empty); do echo 'install:' >$folder/Makefile; done
echo '*.o' >.gitignore
printf '%s\n' '#!/bin/sh' "PACKAGE_STRING='PostgreSQL 17.0'" 'echo configured "$@"' \
  'case $* in *--nonsense*) echo "WARNING: unrecognized options: --nonsense" ;; esac' >configure
cd src/backend
printf '%s\n' '#include <stdio.h>' 'extern const char* word;' \
  'int main(void) { printf("built with %s\n", word); return 1; }' >main.c
echo 'const char* word = "plain";' >word.c
printf '%s\n' 'generated-headers:' '%.o: %.c; echo compiling $<; sh pause.sh; gcc -c $<' \
  'install: main.o word.o; mkdir -p $(DESTDIR)/postgres/bin; gcc $^ -o $(DESTDIR)/postgres/bin/initdb' >Makefile
: >pause.sh
)";

class MockLab : public ServerLab {
 public:
  MockLab() {
    REQUIRE(shell(mock_tree).status == 0);
    write_patch("one.patch", "tree", "src/backend/word.c", "s/plain/one/");
  }

  static std::string shmlab(const std::string& arguments) {
    return "export XDG_CACHE_HOME=$PWD/cache; exec shmlab " + arguments;
  }
  Outcome run(const std::string& flags) const { return shell(shmlab("run server " + flags)); }
  std::string refusal(const std::string& flags) const {
    const Outcome outcome = run(flags);
    CAPTURE(flags, outcome.err);
    CHECK(outcome.status == 2);
    return outcome.err;
  }
  std::string log() const { return read_file(folder().path("cache/shmlab/build.log")); }
};

}  // namespace

TEST_CASE("a tree is built from a folder, a tarball, a revision and a series", "[building]") {
  const MockLab lab;
  REQUIRE(lab.shell(R"(
    mkdir series && sed 's/one/two/; s/plain/one/' one.patch >series/10-two.diff
    sed 's/$/\r/' one.patch | gzip >series/9-one.patch.gz
    tar czf tree.tar.gz tree && cp -r tree clone && cd clone && git init -q && git add . &&
    git -c user.name=test -c user.email=test@localhost commit -qm first &&
    sed -i s/plain/edited/ src/backend/word.c)")
              .status == 0);
  const std::string before = lab.shell("ls -lR --full-time tree").out;
  CHECK_THAT(lab.run("--tree tree").err, Contains("built with plain"));
  CHECK_THAT(lab.run("--tree tree --patch one.patch").err, Contains("built with one"));
  CHECK_THAT(lab.run("--tree tree.tar.gz --patch series").err, Contains("built with two"));
  CHECK_THAT(lab.run("--tree clone").err, Contains("built with edited"));
  CHECK_THAT(lab.run("--tree clone --revision HEAD").err, Contains("built with plain"));
  CHECK_THAT(lab.run("--tree tree --configure --enable-cassert").err,
             Contains("with --enable-cassert"));
  CHECK_THAT(lab.log(), Contains("configured") && Contains("--enable-cassert"));
  CHECK(lab.shell("ls -lR --full-time tree").out == before);
  CHECK(lab.leftovers().empty());
}

TEST_CASE("only what has changed is built again", "[building]") {
  const MockLab lab;
  lab.run("--tree tree");
  CHECK_THAT(lab.log(), Contains("configured") && Contains("compiling main.c"));
  lab.shell("touch tree/src/backend/main.c tree/src/backend/stale.o tree/notes.txt");
  CHECK_THAT(lab.run("--tree tree").err, !Contains("making a plain build"));
  lab.shell("sed -i s/plain/edited/ tree/src/backend/word.c");
  CHECK_THAT(lab.run("--tree tree").err, Contains("built with edited"));
  CHECK_THAT(lab.log(),
             Contains("compiling word.c") && !Contains("main.c") && !Contains("configured"));
}

TEST_CASE("what cannot be built is refused with its cause", "[building]") {
  const MockLab lab;
  lab.write_patch("broken.patch", "tree", "src/backend/word.c", "s/const/wrong/");
  lab.shell(
      "sed s/plain/other/ one.patch >stale.patch; cp -r tree old; sed -i s/17.0/12.9/ "
      "old/configure");
  const std::string log = lab.folder().path("cache/shmlab/build.log");
  CHECK_THAT(lab.refusal("--tree tree --patch stale.patch"),
             Contains("stale.patch does not apply") && Contains("word.c: Hunk #1 FAILED") &&
                 Contains(log));
  lab.write_patch("fuzzy.patch", "tree", "src/backend/main.c", "s/extern/extern  /");
  lab.shell("sed -i s/stdio/other/ fuzzy.patch");
  CHECK_THAT(lab.refusal("--tree tree --patch fuzzy.patch"), Contains("does not apply"));
  CHECK_THAT(lab.refusal("--tree tree --patch broken.patch"),
             Contains("word.c:1:") && Contains(log));
  CHECK_THAT(lab.refusal("--tree tree --patch absent.patch"), Contains("absent.patch"));
  CHECK_THAT(lab.refusal("--tree tree --configure --nonsense"), Contains("has no flag --nonsense"));
  CHECK_THAT(lab.refusal("--tree tree --revision HEAD"), Contains("not a git tree"));
  CHECK_THAT(lab.refusal("--tree old"), Contains("release 12.9"));
  CHECK_THAT(lab.refusal("--tree tree/src"), Contains("not PostgreSQL's source"));
  CHECK_THAT(lab.refusal("--tree one.patch"), Contains("tar cannot unpack"));
  CHECK_THAT(lab.refusal(""), Contains("needs --tree"));
  CHECK_THAT(lab.refusal("--tree tree --set port=1"), Contains("port"));
  CHECK_THAT(lab.refusal("--tree tree --think 1us"), Contains("no effect"));
  const Outcome bare = lab.shell("PATH=$(dirname $(command -v shmlab)); " +
                                 MockLab::shmlab("run server --tree tree"));
  CHECK(bare.status == 2);
  CHECK_THAT(bare.err, Contains("not installed here: gcc, make"));
}

TEST_CASE("a build that is killed leaves nothing, and is never used", "[building]") {
  const MockLab lab;
  const std::string paused = lab.folder().path("paused");
  lab.folder().write(
      "tree/src/backend/pause.sh",
      fmt::format("if mkdir '{0}'; then echo junk >word.o; cd '{0}'; sleep 1000; fi", paused));
  Started run(lab.line(MockLab::shmlab("run server --tree tree")));
  REQUIRE(eventually([&] { return std::filesystem::exists(paused); }));
  kill(run.pid(), GENERATE(SIGKILL, SIGINT));
  run.wait();
  CHECK(eventually([&] { return lab.leftovers().empty(); }));
  CHECK_THAT(lab.run("--tree tree").err, Contains("built with plain"));
}

TEST_CASE("the cache is listed, limited and cleared", "[building]") {
  const MockLab lab;
  lab.run("--tree tree");
  lab.run("--tree tree --patch one.patch");
  const auto listed = [&] { return lab.shell(MockLab::shmlab("cache")).out; };
  CHECK_THAT(listed(), Contains("from tree\n") && Contains("with one.patch"));
  lab.shell("export SHMLAB_CACHE_LIMIT=1kB; " +
            MockLab::shmlab("run server --tree tree --configure -q"));
  CHECK_THAT(listed(), Contains("with -q") && !Contains("one.patch"));
  CHECK(lab.shell(MockLab::shmlab("cache clear")).status == 0);
  CHECK_THAT(listed(), !Contains("build of"));
}

}  // namespace shmlab::test
