// Other people's figures, beside ours.
#pragma once

#include "client/report/grid.hpp"

namespace shmlab {

// A published figure, and its ratio to the first that was taken under the same conditions.
struct PublishedGain {
  const ExperimentInfo::Figure* figure;
  const ExperimentInfo::Figure* baseline;
  double ratio;  // Above 1 is better.

  std::string conditions() const;  // "496 clients"
};

std::vector<PublishedGain> published_gains(const Comparison& comparison);
// Ours between the same two steps, if they were run under those conditions.
std::optional<Judgement> our_gain(const Grid& grid, const PublishedGain& gain);

// " (published: 1.54x)", or nothing.
std::string published_gain_in_words(const Grid& grid, const Strip& alternative);

void add_published_words(Document& document, const Grid& grid);
void add_published_table(Document& document, const Grid& grid);

}  // namespace shmlab
