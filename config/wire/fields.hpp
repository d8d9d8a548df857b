// JSON at the edge. A structure lists its fields once, in a `transfer` function that serves for
// both writing and reading. A reader passes over what is missing or null, and names by its path
// whatever has the wrong type.
#pragma once

#include <functional>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace shmlab {

using Json = nlohmann::ordered_json;

// A number or a text, of a kind that only its writer knows: a setting's value, a published figure.
struct Scalar {
  std::string text;  // Of a number too, in one spelling: 2.0 is "2".
  std::optional<double> number = {};

  static Scalar of(double number);
  bool operator==(const Scalar& other) const { return text == other.text; }
};

// Fields that no `transfer` lists, as JSON texts, so that they can be written again.
using OtherFields = std::map<std::string, std::string>;

// One place in a document. Whole numbers are written without a fraction.
class Node {
 public:
  enum class Direction : uint8_t { reading, writing };

  Node(Json& json, Direction direction) : json_(json), direction_(direction) {}

  bool reading() const { return direction_ == Direction::reading; }

  template <typename T>
  void field(std::string_view key, T& value) {
    if (std::optional<Node> child = enter(key)) transfer(*child, value);
  }

  // Not written while it is empty, false or unset.
  template <typename T>
  void sparse(std::string_view key, T& value) {
    if constexpr (requires { value.empty(); }) {
      if (reading() || !value.empty()) field(key, value);
    } else {
      if (reading() || value) field(key, value);
    }
  }

  // Call last.
  void others(OtherFields& fields);

  template <typename Enumeration>
  void one_of(Enumeration& value, std::span<const char* const> names) {
    value = static_cast<Enumeration>(position(static_cast<size_t>(value), names));
  }

  // These make the node a list or an object, or require that it is one.
  void be_object();
  size_t list_size(size_t written);
  std::vector<std::string> keys();
  Node element(size_t index);

  Json& json() const { return json_; }
  [[noreturn]] void refuse(std::string_view expected) const;  // Throws UserError.

 private:
  Node(Json& json, const Node& parent, std::string_view key, size_t index)
      : json_(json), direction_(parent.direction_), parent_(&parent), key_(key), index_(index) {}

  std::optional<Node> enter(std::string_view key);
  size_t position(size_t written, std::span<const char* const> names);
  std::string path() const;

  Json& json_;
  Direction direction_;
  const Node* parent_ = nullptr;
  std::string_view key_;  // Empty in a list.
  size_t index_ = 0;
  std::vector<std::string_view> keys_listed_;
};

// Figures and counts are never negative.
void transfer(Node& node, double& value);
void transfer(Node& node, uint64_t& value);
void transfer(Node& node, bool& value);
void transfer(Node& node, std::string& value);
void transfer(Node& node, Scalar& value);

template <typename T>
void transfer(Node& node, std::optional<T>& value) {
  // Not emplace(), which clang refuses for a nested struct that has default values.
  if (node.reading()) value = T{};
  if (value) transfer(node, *value);
}

template <typename T>
void transfer(Node& node, std::vector<T>& list) {
  list.resize(node.list_size(list.size()));
  for (size_t index = 0; index < list.size(); ++index) {
    Node element = node.element(index);
    transfer(element, list[index]);
  }
}

template <typename T>
void transfer(Node& node, std::map<std::string, T>& object) {
  for (const std::string& key : node.keys()) {
    std::optional<T> value;
    node.field(key, value);
    if (value || std::is_constructible_v<T, std::nullopt_t>)
      object[key] = std::move(value).value_or(T{});
  }
  if (node.reading()) return;
  for (auto& [key, value] : object) node.field(key, value);
}

// Neither changes its source.
template <typename T>
void write_json(Json& json, const T& value) {
  Node node(json, Node::Direction::writing);
  transfer(node, const_cast<T&>(value));
}

template <typename T>
T read_json(const Json& json) {
  T value = {};
  Node node(const_cast<Json&>(json), Node::Direction::reading);
  transfer(node, value);
  return value;
}

// Bytes that are not UTF-8, as in an odd file name, are replaced.
std::string to_line(const Json& json);
std::string to_indented_text(const std::function<void(Json&)>& write);

template <typename T>
std::string as_json(const T& value) {
  return to_indented_text([&](Json& json) { write_json(json, value); });
}

}  // namespace shmlab
