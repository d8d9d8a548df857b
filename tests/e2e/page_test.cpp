// How a report's page behaves for its reader, in each browser.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tests/support/browser.hpp"
#include "tests/support/catch.hpp"

namespace shmlab::test {
namespace {

using Catch::Contains;
using Key = Browser::Key;

constexpr int desktop = 1280;
constexpr int phone = 390;

// "old" collapses, so that its line is far below the other's.
constexpr const char* study = R"(
title = "A study"
machine = "epyc-2s192c"
repeat = 2
[[experiment]]
title = "Queries"
workload = "pgbench"
scale = 1
duration = "300us"
clients = [1, 8, 128, 192]
columns = ["p50", "mean", "fairness", "cpu", "hits/op", "snapshots/op", "cas_retries/op", "context_switches/op", "hit_ratio"]
published-unit = "tps"
step = [{label = "old", postgres = "9.4", published = 1000},
        {label = "new", postgres = "best", published = 1540}]
[[experiment]]
title = "Locks"
workload = "lock"
ops = 300
clients = [2, 8]
rank = "cpu"
lwlock = ["spinlock", "atomic"]
)";

const std::string& study_page() {
  static const std::string page = [] {
    const TempFolder folder;
    return shell("shmlab compare --details --format html " + folder.write("study.toml", study)).out;
  }();
  return page;
}

Json spec_of(Browser& browser, const std::string& title) {
  return browser.run(
      fmt::format("return all('canvas').map((each) => JSON.parse(each.dataset.chart)).find((spec) "
                  "=> spec.title.startsWith('{}'))",
                  title));
}

void check_the_top(Browser& browser) {
  const Json answers = browser.run("return all('header .verdict').map((each) => each.innerText)");
  REQUIRE(answers.size() == 2);
  CHECK_THAT(answers[0], Contains("Queries") && Contains("(published: 1.54x)"));
  CHECK_THAT(answers[1], Contains("Locks") && Contains("CPU time per op"));
  CHECK_THAT(browser.run("return all('.trust')[0].innerText"), Contains("an unchecked estimate"));
  CHECK(browser.run("return all('.trust')[0].getBoundingClientRect().bottom < innerHeight") ==
        true);
  CHECK(browser.run("return all('section canvas, section table')[0].localName") == "canvas");
}

void check_the_charts(Browser& browser) {
  const Json throughput = spec_of(browser, "Throughput");
  CHECK(throughput["landmark"]["at"] == 191);  // With drivers and the background, on 384 CPUs.
  CHECK(spec_of(browser, "CPU time per op")["series"][1]["marks"][0].contains("interval"));
  CHECK(browser.run("return all('.published td').length") > 0);
  CHECK(browser.run("return all('.published td').some((each) => getComputedStyle(each).fontStyle "
                    "!= 'normal')") == false);
  CHECK(browser.run("return getComputedStyle(all('section td')[0]).fontStyle") == "italic");
}

double top_of_axis(Browser& browser) {
  return browser.run("return window.Chart.getChart(all('canvas')[0]).scales.y.max");
}

void check_the_keyboard(Browser& browser) {
  const auto has_focus = [&](const char* selector) {
    return browser.run(fmt::format("return document.activeElement == all('{}')[0]", selector)) ==
           true;
  };
  for (int presses = 0; presses < 10 && !has_focus("canvas"); ++presses) browser.press(Key::tab);
  REQUIRE(has_focus("canvas"));
  browser.press(Key::right);
  browser.press(Key::right);
  CHECK_THAT(browser.run("return all('output')[0].value"),
             Contains("clients 8 (predicted), old: ") && Contains("95% interval"));

  const double whole = top_of_axis(browser);
  browser.press(Key::tab);
  browser.press(Key::tab);
  browser.press(Key::enter);  // Hides "new".
  const double shortened = top_of_axis(browser);
  CHECK(shortened < whole / 2);
  browser.resize(desktop - 300);
  CHECK(top_of_axis(browser) == shortened);
  CHECK(browser.run("return window.Chart.getChart(all('canvas')[0]).isDatasetVisible(1)") == false);

  browser.press(Key::tab);
  REQUIRE(has_focus("button.save"));
  browser.press(Key::enter);
  CHECK_THAT(browser.downloaded("throughput-transactions-a-second.png").substr(0, 4),
             Catch::Equals("\x89PNG"));
}

void check_a_phone(Browser& browser) {
  browser.resize(phone);
  CHECK(browser.run("return document.documentElement.scrollWidth <= innerWidth") == true);
  const Json gaps = browser.run(R"(
    const { x } = window.Chart.getChart(all("canvas")[0]).scales;
    const edge = ({ value, label }, side) => x.getPixelForValue(value) + side * x.ctx.measureText(label).width / 2;
    x.ctx.font = `12px ${window.Chart.defaults.font.family}`;
    return x.ticks.slice(1).map((tick, before) => edge(tick, -1) - edge(x.ticks[before], 1));)");
  REQUIRE(gaps.size() >= 2);
  for (const Json& gap : gaps) CHECK(gap.get<double>() > 3);
  const Json scrolled = browser.run(R"(
    const table = all("details[open] .table")[0];
    table.scrollLeft = 10000;
    const key = table.querySelector("tbody .key");
    return [table.scrollLeft, key.getBoundingClientRect().left - table.getBoundingClientRect().left, key.textContent];)");
  CHECK(scrolled[0].get<double>() > 100);
  CHECK(scrolled[1].get<double>() == Approx(0).margin(1));
  CHECK_THAT(scrolled[2], Contains("1") && Contains("old"));
}

// Any word may have been broken to fit.
void check_paper(Browser& browser) {
  const auto without_spaces = [](std::string text) {
    std::erase_if(text, [](unsigned char each) { return std::isspace(each) != 0; });
    return text;
  };
  const std::string printed = without_spaces(browser.printed_text());
  const Json headings =
      browser.run("return all('details[open] thead th').map((each) => each.textContent)");
  REQUIRE(headings.size() > 15);
  for (const Json& heading : headings)
    CHECK(printed.find(without_spaces(heading)) != std::string::npos);
}

}  // namespace

