#pragma once

#include "client/experiment/result.hpp"

namespace shmlab {

// One line of a table, by column. Setting a column again replaces its value.
class CsvRecord {
 public:
  void set(const std::string& column, Scalar value);
  void set(const std::string& column, std::string text) { set(column, Scalar{std::move(text)}); }
  void set_number(const std::string& column, std::optional<double> number) {
    set(column, number ? Scalar::of(*number) : Scalar{});
  }
  void set_flag(const std::string& column, bool flag) { set(column, flag ? "true" : "false"); }

  const std::vector<std::pair<std::string, Scalar>>& fields() const { return fields_; }

 private:
  std::vector<std::pair<std::string, Scalar>> fields_;
};

// A column for each that any record has. No text becomes a formula.
std::string as_csv(const std::vector<CsvRecord>& records);
std::string result_as_csv(const Result& result);

}  // namespace shmlab
