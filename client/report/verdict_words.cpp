// A comparison's verdicts, in sentences.
#include <fmt/format.h>

#include "client/report/figures.hpp"
#include "client/report/sections.hpp"
#include "client/report/sizing.hpp"
#include "client/report/standings.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

using Outcome = Judgement::Outcome;

std::string variant_of(const Row& row) {
  return row.variant.empty() ? fmt::format("point {}", row.index + 1) : row.variant;
}

std::string why_same(const Verdict& verdict) {
  if (verdict.ratio && !verdict.ratio->low) return "cannot be judged from one trial";
  if (verdict.reason == Judgement::Reason::too_noisy) return "is too noisy to judge";
  if (verdict.reason == Judgement::Reason::unresolved)
    return "does not clearly differ by as much as the model resolves";
  return "shows no clear difference";
}

std::string judged_words(const Row& row, const Row& baseline, const Quantity& quantity) {
  const std::optional<Estimate>& ratio = row.verdict->ratio;
  if (row.verdict->verdict == Outcome::same) return why_same(*row.verdict);
  if (quantity.is_throughput()) {
    return fmt::format("is {}{}", row.verdict->verdict_name(),
                       ratio ? " (" + show_ratio(ratio->value) + ")" : "");
  }
  const bool more = quantity.of(*row.point) > quantity.of(*baseline.point);
  return fmt::format("has {}{} {}",
                     ratio ? show_ratio(std::max(ratio->value, 1 / ratio->value)) + " " : "",
                     more ? "more" : "less", quantity.heading());
}

std::string contention_words(const Group& group) {
  constexpr double worth_saying = 0.001;
  std::map<std::string, std::vector<std::string>> by_lock;
  for (const Row& row : group) {
    const std::optional<Contention> most = most_contended(*row.point);
    if (most && most->share.value_or(1) >= worth_saying)
      by_lock[most->lock].push_back(variant_of(row));
  }
  std::vector<std::string> phrases;
  for (const auto& [lock, variants] : by_lock) {
    phrases.push_back(variants.size() == group.size() ? lock : lock + " for " + join(variants));
  }
  return phrases.empty() ? "" : " The most contended lock is " + join(phrases, "; ") + ".";
}

std::string verdict_in_words(const Comparison& comparison, const Group& group) {
  const Quantity& quantity = comparison.ranked_by;
  const Row* baseline = baseline_of(group);
  std::vector<std::string> phrases;
  for (const Row* row : ranked(group)) {
    if (row != baseline)
      phrases.push_back(variant_of(*row) + " " + judged_words(*row, *baseline, quantity));
  }
  for (const Row& row : group) {
    if (row.point->failed()) {
      phrases.push_back(variant_of(row) + " failed");
    } else if (!row.point->unjudged.empty()) {
      phrases.push_back(variant_of(row) + " cannot be judged");
    }
  }
  if (phrases.empty()) return "";
  std::vector<std::string> setting;
  if (comparison.is_on(Engine::model)) setting.emplace_back("predicted");
  if (!group.front().conditions.empty()) setting.push_back("at " + group.front().conditions);
  if (baseline != nullptr) setting.push_back("against " + variant_of(*baseline));
  const std::string opening = setting.empty() ? "" : capitalised(join(setting)) + ": ";
  return opening + join(phrases, "; ") + "." + contention_words(group);
}

std::string extremes_in_words(const Comparison& comparison) {
  const Quantity& quantity = comparison.ranked_by;
  std::vector<const Row*> rows = comparison.rows();
  std::erase_if(rows,
                [&](const Row* row) { return row->point->failed() || !quantity.of(*row->point); });
  if (rows.size() < 2) return "";
  const auto value = [&](const Row* row) { return quantity.of(*row->point).value_or(0); };
  const auto [least, most] = std::ranges::minmax(rows, {}, value);
  return fmt::format("The {}{} ranges from {} ({}) to {} ({}).", comparison.predicted(),
                     quantity.heading(), show_in(quantity.unit(), value(least)), least->name(),
                     show_in(quantity.unit(), value(most)), most->name());
}

