#include "client/report/rivalry.hpp"

#include <fmt/format.h>

#include <cmath>

#include "client/report/columns.hpp"
#include "client/report/figures.hpp"
#include "client/report/published.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

using Outcome = Judgement::Outcome;
using Reason = Judgement::Reason;

double merit_of(const GridEntry* entry) {
  if (entry->judgement && entry->judgement->ratio) return entry->judgement->ratio->value;
  return entry->is(Outcome::faster) ? HUGE_VAL : 0;
}

// How one alternative fared against the reference, over all levels.
struct Record {
  // In the order in which they are told.
  enum Kind : uint8_t {
    wins,
    wins_in_places,
    mixed,
    loses,
    same,
    close,
    noisy,
    untried,
    unjudged,
    failed
  };

  Record(const Grid& grid, const Strip& own, const Strip& reference) : alternative(&own) {
    for (const GridEntry* entry : own.entries) {
      if (entry->against == nullptr ||
          &grid.alternatives[entry->against->alternative] != &reference)
        continue;
      judged.push_back(entry);
      if (entry->is(Outcome::faster)) better.push_back(entry);
      if (entry->is(Outcome::slower)) worse.push_back(entry);
    }
  }

  Kind kind() const {
    const auto has_failed = [](const GridEntry* entry) { return entry->point().failed(); };
    if (std::ranges::any_of(alternative->entries, has_failed)) return failed;
    if (!better.empty())
      return !worse.empty() ? mixed : better.back() == judged.back() ? wins : wins_in_places;
    if (!worse.empty()) return loses;
    Kind vaguest = is_partly_unjudged() ? unjudged : same;
    for (const GridEntry* entry : judged) {
      const Judgement& judgement = entry->judgement.value();
      const Kind own = judgement.ratio && !judgement.ratio->low ? untried
                       : judgement.reason == Reason::too_noisy  ? noisy
                       : judgement.reason == Reason::unresolved ? close
                                                                : same;
      vaguest = std::max(vaguest, own);
    }
    return vaguest;
  }

  // Then its figures may show more than its verdicts do.
  bool is_partly_unjudged() const { return judged.size() < alternative->entries.size(); }

  // A known wrong strategy never leads.
  double best_merit() const {
    if (kind() > mixed || better.front()->point().is_known_wrong()) return 0;
    return merit_of(std::ranges::max(better, {}, merit_of));
  }

  const Strip* alternative;
  GridEntries judged;
  GridEntries better;
  GridEntries worse;
};

class Rivalry {
 public:
  explicit Rivalry(const Grid& grid)
      : grid_(grid), quantity_(grid.comparison.ranked_by), reference_(grid.reference()) {
    for (const Strip& alternative : grid.alternatives) {
      if (&alternative != &reference_) records_.emplace_back(grid, alternative, reference_);
    }
  }

  std::string in_words() const {
    const Record& leader = *std::ranges::max_element(records_, {}, &Record::best_merit);
    if (records_.size() == 1) return told_fully(leader) + ".";
    if (leader.best_merit() > 0) return told_fully(leader) + ". " + told_briefly(&leader);
    const auto any = [&](auto wanted) {
      return std::ranges::any_of(records_, wanted, &Record::kind);
    };
    const std::string rival = reference_.in_sentence() + in_what();
    if (!any([](Record::Kind kind) { return kind <= Record::noisy; }))
      return fmt::format("nothing can be judged against {}. {}", rival, told_briefly(nullptr));
    const bool a_wrong_one_wins = any([](Record::Kind kind) { return kind <= Record::mixed; });
    return fmt::format("nothing {}is clearly {} than {}. {}", a_wrong_one_wins ? "correct " : "",
                       better(), rival, told_briefly(nullptr));
  }

 private:
  std::string better() const { return quantity_.is_throughput() ? "faster" : "better"; }
  std::string worse() const { return quantity_.is_throughput() ? "slower" : "worse"; }
  std::string in_what() const {
    return quantity_.is_throughput() ? "" : " in " + quantity_.heading();
  }
  const std::string& level_of(const GridEntry* entry) const {
    return grid_.levels[entry->level].name;
  }

  // Where these entries are, unless that is everywhere or will be said anyway.
  std::string span_of(const GridEntries& some, const Record& record) const {
    if (some.size() == record.judged.size() || some.size() == 1) return "";
    const bool is_tail = std::equal(some.rbegin(), some.rend(), record.judged.rbegin());
    if (is_tail && grid_.level_headings.size() == 1 &&
        grid_.curve_through(*some.front()) == record.alternative->entries && grid_.sweeps_clients())
      return " from " + level_of(some.front());
    return fmt::format(" at {} of {} points", some.size(), record.judged.size());
  }

