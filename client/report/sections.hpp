// The parts of a report. Each is offered every comparison, and adds nothing where it has nothing to
// say. describe.cpp lists them in order.
#pragma once

#include "client/report/comparison.hpp"

namespace shmlab {

void add_setup(Document& document, const Comparison& comparison);
void add_findings(Document& document, const Comparison& comparison);  // All of those below.

void add_point_in_depth(Document& document, const Comparison& comparison);  // If there is just one.
void add_ranking(Document& document, const Comparison& comparison);         // If there are more.
void add_check_outcomes(Document& document, const Comparison& comparison);
void add_prediction(Document& document, const Comparison& comparison);
void add_published(Document& document, const Comparison& comparison);
void add_changes(Document& document, const Comparison& comparison);  // Since --baseline.
void add_release_differences(Document& document, const Comparison& comparison);
void add_verdict_words(Document& document, const Comparison& comparison);

void add_story(Document& document, const Violation& violation);
// The one thing to say of a whole comparison.
std::string headline_of(const Comparison& comparison);
std::string capitalised(std::string text);

// Each wait's share of the clients' time, largest first.
std::vector<std::pair<double, std::string>> waits_of(const Point& point);
std::vector<std::pair<double, std::string>> time_split_of(const Point& point);  // A prediction's.
constexpr std::string_view unaccounted_time = "the rest: working, idle or off the CPU";

// Both ratios are to the group's first point that has a published number, and above 1 is better.
struct PublishedRatio {
  const Row* baseline;
  std::optional<double> theirs;
};
PublishedRatio published_ratio(const Comparison& comparison, const Group& group, const Row& row);
std::optional<Judgement> our_ratio(const Comparison& comparison, const Row& row,
                                   const Row& baseline);

void add_conclusion(Document& document, const Result& result);  // Regressions and warnings.
// The whole report.
Document describe(const Result& result);
// The result's warnings and its points', without repeats.
std::vector<std::string> warnings_in(const Result& result);

}  // namespace shmlab
