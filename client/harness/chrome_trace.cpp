#include "client/harness/chrome_trace.hpp"

#include <algorithm>
#include <utility>

#include "config/base/text.hpp"
#include "shm/stats/activity.hpp"

namespace shmlab {
namespace {

using Kind = TimelineEvent::Kind;

// All names are the program's own, so nothing here needs escaping.
class TraceWriter {
 public:
  TraceWriter(const Catalog& catalog, Nanoseconds begin, Nanoseconds end)
      : catalog_(catalog), begin_(begin), end_(end) {}

  void add_process(const ProcessTimeline& timeline, const std::map<ProcNumber, std::string>& names,
                   std::string_view suffix) {
    pid_ = timeline.process.number;
    label("process_name", 0, timeline.process.name() + std::string(suffix));
    label("thread_name", waits_track, "waits");
    open_.assign(1, {});
    for (const TimelineEvent& event : timeline.events) {
      if (event.kind == Kind::none || event.time > end_) break;
      if (event.kind == Kind::wait_began) open_[waits_track] = event;
      if (event.kind == Kind::wait_ended) close(waits_track, event.time);
      if (event.kind == Kind::acquired) open_[free_hold_track()] = event;
      if (event.kind == Kind::released) end_hold(event);
      if (event.kind == Kind::woke && event.time >= begin_) add_wake(event, names);
    }
    for (size_t track = 0; track < open_.size(); ++track) close(track, end_);
  }

  std::string finish() const {
    return "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n" + join(lines_, ",\n") + "\n]}\n";
  }

 private:
  static constexpr size_t waits_track = 0;

  static double in_us(Nanoseconds time) { return static_cast<double>(time) / microsecond; }

  // Slices on one track must nest, and holds need not, so each open hold has a track to itself.
  size_t free_hold_track() {
    for (size_t track = waits_track + 1; track < open_.size(); ++track) {
      if (open_[track].kind == Kind::none) return track;
    }
    label("thread_name", open_.size(), fmt::format("holds {}", open_.size()));
    open_.emplace_back();
    return open_.size() - 1;
  }

  // A hold that began before the window has no event of its own, and is left out.
  void end_hold(const TimelineEvent& release) {
    for (size_t track = open_.size() - 1; track > waits_track; --track) {
      if (open_[track].kind != Kind::none && open_[track].lock == release.lock) {
        return close(track, release.time);
      }
    }
  }

  void close(size_t track, Nanoseconds time) {
    const TimelineEvent opened = std::exchange(open_[track], {});
    if (opened.kind == Kind::none || time < begin_) return;
    if (opened.kind == Kind::acquired && opened.time < begin_) return;
    const Nanoseconds from = std::max(opened.time, begin_);
    const Activity::Lock lock = Activity::Lock::of(opened.lock, catalog_);
    lines_.push_back(fmt::format(
        R"({{"ph":"X","cat":"{}","name":"{}{}","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f},)"
        R"("args":{{"index":{},"mode":"{}"}}}})",
        track == waits_track ? "wait" : "hold", track == waits_track ? "wait: " : "", lock.event,
        pid_, tid_of(pid_, track), in_us(from - begin_), in_us(std::max(time, from) - from),
        lock.index, name_of(lock.mode)));
  }

  void add_wake(const TimelineEvent& event, const std::map<ProcNumber, std::string>& names) {
    const auto woken = names.find(event.other);
    lines_.push_back(fmt::format(
        R"({{"ph":"i","s":"t","cat":"wake","name":"wakes {}","pid":{},"tid":{},"ts":{:.3f}}})",
        woken == names.end() ? "a process of another run" : woken->second, pid_,
        tid_of(pid_, waits_track), in_us(event.time - begin_)));
  }

  void label(std::string_view kind, size_t track, const std::string& name) {
    lines_.push_back(
        fmt::format(R"({{"ph":"M","name":"{}","pid":{},"tid":{},"args":{{"name":"{}"}}}})", kind,
                    pid_, tid_of(pid_, track), name));
  }

  // Viewers take thread ids to be unique across processes.
  static size_t tid_of(ProcNumber pid, size_t track) { return size_t{pid} * 1000 + track; }

  const Catalog& catalog_;
  Nanoseconds begin_;
  Nanoseconds end_;
  ProcNumber pid_ = no_proc;
  std::vector<TimelineEvent> open_;  // By track.
  std::vector<std::string> lines_;
};

}  // namespace

std::string chrome_trace(const std::vector<ProcessTimeline>& timelines, const Catalog& catalog,
                         Nanoseconds begin, Nanoseconds end, Engine engine) {
  std::map<ProcNumber, std::string> names;
  for (const ProcessTimeline& timeline : timelines) {
    names[timeline.process.number] = timeline.process.name();
    const TimelineEvent& last = timeline.events.back();
    if (last.kind != Kind::none) end = std::min(end, last.time);
  }
  TraceWriter writer(catalog, begin, end);
  for (const ProcessTimeline& timeline : timelines) {
    writer.add_process(timeline, names, engine == Engine::model ? " (predicted)" : "");
  }
  return writer.finish();
}

}  // namespace shmlab