  // " from 8 clients, by up to 3.41x at 64 clients"
  std::string extent_of(const GridEntries& some, const Record& record) const {
    const bool is_gain = &some == &record.better;
    const GridEntry* most =
        is_gain ? std::ranges::max(some, {}, merit_of) : std::ranges::min(some, {}, merit_of);
    const std::string ratio = clear_ratio(most->judgement.value(), quantity_);
    const bool in_words = quantity_.better() == Better::less || !most->judgement.value().ratio;
    if (some.size() == 1) {
      const bool is_only = !record.is_partly_unjudged() && record.kind() != Record::mixed &&
                           std::ranges::none_of(record.judged, [](const GridEntry* each) {
                             return each->judgement.value().reason > Reason::no_difference;
                           });
      const std::string where =
          grid_.levels.size() == 1 ? "" : (is_only ? " only " : " ") + at(level_of(most));
      return fmt::format("{}, {} {}", where, in_words ? "with" : is_gain ? "by" : "at", ratio);
    }
    return fmt::format("{}, {} {} {}", span_of(some, record),
                       in_words  ? "with up to"
                       : is_gain ? "by up to"
                                 : "down to",
                       ratio, at(level_of(most)));
  }

  std::string told_fully(const Record& record) const {
    const std::string name = record.alternative->in_sentence();
    const std::string rival = reference_.in_sentence() + in_what();
    const std::string published = published_gain_in_words(grid_, *record.alternative);
    switch (record.kind()) {
      case Record::wins:
      case Record::wins_in_places:
        return fmt::format("{} is {} than {}{}{}", name, better(), rival,
                           extent_of(record.better, record), published);
      case Record::loses:
        return fmt::format("{} is {} than {}{}{}", name, worse(), rival,
                           extent_of(record.worse, record), published);
      case Record::mixed:
        return fmt::format("{} is {} than {}{}{}, but {}{}", name, better(), rival,
                           extent_of(record.better, record), published, worse(),
                           extent_of(record.worse, record));
      default:
        return unclear_in_words(record, name, rival) + published;
    }
  }

  static std::string unclear_in_words(const Record& record, const std::string& name,
                                      const std::string& rival) {
    constexpr std::array forms = {
        "{} shows no difference from {}",    "{} is too close to {} for the model to tell",
        "{} against {} is too noisy to say", "{} cannot be judged against {} from one trial",
        "{} cannot be judged against {}",    "{} FAILED, in its comparison with {}"};
    if (record.kind() != Record::unjudged || record.judged.empty())
      return fmt::format(fmt::runtime(forms.at(record.kind() - Record::same)), name, rival);
    return fmt::format(
        "{} does not clearly differ from {} at the {} of {} points that can be judged", name, rival,
        record.judged.size(), record.alternative->entries.size());
  }

  // "Also faster: 9.6 and 14; too noisy to say: 18."
  std::string told_briefly(const Record* leader) const {
    constexpr size_t named_max = 4;
    const std::array<std::string, Record::failed + 1> labels = {
        (leader != nullptr ? "also " : "") + better(),
        better() + " in places",
        "both " + better() + " and " + worse(),
        worse(),
        "no difference",
        "too close to tell",
        "too noisy to say",
        "only one trial",
        "no verdict",
        "FAILED"};
    std::map<Record::Kind, std::vector<std::string>> names;
    GridEntries losses;
    for (const Record& record : records_) {
      if (&record != leader) names[record.kind()].push_back(record.alternative->in_sentence());
      if (record.kind() == Record::loses)
        losses.insert(losses.end(), record.worse.begin(), record.worse.end());
    }
    std::vector<std::string> clauses;
    for (const auto& [kind, each] : names) {
      clauses.push_back(
          labels.at(kind) + ": " +
          (each.size() <= named_max ? listed(each) : fmt::format("{} others", each.size())));
      if (kind != Record::loses || leader != nullptr) continue;
      const Judgement& worst = std::ranges::min(losses, {}, merit_of)->judgement.value();
      clauses.back() +=
          (losses.size() > 1 ? ", at worst " : ", at ") + clear_ratio(worst, quantity_);
    }
    return capitalised(join(clauses, "; ")) + ".";
  }

  const Grid& grid_;
  const Quantity& quantity_;
  const Strip& reference_;
  std::vector<Record> records_;
};

}  // namespace

std::string rivalry_in_words(const Grid& grid) { return Rivalry(grid).in_words(); }

}  // namespace shmlab
