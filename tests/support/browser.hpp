// A headless browser with a profile of its own, driven as a reader would drive it.
#pragma once

#include <memory>

#include "tests/support/program.hpp"

namespace shmlab::test {

class Browser {
 public:
  enum class Key : uint8_t { tab, enter, right };

  static std::unique_ptr<Browser> named(const std::string& name);  // "chromium" or "firefox".
  virtual ~Browser() = default;

  void open(const std::string& html);
  // `body` is that of a function, which may await. `all(selector)` gives an array of elements.
  Json run(const std::string& body);
  void resize(int width);                                 // Returns once the page has answered.
  std::string printed_text();                             // On A4.
  std::string downloaded(const std::string& name) const;  // Waits for it.
  virtual void press(Key key) = 0;

 protected:
  virtual void navigate(const std::string& url) = 0;
  virtual Json evaluate(const std::string& promise) = 0;
  virtual void set_width(int width) = 0;
  virtual std::string pdf_in_base64() = 0;

  TempFolder folder_;

 private:
  int pages_opened_ = 0;
};

}  // namespace shmlab::test
