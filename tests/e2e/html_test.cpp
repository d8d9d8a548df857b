// What a report's page says and draws. page_test.cpp has how it behaves.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tests/support/browser.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::test {
namespace {

using Catch::Contains;

// What the page holds once its scripts have run, and what its canvases were told to draw.
constexpr const char* probe = R"(
return {
  title: document.title,
  text: document.body.innerText,
  tags: all("*").map((each) => each.localName),
  verdicts: all("header .verdict").map((each) => each.textContent.trim()),
  complaints: window.complaints,
  charts: all("canvas").map((canvas) => {
    const drawn = window.Chart.getChart(canvas);
    return {
      ...JSON.parse(canvas.dataset.chart),
      subtitle: drawn.options.plugins.subtitle.text.join(" "),
      datasets: drawn.data.datasets.map(({ data, borderDash }) => ({ data, borderDash })),
    };
  }),
};)";

struct Visit {
  Json page;
  bool complained;
};

Visit visit(const std::string& html, const std::string& browser_name = "chromium") {
  const std::unique_ptr<Browser> browser = Browser::named(browser_name);
  browser->open(html);
  const Json page = browser->run(probe);
  return {page, !page["complaints"].empty()};
}

std::string html_of(const std::string& files) {
  const Outcome outcome = shell("shmlab report --format html " + files);
  CAPTURE(outcome.err);
  REQUIRE_THAT(outcome.out, Contains("</html>"));
  return outcome.out;
}

std::vector<Json> charts_titled(const Json& page, const std::string& start) {
  std::vector<Json> charts;
  for (const Json& chart : page["charts"]) {
    if (chart["title"].get<std::string>().starts_with(start)) charts.push_back(chart);
  }
  return charts;
}

void check_throughput(const Json& chart, const Json& result) {
  for (size_t i = 0; i < 4; ++i) {
    const Json& point = result["points"][i];
    const Json& drawn = chart["datasets"][i / 2]["data"][i % 2];
    CHECK(chart["series"][i / 2]["name"] == point["settings"]["lwlock"]);
    CHECK(drawn["x"] == point["settings"]["clients"]);
    double figure = point["throughput"]["median"];
    if (i >= 2 && result["verdicts"][i - 2].value("reason", "") != "too noisy") {
      figure = result["points"][i - 2]["throughput"]["median"].get<double>() *
               result["verdicts"][i - 2]["ratio"].get<double>();
    }
    CHECK(drawn["y"].get<double>() == Approx(figure));
  }
}

}  // namespace

TEST_CASE("a report draws the result's figures, and keeps predictions apart", "[html]") {
  const std::string compare = "compare lock --lwlock spinlock,atomic --clients 1,4 --ops 200";
  const Json measured = result_of(compare + " --repeat 2");
  const Json predicted = result_of(compare + " --machine xeon-4s32c");
  const TempFolder folder;
  const auto [page, complained] = visit(html_of(folder.write("a.json", measured.dump()) + " " +
                                                folder.write("b.json", predicted.dump())));
  CHECK_FALSE(complained);
  CHECK_THAT(page["verdicts"][0], Contains("Measured on") && Contains("spinlock"));
  CHECK_THAT(page["verdicts"][1], Contains("PREDICTED for xeon-4s32c"));
  CHECK_THAT(page["text"], Contains(measured["command"]) && Contains(predicted["command"]) &&
                               Contains(measured["host"]["kernel"]));

  const std::vector<Json> throughput = charts_titled(page, "Throughput");
  REQUIRE(throughput.size() == 2);
  check_throughput(throughput[0], measured);
  check_throughput(throughput[1], predicted);
  CHECK(throughput[0]["series"][0]["marks"][0]["interval"]["high"].get<double>() ==
        Approx(measured["points"][0]["throughput"]["high"].get<double>()));
  CHECK_FALSE(throughput[1].contains("landmark"));  // It would lie far beyond 4 clients.
  CHECK_THAT(throughput[0]["subtitle"], Catch::StartsWith("lock, measured on"));
  CHECK_THAT(throughput[1]["subtitle"], Contains("PREDICTED"));
  CHECK(throughput[0]["datasets"][0]["borderDash"].empty());
  CHECK_FALSE(throughput[1]["datasets"][0]["borderDash"].empty());
  CHECK(charts_titled(page, "Latency").size() == 2);
  CHECK(charts_titled(page, "Where").size() == 2);
  CHECK(charts_titled(page, "Hottest cache lines").size() == 1);
}

TEST_CASE("a comparison of sizes on a trace is drawn as its miss-ratio curve", "[html][sizing]") {
  const Outcome outcome = shell(
      "(seq 100; seq 100) | shmlab compare buffers --trace - --buffers 64,128 --policy clock,lru "
      "--format html");
  const auto [page, complained] = visit(outcome.out);
  CHECK_FALSE(complained);
  REQUIRE(page["charts"].size() == 1);
  const Json& curve = page["charts"][0];
  CHECK(curve["series"][1]["name"] == "lru");
  CHECK(curve["series"][1]["marks"][1]["place"] == "1MB");
  CHECK(curve["datasets"][1]["data"][1]["x"] == 128);
  CHECK(curve["datasets"][1]["data"][1]["y"] == 0.5);
}

TEST_CASE("markup in a name stays text, beside published figures", "[html]") {
  const std::string name = R"(="a'&amp; </script></title><img src=x.png><i>)";
  const TempFolder folder;
  const std::string trace = folder.write("=\"'><img src=y.png>.txt", "1\n2\n1\n");
  const std::string scenario = folder.write("<i>.toml", fmt::format(R"(
title = '''{0}'''
workload = "buffers"
trace = '''{1}'''
repeat = 1
[[experiment]]
title = '''{0}'''
published-unit = "ms"
published-on = '''{0}'''
step = [{{label = "old", sweep = "spinlock", published = 300}},
        {{label = '''{0}''', sweep = "atomic", published = 200}}]
)",
                                                                    name, trace));
  shell(fmt::format("shmlab compare '{}' --output {}", scenario, folder.path("report.HTML")));
  const auto [page, complained] =
      visit(read_file(folder.path("report.HTML")), GENERATE("chromium", "firefox"));
  CHECK_FALSE(complained);
  CHECK(page["title"] == name);
  CHECK_THAT(page["text"],
             Contains(name) && Contains("<img src=y.png>.txt") && Contains("<i>.toml"));
  CHECK(std::ranges::count(page["tags"], Json("img")) == 0);
  CHECK(std::ranges::count(page["tags"], Json("i")) == 0);
  const std::vector<Json> published = charts_titled(page, "Gain");
  REQUIRE(published.size() == 1);
  CHECK(published[0]["labels"][0] == name + ", against old");
  CHECK(published[0]["datasets"][0]["data"][0] == 1.5);
}

TEST_CASE("a violation opens the report, and a page may fetch nothing", "[html]") {
  const Outcome outcome = shell("shmlab check gather --latch unfenced --format html");
  CHECK(outcome.status == 1);
  const auto [page, complained] = visit(outcome.out + "<img src=absent.png>");
  CHECK(complained);
  CHECK_THAT(page["verdicts"][0], Contains("found a violation"));
  CHECK_THAT(page["text"], Contains("shmlab check gather --latch unfenced --replay"));
}

}  // namespace shmlab::test
