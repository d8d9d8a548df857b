// The value of any setting, units included. Its canonical spelling must mean the same again.
#include "config/settings/settings.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace shmlab::fuzz {

void test_one(std::string_view input) {
  static const std::vector<std::string> names = setting_names();
  if (input.empty()) return;
  const Setting& setting = setting_named(names[static_cast<uint8_t>(input.front()) % names.size()]);
  const Value value = parse_value(setting, input.substr(1));
  try {
    const Value again = parse_value(setting, value.text);
    require(again.text == value.text && again.integer == value.integer &&
            again.upper == value.upper && again.real == value.real);
  } catch (const UserError&) {
    require(false);
  }
}

}  // namespace shmlab::fuzz
