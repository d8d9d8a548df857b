// The parts of a report. Each is offered every comparison, and adds nothing where it has nothing to
// say. describe.cpp lists them in order.
#pragma once

#include "client/report/grid.hpp"

namespace shmlab {

enum class Depth : uint8_t {
  answer,
  columns,  // A row for each point takes the place of the answer's table.
  details,
};

using Sentences = std::vector<std::string>;

struct Answer {
  std::string origin;  // Of its figures, if they are speeds.
  std::string words;
};

Answer answer_of(const Grid& grid);
std::string origin_of(const Comparison& comparison);  // "PREDICTED for xeon-4s32c"
std::string limit_in_words(const Comparison& comparison, const Point& point);
Sentences trust_in(const Grid& grid, bool in_full);
// "9.4 from 64 clients; 9.6 and 18 at 128". Nothing for all points.
std::string points_in_words(const Grid& grid, const GridEntries& entries);
// Unless they are wanted `exactly`, those that differ only in their numbers are one.
std::vector<std::string> warnings_of(const Grid& grid, bool exactly);
std::vector<std::string> warnings_in(const Result& result);  // All, each with its experiment.

// What follows the answer: the table, its warnings, the limits and any violation.
void add_evidence(Document& document, const Grid& grid, Depth depth);
void add_details(Document& document, const Grid& grid);  // What --details adds to that.

void add_limits(Document& document, const Grid& grid);
void add_point_in_depth(Document& document, const Comparison& comparison, bool with_zeros);
void add_point_rows(Document& document, const Grid& grid);
void add_prediction(Document& document, const Comparison& comparison, bool with_zeros);
void add_check_outcomes(Document& document, const Comparison& comparison);
void add_changes(Document& document, const Comparison& comparison);  // Since --baseline.
void add_story(Document& document, const Point& point, const Violation& violation);

// Each wait's share of the clients' time, largest first.
std::vector<std::pair<double, std::string>> waits_of(const Point& point);
std::vector<std::pair<double, std::string>> time_split_of(const Point& point);  // A prediction's.
constexpr std::string_view unaccounted_time = "the rest: working, idle or off the CPU";

void add_overall(Document& document, const Result& result);  // Regressions, and an interruption.
Document describe(const Result& result, Depth depth);        // The whole report.

}  // namespace shmlab
