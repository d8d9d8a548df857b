// The parts of a report. Each is offered every comparison, and adds nothing where it has nothing to
// say. describe.cpp lists them in order.
#pragma once

#include "client/report/comparison.hpp"

namespace shmlab {

void add_point_in_depth(Document& document, const Comparison& comparison);  // If there is just one.
void add_ranking(Document& document, const Comparison& comparison);         // If there are more.
void add_check_outcomes(Document& document, const Comparison& comparison);
void add_published(Document& document, const Comparison& comparison);
void add_changes(Document& document, const Comparison& comparison);  // Since --baseline.
void add_verdict_words(Document& document, const Comparison& comparison);

void add_story(Document& document, const Violation& violation);
std::string operation_of(const Comparison& comparison);  // "transaction"
// One sentence or two on how a group's points compare.
std::string verdict_in_words(const Comparison& comparison, const Group& group);

// The whole report.
Document describe(const Json& result);
// The result's warnings and its points', without repeats.
std::vector<std::string> warnings_in(const Json& result);

}  // namespace shmlab