TEST_CASE("a page can be read, worked by keyboard, saved, printed and held in a hand", "[html]") {
  const std::string name = GENERATE("chromium", "firefox");
  CAPTURE(name);
  const std::unique_ptr<Browser> browser = Browser::named(name);
  browser->open(study_page());
  browser->resize(desktop);
  check_the_top(*browser);
  check_the_charts(*browser);
  check_paper(*browser);
  check_the_keyboard(*browser);
  check_a_phone(*browser);
  CHECK(browser->run("return window.complaints") == Json::array());

  const TempFolder folder;
  shell("shmlab check gather --latch unfenced --output " + folder.path("story.html"));
  browser->open(read_file(folder.path("story.html")));
  const Json notes = browser->run(R"(
    return all(".lines span").filter((line) => line.textContent.includes("<-")).map((line) => {
      const range = document.createRange();
      range.selectNodeContents(line);
      return range.getBoundingClientRect().right;
    });)");
  REQUIRE(!notes.empty());
  for (const Json& right : notes) CHECK(right.get<double>() <= phone);
  const std::string replay = browser->run("return all('main pre').pop().textContent");
  CHECK_THAT(replay, Catch::StartsWith("shmlab check gather") && !Contains("--output"));
  CHECK_THAT(shell(replay).out, Contains("lost wake-up"));
}

TEST_CASE("each point's hottest line has a layer of its own", "[html]") {
  Json result =
      result_of("compare lock --clients 2,3,4,5,6,7,8,9 --ops 50 --repeat 1 --machine xeon-4s32c");
  for (Json& point : result["points"]) {
    const double clients = point["settings"]["clients"];
    point["prediction"]["hottest_lines"][0]["name"] = fmt::format("hottest of {}", clients);
  }
  const TempFolder folder;
  const std::unique_ptr<Browser> browser = Browser::named("chromium");
  browser->open(
      shell("shmlab report --format html " + folder.write("result.json", result.dump())).out);
  const std::string series = spec_of(*browser, "Hottest cache lines")["series"].dump();
  for (int clients = 2; clients <= 9; ++clients)
    CHECK_THAT(series, Contains(fmt::format("hottest of {}", clients)));
}

}  // namespace shmlab::test