std::string tally_in_words(const Comparison& comparison) {
  std::map<Outcome, size_t> counts;
  for (const Row* row : comparison.rows()) {
    if (row->verdict != nullptr) ++counts[row->verdict->verdict];
  }
  return fmt::format(
      "Over all {}points against their baselines: {} better, {} worse, {} with no clear "
      "difference.",
      comparison.predicted(), counts[Outcome::faster], counts[Outcome::slower],
      counts[Outcome::same]);
}

// Of many alternatives it names only the best correct one, and any that failed or cannot be judged.
std::string brief_verdict(const Comparison& comparison, const Group& group) {
  constexpr size_t spelt_out_max = 3;
  std::vector<const Row*> rivals = ranked(group);
  std::erase_if(rivals, [](const Row* row) {
    return row->verdict == nullptr || row->point->is_known_wrong();
  });
  const bool shorten = group.size() > spelt_out_max && rivals.size() > 1;
  const Row* baseline = baseline_of(group);
  Group named;
  for (const Row& row : group) {
    if (!shorten || &row == baseline || &row == rivals.front() || row.point->failed() ||
        !row.point->unjudged.empty()) {
      named.push_back(row);
    }
  }
  std::string words = verdict_in_words(comparison, named);
  if (shorten) {
    words += fmt::format(" Of {} correct alternatives, {} has the best ratio.", rivals.size(),
                         variant_of(*rivals.front()));
  }
  // A verdict on some points must not pass for that on all.
  if (shorten || comparison.groups.size() > 1) words += " " + tally_in_words(comparison);
  return words;
}

std::string lone_point_in_words(const Comparison& comparison) {
  return fmt::format("The {}throughput is {} {}s a second.{}", comparison.predicted(),
                     show_number(Quantity::throughput().of(comparison.first()).value_or(0)),
                     comparison.operation(), contention_words(comparison.groups.front()));
}

}  // namespace

void add_verdict_words(Document& document, const Comparison& comparison) {
  constexpr size_t spelt_out_max = 30;
  const std::vector<const Row*> rows = comparison.rows();
  if (rows.size() < 2 || comparison.is_on(Engine::checker)) return;
  if (sizes_a_pool(comparison)) return add_sizing_words(document, comparison);
  if (comparison.groups.size() == rows.size() || comparison.ranked_by.better() == Better::neither) {
    return document.paragraph(extremes_in_words(comparison));
  }
  if (comparison.groups.size() <= spelt_out_max) {
    for (const Group& group : comparison.groups) {
      document.paragraph(verdict_in_words(comparison, group));
    }
    return;
  }
  document.paragraph(tally_in_words(comparison));
}

std::string headline_of(const Comparison& comparison) {
  const std::vector<const Row*> rows = comparison.rows();
  const auto failures =
      std::ranges::count_if(rows, [](const Row* row) { return row->point->failed(); });
  if (comparison.is_on(Engine::checker)) {
    const std::string where =
        rows.size() == 1 ? ""
        : failures == 0  ? fmt::format(" in {} configurations", rows.size())
                         : fmt::format(" in {} of {} configurations", failures, rows.size());
    return fmt::format("The checker found {} violation{}.", failures == 0 ? "no" : "a", where);
  }
  if (sizes_a_pool(comparison)) {
    if (std::string words = sizing_headline(comparison); !words.empty()) return words;
  }
  if (rows.size() == 1 && failures == 0) return lone_point_in_words(comparison);
  const Group* busiest = &comparison.groups.front();
  const auto load = [](const Group& group) {
    return std::pair(group.size() > 1, group.front().point->number(setting::clients));
  };
  for (const Group& group : comparison.groups) {
    if (load(group) > load(*busiest)) busiest = &group;
  }
  const bool is_judged = busiest->size() > 1 && comparison.ranked_by.better() != Better::neither;
  const std::string words =
      is_judged ? brief_verdict(comparison, *busiest) : extremes_in_words(comparison);
  return words.empty() ? fmt::format("{} of {} points failed.", failures, rows.size()) : words;
}

std::string capitalised(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

}  // namespace shmlab
