#include "tests/support/browser.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/support/processes.hpp"

namespace shmlab::test {
namespace {

constexpr int window_height = 900;

class Stream {
 public:
  Stream() = default;
  Stream(Descriptor in, Descriptor out) : in_(std::move(in)), out_(std::move(out)) {}

  void send(std::string_view text) const {
    while (!text.empty())
      text.remove_prefix(
          checked(write(out_.get(), text.data(), text.size()), "write to the browser"));
  }

  std::string take(size_t count) {
    while (unread_.size() < count) receive();
    std::string taken = unread_.substr(0, count);
    unread_.erase(0, count);
    return taken;
  }

  std::string take_until(char end) {
    while (unread_.find(end) == std::string::npos) receive();
    std::string taken = take(unread_.find(end) + 1);
    taken.pop_back();
    return taken;
  }

 private:
  void receive() {
    constexpr int limit_ms = 120'000;
    std::array<char, 65536> bytes = {};
    pollfd readable = {.fd = in_.get(), .events = POLLIN};
    const ssize_t count =
        poll(&readable, 1, limit_ms) == 1 ? read(in_.get(), bytes.data(), bytes.size()) : 0;
    if (count <= 0) throw RunError("the browser does not answer");
    unread_.append(bytes.data(), count);
  }

  Descriptor in_;
  Descriptor out_;
  std::string unread_;
};

// Its helpers must be gone before its profile is removed.
class Process {
 public:
  explicit Process(const std::string& command) : marked_(command) {}
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    for (const pid_t pid : marked_.living()) kill(pid, SIGKILL);
    marked_.leaves_nothing();
  }

 private:
  Marked marked_;
};

// The DevTools protocol, on a pair of pipes.
class Chromium final : public Browser {
 public:
  Chromium()
      : stream_(pipe_named("out"), pipe_named("in")),
        process_(fmt::format(
            "HOME={0} TMPDIR={0} exec $(command -v chromium || command -v chromium-browser) "
            "--headless {1} "
            "--disable-gpu --no-first-run --disable-sync --disable-background-networking "
            "--disable-component-update --disable-quic --host-resolver-rules='MAP * ~NOTFOUND' "
            "--user-data-dir={0}profile --remote-debugging-pipe 3<{0}in 4>{0}out",
            folder_.path(), geteuid() == 0 ? "--no-sandbox" : "")) {
    call("Browser.setDownloadBehavior", {{"behavior", "allow"}, {"downloadPath", folder_.path()}});
    const Json tab = call("Target.createTarget", {{"url", "about:blank"}});
    session_ = call("Target.attachToTarget",
                    {{"targetId", tab["targetId"]}, {"flatten", true}})["sessionId"];
    call("Page.enable", Json::object());
    call("Emulation.setFocusEmulationEnabled", {{"enabled", true}});
  }

  void press(Key key) override {
    constexpr std::array names = {"Tab", "Enter", "ArrowRight"};
    constexpr std::array codes = {9, 13, 39};
    for (const char* type : {"keyDown", "keyUp"}) {
      call("Input.dispatchKeyEvent", {{"type", type},
                                      {"key", names.at(static_cast<size_t>(key))},
                                      {"windowsVirtualKeyCode", codes.at(static_cast<size_t>(key))},
                                      {"text", key == Key::enter ? "\r" : ""}});
    }
  }

 private:
  Descriptor pipe_named(const std::string& name) const {
    checked(mkfifo(folder_.path(name).c_str(), 0600), "make a pipe");
    return Descriptor(
        checked(::open(folder_.path(name).c_str(), O_RDWR | O_CLOEXEC), "open a pipe"));
  }

  Json next() {
    Json message = Json::parse(stream_.take_until('\0'));
    has_loaded_ |= message.value("method", "") == "Page.loadEventFired";
    return message;
  }

  Json call(const std::string& method, const Json& parameters) {
    Json request = {{"id", ++last_id_}, {"method", method}, {"params", parameters}};
    if (!session_.empty()) request["sessionId"] = session_;
    stream_.send(request.dump() + '\0');
    Json reply = next();
    while (reply.value("id", 0) != last_id_) reply = next();
    if (reply.contains("error") || reply["result"].contains("exceptionDetails"))
      throw RunError("{}: {}", method, reply.dump());
    return reply["result"];
  }

  void navigate(const std::string& url) override {
    evaluate("0");  // Earlier loads have now been told of.
    has_loaded_ = false;
    call("Page.navigate", {{"url", url}});
    while (!has_loaded_) next();
  }
  Json evaluate(const std::string& promise) override {
    return call("Runtime.evaluate", {{"expression", promise},
                                     {"awaitPromise", true},
                                     {"returnByValue", true}})["result"]["value"];
  }
  void set_width(int width) override {
    call(
        "Emulation.setDeviceMetricsOverride",
        {{"width", width}, {"height", window_height}, {"deviceScaleFactor", 1}, {"mobile", false}});
  }
  std::string pdf_in_base64() override {
    return call("Page.printToPDF", {{"paperWidth", 8.27}, {"paperHeight", 11.69}})["data"];
  }

