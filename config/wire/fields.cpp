#include "config/wire/fields.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "config/base/errors.hpp"
#include "config/base/text.hpp"
#include "config/files/input_file.hpp"

namespace shmlab {
namespace {

bool is_whole(double value) { return value == std::floor(value) && std::abs(value) <= 0x1p53; }

Json number(double value) {
  return is_whole(value) ? Json(static_cast<int64_t>(value)) : Json(value);
}

std::string text_of(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

Scalar Scalar::of(double number) {
  return {is_whole(number) ? fmt::format("{:.0f}", number) : fmt::format("{}", number), number};
}

void Node::be_object() {
  if (!reading() && json_.is_null()) json_ = Json::object();
  if (!json_.is_object()) refuse("an object");
}

std::optional<Node> Node::enter(std::string_view key) {
  be_object();
  if (reading()) {
    keys_listed_.push_back(key);
    const auto found = json_.find(std::string(key));
    if (found == json_.end() || found->is_null()) return {};
    return Node(*found, *this, key, 0);
  }
  // The keys are const, so an object that grows by itself copies all that it holds.
  auto& fields = json_.get_ref<Json::object_t&>();
  if (fields.size() == fields.capacity()) {
    Json::object_t larger;
    larger.reserve(2 * fields.size() + 4);
    for (auto& [name, value] : fields) larger.emplace_back(name, std::move(value));
    fields.swap(larger);
  }
  return Node(json_[std::string(key)], *this, key, 0);
}

void Node::others(OtherFields& fields) {
  for (const std::string& key : keys()) {
    if (std::ranges::count(keys_listed_, key) == 0) fields[key] = text_of(json_.at(key));
  }
  if (reading()) return;
  for (const auto& [key, text] : fields) json_[key] = Json::parse(text);
}

size_t Node::list_size(size_t written) {
  if (!reading()) json_ = Json::array_t(written);
  if (!json_.is_array()) refuse("a list");
  return json_.size();
}

std::vector<std::string> Node::keys() {
  be_object();
  std::vector<std::string> keys;
  if (!reading()) return keys;
  for (const auto& [key, value] : json_.get_ref<Json::object_t&>()) keys.push_back(key);
  return keys;
}

Node Node::element(size_t index) { return {json_[index], *this, {}, index}; }

size_t Node::position(size_t written, std::span<const char* const> names) {
  std::string name = names[written];
  transfer(*this, name);
  const auto found = std::ranges::find(names, lower_case(trim(name)));
  if (found == names.end()) refuse("one of " + join({names.begin(), names.end()}));
  return static_cast<size_t>(found - names.begin());
}

std::string Node::path() const {
  if (parent_ == nullptr) return "";
  const std::string above = parent_->path();
  if (parent_->json_.is_array()) return fmt::format("{}[{}]", above, index_);
  return fmt::format("{}{}{}", above, above.empty() ? "" : ".", printable(key_));
}

void Node::refuse(std::string_view expected) const {
  const std::string found = json_.is_array()    ? "a list"
                            : json_.is_object() ? "an object"
                            : json_.is_string() ? "the text " + excerpt(json_.get<std::string>())
                                                : text_of(json_);
  throw UserError("{} must be {}, not {}", parent_ == nullptr ? "it" : path(), expected, found);
}

void transfer(Node& node, double& value) {
  Json& json = node.json();
  if (!node.reading()) return void(json = number(value));
  if (!json.is_number() || json.get<double>() < 0) node.refuse("a number, 0 or more");
  value = json.get<double>();
}

void transfer(Node& node, uint64_t& value) {
  Json& json = node.json();
  if (!node.reading()) return void(json = value);
  const double real = json.is_number() ? json.get<double>() : -1;
  if (!json.is_number_unsigned() && !(real >= 0 && is_whole(real)))
    node.refuse("a whole number, 0 or more");
  value = json.get<uint64_t>();
}

void transfer(Node& node, bool& value) {
  if (!node.reading()) return void(node.json() = value);
  if (!node.json().is_boolean()) node.refuse("true or false");
  value = node.json().get<bool>();
}

void transfer(Node& node, std::string& value) {
  if (!node.reading()) return void(node.json() = value);
  if (!node.json().is_string()) node.refuse("a text");
  value = node.json().get<std::string>();
}

void transfer(Node& node, Scalar& value) {
  Json& json = node.json();
  if (!node.reading()) return void(json = value.number ? number(*value.number) : Json(value.text));
  value = json.is_number() ? Scalar::of(json.get<double>())
                           : Scalar{json.is_string() ? json.get<std::string>() : text_of(json)};
}

std::string to_line(const Json& json) { return text_of(json) + "\n"; }

std::string to_indented_text(const std::function<void(Json&)>& write) {
  Json json;
  write(json);
  return text_of(json, 2) + "\n";
}

}  // namespace shmlab
