#include "cli/parser.h"

#include <sstream>

#include <gtest/gtest.h>

#include "cli/bootstrap.h"

namespace keelson::cli {
namespace {

// Reports what it was given as its error, since a command has no other way out.
Result<> echo(const Arguments& arguments) {
  return fail("file={} id={} set={} loud={}", arguments.at("FILE"),
              arguments.get("--id").value_or("none"), fmt::join(arguments.all("--set"), "|"),
              arguments.has("--loud"));
}

std::string run(const std::vector<std::string>& words) {
  const Command program{
      .name = "tool",
      .options = {{.name = "--loud"}},
      .subcommands = {{.name = "echo",
                       .example = "tool echo a.txt",
                       .options = {{.name = "FILE", .required = true},
                                   {.name = "--id", .letter = 't', .value = "ID"},
                                   {.name = "--set", .value = "K=V", .repeatable = true}},
                       .run = echo}}};
  std::ostringstream help;
  const Result<int> outcome = dispatch(program, words, help);
  return outcome ? help.str() : outcome.error().message;
}

TEST(Parser, ReadsOptionsAsKafkasToolsDo) {
  EXPECT_EQ(run({"--loud", "echo", "--set", "a=[1,2]", "f", "--set=b=2"}),
            "file=f id=none set=a=[1,2]|b=2 loud=true");
  EXPECT_EQ(run({"echo", "f", "-t=abc"}), "file=f id=abc set= loud=false");
  EXPECT_EQ(run({"echo", "f", "-t", "-Xy"}), "file=f id=-Xy set= loud=false");
}

TEST(Parser, NamesTheMistakeAndTheHelp) {
  EXPECT_EQ(run({}), "name a command: echo; see `tool --help`");
  EXPECT_EQ(run({"ehco"}), "\"ehco\" is not a command; see `tool --help`");
  EXPECT_EQ(run({"echo", "--di"}), "\"--di\" is not an option here; see `tool echo --help`");
  EXPECT_EQ(run({"echo", "f", "g"}), "the argument \"g\" is one too many; see `tool echo --help`");
  EXPECT_EQ(run({"echo", "f", "-t", "1", "-t", "2"}),
            "--id is given twice; see `tool echo --help`");
}

TEST(Parser, HelpNeedsNoOtherArgumentAndHasAnExample) {
  EXPECT_NE(run({"echo", "--help"}).find("tool echo a.txt"), std::string::npos);
  EXPECT_NE(run({"--help"}).find("tool echo a.txt"), std::string::npos);
}

TEST(Bootstrap, TakesAddressesAsPeopleWriteThem) {
  Arguments arguments;
  EXPECT_FALSE(read_bootstrap(arguments));
  arguments.add("--bootstrap-server", {"a:1, PLAINTEXT://[::1]:2,"});
  EXPECT_EQ(read_bootstrap(arguments)->addresses, (std::vector<Address>{{"a", 1}, {"::1", 2}}));
  arguments.add("--bootstrap-controller", {"c:3"});
  EXPECT_FALSE(read_bootstrap(arguments));
}

}  // namespace
}  // namespace keelson::cli
