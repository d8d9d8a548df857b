#include "config/settings/flags.hpp"

#include <getopt.h>
#include <unistd.h>

#include <cstring>
#include <span>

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

// A text may be another program's flag, as in "--configure --enable-cassert".
bool is_next_flag(const std::string& flag, const std::string& word) {
  if (!word.starts_with("--")) return false;
  return setting_named(flag.substr(2)).type != Type::text || word == "--help" ||
         lookup_setting(word.substr(2, word.find('=') - 2)) != nullptr;
}

[[noreturn]] void refuse_flag(const std::string& flag) {
  std::vector<std::string> flags = {"--help", "--version"};
  for (const std::string& name : setting_names()) flags.push_back("--" + name);
  const std::string name = flag.substr(std::min(flag.find_first_not_of('-'), flag.size()));
  throw UserError("unknown flag '{}'{}", flag, suggestion("--" + name, flags));
}

// "--shared_buffers=1GB" becomes "--buffers=1GB".
std::string respelt(const std::string& word) {
  const size_t end = std::min(word.find('='), word.size());
  const Setting* setting =
      word.starts_with("--") ? lookup_setting_loosely(word.substr(2, end - 2)) : nullptr;
  return setting == nullptr ? word : "--" + std::string(setting->name) + word.substr(end);
}

// What getopt_long() returns for these.
constexpr int word = 1;
constexpr int no_value = ':';

// `names` must outlive the options.
std::vector<option> options_for(const std::vector<std::string>& names) {
  std::vector<option> options = {{"help", no_argument}, {"version", no_argument}};
  for (const std::string& name : names) {
    const bool is_switch = setting_named(name).type == Type::flag;
    options.push_back({name.c_str(), is_switch ? optional_argument : required_argument});
  }
  options.emplace_back();
  return options;
}

}  // namespace

std::string shell_quoted(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::strchr("-_,./=:%+", c) != nullptr;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

bool Arguments::has(const Setting& setting) const {
  return std::ranges::find(flags, setting.name, &Given::name) != flags.end();
}

std::string Arguments::text(const Setting& setting) const {
  const auto flag = std::ranges::find(flags, setting.name, &Given::name);
  try {
    return flag == flags.end() ? "" : parse_value(setting, flag->text).text;
  } catch (const UserError& error) {
    throw UserError("--{}: {}", setting.name, error.what());
  }
}

std::vector<std::string> Arguments::texts(const Setting& setting) const {
  std::vector<std::string> all;
  for (const Given& flag : flags) {
    if (flag.name == setting.name) all.push_back(flag.text);
  }
  return all;
}

Arguments parse_arguments(int argc, char* const* typed_words) {
  Arguments arguments;
  arguments.line = basename(typed_words[0]);
  std::vector<std::string> words = {arguments.line};
  for (bool are_flags = true; const std::string each : std::span(typed_words, argc).subspan(1)) {
    arguments.line += " " + shell_quoted(each);
    are_flags &= each != "--";
    words.push_back(are_flags ? respelt(each) : each);
  }
  std::vector<char*> pointers;
  for (std::string& each : words) pointers.push_back(each.data());
  pointers.push_back(nullptr);
  char* const* const argv = pointers.data();

  const std::vector<std::string> names = setting_names();
  const std::vector<option> options = options_for(names);
  int after_bare_switch = 0;
  optind = 0;  // Starts afresh.
  for (int at = 1, found = 0;
       (found = getopt_long(argc, argv, "-:h", options.data(), nullptr)) != -1; at = optind) {
    const std::string typed = argv[at];
    const std::string flag = typed.substr(0, typed.find('='));
    const std::string value = optarg != nullptr ? optarg : "on";
    if (found == word && at == after_bare_switch && is_switch_value(typed)) {
      arguments.flags.back().text = typed;
    } else if (found == word) {
      arguments.words.push_back(typed);
    } else if (typed == "-h" || typed == "--help") {
      arguments.help = true;
    } else if (typed == "--version") {
      arguments.version = true;
    } else if (!flag.starts_with("--") || lookup_setting(flag.substr(2)) == nullptr) {
      refuse_flag(flag);  // An abbreviation too, which a new setting could make ambiguous.
    } else if (found == no_value || value.empty() || (flag == typed && is_next_flag(flag, value))) {
      throw UserError("{} needs a value", flag);
    } else {
      const Setting& setting = setting_named(flag.substr(2));
      std::erase_if(arguments.flags, [&](const Given& old) {
        return old.name == setting.name && (!setting.repeatable || old.text == value);
      });
      arguments.flags.push_back({flag.substr(2), value});
      if (optarg == nullptr) after_bare_switch = optind;
    }
  }
  arguments.words.insert(arguments.words.end(), argv + optind, argv + argc);
  return arguments;
}

std::vector<std::string> split_list(const Setting& setting, std::string_view text) {
  const std::string whole(text);
  if (setting.takes_files() && access(whole.c_str(), F_OK) == 0) return {whole};
  if (setting.type == Type::assignments) return {whole};  // Each name has a list of its own.
  return split_outside(text, ',', setting.type == Type::text ? "'\"" : "");
}

}  // namespace shmlab
