#include "config/settings/flags.hpp"

#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "config/base/errors.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

// In "--weaken lock" the word is the workload, and in "--leader on,off" it is the flag's value.
bool is_switch_value(const std::string& word) {
  static const std::vector<std::string> values = {"on",  "off", "true", "false",
                                                  "yes", "no",  "1",    "0"};
  return std::ranges::count(values, lower_case(word.substr(0, word.find(',')))) != 0;
}

// Checks flags' names, and gives each on/off flag its value. CLI11 wants the words last first.
std::vector<std::string> spelt_out(std::vector<std::string> words) {
  for (size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    std::string& word = words[i];
    if (!word.starts_with('-') || word == "-" || word == "-h") continue;
    const size_t equals = word.find('=');
    const std::string flag = word.substr(0, equals);
    const std::string name = flag.substr(std::min(flag.find_first_not_of('-'), flag.size()));
    if (flag == "--help" || flag == "--version") continue;
    const Setting* setting = lookup_setting(name);
    if (setting == nullptr || flag != "--" + name) {
      std::vector<std::string> flags = {"--help", "--version"};
      for (const std::string& known : setting_names()) flags.push_back("--" + known);
      throw UserError("unknown flag '{}'{}", flag, suggestion("--" + name, flags));
    }
    const bool followed = i + 1 < words.size() && !words[i + 1].starts_with("--");
    if (equals != std::string::npos) {
      if (equals + 1 == word.size()) throw UserError("{} needs a value", flag);
    } else if (setting->type == Type::flag && !(followed && is_switch_value(words[i + 1]))) {
      word += "=on";
    } else if (followed) {
      ++i;
    } else {
      throw UserError("{} needs a value", flag);
    }
  }
  std::ranges::reverse(words);
  return words;
}

std::string shell_quoted(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::strchr("-_,./=:%+", c) != nullptr;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace

bool Arguments::has(std::string_view name) const {
  return std::ranges::find(flags, name, &Given::name) != flags.end();
}

std::string Arguments::text(std::string_view name) const {
  const auto flag = std::ranges::find(flags, name, &Given::name);
  try {
    return flag == flags.end() ? "" : parse_value(setting_named(name), flag->text).text;
  } catch (const UserError& error) {
    throw UserError("--{}: {}", name, error.what());
  }
}

Arguments parse_arguments(int argc, const char* const* argv) {
  Arguments arguments;
  arguments.line = basename(argv[0]);
  for (int i = 1; i < argc; ++i) arguments.line += " " + shell_quoted(argv[i]);
  CLI::App app;
  app.set_help_flag();
  app.add_flag("-h,--help", arguments.help);
  app.add_flag("--version", arguments.version);
  const CLI::Option* words = app.add_option("words")->expected(0, -1)->allow_extra_args();
  for (const std::string& name : setting_names()) app.add_option("--" + name)->take_all();
  try {
    app.parse(spelt_out({argv + 1, argv + argc}));
  } catch (const CLI::ParseError& error) {
    throw UserError("{}", error.what());
  }
  arguments.words = words->results();
  for (const CLI::Option* option : app.parse_order()) {
    if (option->get_lnames().empty()) continue;
    const std::string& name = option->get_lnames().front();
    if (lookup_setting(name) == nullptr) continue;
    std::erase_if(arguments.flags, [&](const Given& flag) { return flag.name == name; });
    arguments.flags.push_back({name, option->results().back()});
  }
  return arguments;
}

std::vector<std::string> split_list(const Setting& setting, std::string_view text) {
  const std::string whole(text);
  if (setting.type == Type::file && access(whole.c_str(), F_OK) == 0) return {whole};
  std::vector<std::string> values;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(',', start), text.size());
    values.emplace_back(trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return values;
}

}  // namespace shmlab
