// Text and documents as HTML. All of a result's text reaches the page through escaped().
#pragma once

#include <string>

#include "client/report/document.hpp"

namespace shmlab::html {

std::string escaped(std::string_view text);  // Safe between tags and in a quoted attribute.
// Nothing, if the text is empty.
std::string element(std::string_view tag, std::string_view text, std::string_view classes = "");
std::string markup_of(const Document& document);
// A whole file, which may fetch nothing.
std::string page_of(std::string_view title, std::string_view body, bool has_charts);

}  // namespace shmlab::html