  Stream stream_;
  Process process_;
  std::string session_;
  int last_id_ = 0;
  bool has_loaded_ = false;
};

// Marionette, on the loopback port that this Firefox chooses.
class Firefox final : public Browser {
 public:
  Firefox() : process_(command()) {
    const std::string port_file = folder_.path("MarionetteActivePort");
    if (!eventually(
            [&] { return access(port_file.c_str(), R_OK) == 0 && !read_file(port_file).empty(); }))
      throw RunError("Firefox did not start");
    const sockaddr_in address = {.sin_family = AF_INET,
                                 .sin_port = htons(std::stoi(read_file(port_file))),
                                 .sin_addr = {htonl(INADDR_LOOPBACK)}};
    Descriptor link(checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "make a socket"));
    checked(connect(link.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
            "reach Firefox");
    Descriptor copy(fcntl(link.get(), F_DUPFD_CLOEXEC, 0));
    stream_ = {std::move(link), std::move(copy)};
    next();  // Its greeting.
    call("WebDriver:NewSession", Json::object());
  }

  void press(Key key) override {
    constexpr std::array codes = {"\uE004", "\uE006", "\uE014"};
    Json actions = Json::array();
    for (const char* type : {"keyDown", "keyUp"})
      actions.push_back({{"type", type}, {"value", codes.at(static_cast<size_t>(key))}});
    call("WebDriver:PerformActions",
         {{"actions", Json::array({{{"type", "key"}, {"id", "keys"}, {"actions", actions}}})}});
  }

 private:
  std::string command() const {
    const Json preferences = {{"marionette.port", 0},
                              {"network.dns.disabled", true},
                              {"browser.download.folderList", 2},
                              {"browser.download.dir", folder_.path()},
                              {"browser.download.alwaysOpenPanel", false},
                              {"toolkit.legacyUserProfileCustomizations.stylesheets", true}};
    std::string lines;
    for (const auto& [name, value] : preferences.items())
      lines += fmt::format("user_pref(\"{}\", {});\n", name, value.dump());
    folder_.write("user.js", lines);
    checked(mkdir(folder_.path("chrome").c_str(), 0700), "make a profile");
    // Its toolbars keep a window wider than a phone.
    folder_.write(
        "chrome/userChrome.css",
        ":root, body, #browser { min-width: 0 !important } #navigator-toolbox { display: none }");
    return fmt::format(
        "HOME={0} TMPDIR={0} exec $(command -v firefox-esr || command -v firefox) --headless "
        "--marionette --no-remote --profile {0}",
        folder_.path());
  }

  Json next() { return Json::parse(stream_.take(std::stoul(stream_.take_until(':')))); }

  Json call(const std::string& method, const Json& parameters) {
    const std::string request = Json::array({0, ++last_id_, method, parameters}).dump();
    stream_.send(fmt::format("{}:{}", request.size(), request));
    const Json reply = next();  // Its kind, the id, an error and a result.
    if (!reply[2].is_null()) throw RunError("{}: {}", method, reply[2].dump());
    return reply[3];
  }

  void navigate(const std::string& url) override { call("WebDriver:Navigate", {{"url", url}}); }
  Json evaluate(const std::string& promise) override {
    return call("WebDriver:ExecuteScript",
                {{"script", "return " + promise}, {"args", Json::array()}})["value"];
  }
  void set_width(int width) override {
    call("WebDriver:SetWindowRect", {{"width", width}, {"height", window_height}});
  }
  std::string pdf_in_base64() override {
    return call("WebDriver:Print",
                {{"page", {{"width", 21}, {"height", 29.7}}}, {"shrinkToFit", false}})["value"];
  }

  Process process_;
  Stream stream_;
  int last_id_ = 0;
};

}  // namespace

std::unique_ptr<Browser> Browser::named(const std::string& name) {
  if (name == "firefox") return std::make_unique<Firefox>();
  return std::make_unique<Chromium>();
}

// The page's policy turns any attempt to fetch into a violation.
void Browser::open(const std::string& html) {
  constexpr std::string_view head = "<head>";
  constexpr const char* listener = R"(<script>
window.complaints = [];
for (const kind of ["error", "securitypolicyviolation"])
  addEventListener(kind, (event) => complaints.push(event.message ?? event.blockedURI));
</script>)";
  const std::string page = std::string(html).insert(html.find(head) + head.size(), listener);
  navigate("file://" + folder_.write(fmt::format("page{}.html", ++pages_opened_), page));
}

Json Browser::run(const std::string& body) {
  return evaluate(fmt::format(
      "(async (all) => {{ {} }})((selector) => [...document.querySelectorAll(selector)])", body));
}

void Browser::resize(int width) {
  set_width(width);
  const auto has_answered = [&] {
    return run("for (const frame of [1, 2]) await new Promise((go) => requestAnimationFrame(go)); "
               "return innerWidth") == width;
  };
  if (!eventually(has_answered)) throw RunError("the window did not become {} px wide", width);
}

std::string Browser::printed_text() {
  return shell(fmt::format("base64 -d {} | pdftotext -raw - -",
                           folder_.write("printed", pdf_in_base64())))
      .out;
}

std::string Browser::downloaded(const std::string& name) const {
  const std::string path = folder_.path(name);
  return eventually([&] { return access(path.c_str(), R_OK) == 0 && !read_file(path).empty(); })
             ? read_file(path)
             : "";
}

}  // namespace shmlab::test
