// The settings table, described for people.
#pragma once

#include <functional>

#include "client/report/document.hpp"
#include "config/settings/table.hpp"

namespace shmlab {

std::string values_taken(const Setting& setting);  // Its choices, or its type and limits.

void add_flag_help(Document& document, const std::function<bool(const Setting&)>& wanted);

bool daemon_takes(const Setting& setting);
Document daemon_help();

// docs/settings.md is this, as Markdown.
Document settings_reference();

}  // namespace shmlab
