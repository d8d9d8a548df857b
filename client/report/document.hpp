// What a report says, apart from how it is marked up. All text is plain: renderers escape it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace shmlab {

enum class Tone : uint8_t { plain, good, bad, faint, strong };

struct Cell {
  Cell(std::string words, Tone colour = Tone::plain) : text(std::move(words)), tone(colour) {}
  Cell(const char* words) : text(words) {}

  std::string text;
  Tone tone = Tone::plain;
};

struct Column {
  enum Kind : uint8_t {
    key,  // Names the row. These come first, and are repeated if a wide table must be split.
    text,
    number,
    bar,  // Left out where there is no room.
  };

  std::string heading;
  Kind kind = number;
  bool starts_part = false;  // The best place to split a wide table.
};

struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows = {};
};

struct Block {
  enum Kind : uint8_t {
    heading,
    paragraph,
    preformatted,
    table,
    warning,  // Not in plain text, where warnings go to standard error.
  };

  Kind kind;
  Cell content = "";
  Table cells = {};
};

struct Document {
  std::vector<Block> blocks;

  void heading(std::string text) { add(Block::heading, std::move(text), Tone::strong); }
  void paragraph(std::string text, Tone tone = Tone::plain) {
    add(Block::paragraph, std::move(text), tone);
  }
  void preformatted(std::string lines) { add(Block::preformatted, std::move(lines), Tone::plain); }
  void warning(std::string text) { add(Block::warning, std::move(text), Tone::plain); }
  void table(Table table) {
    if (!table.rows.empty()) blocks.push_back({Block::table, "", std::move(table)});
  }

 private:
  void add(Block::Kind kind, std::string text, Tone tone) {
    if (!text.empty()) blocks.push_back({kind, {std::move(text), tone}});
  }
};

// At most 80 columns wide, so that it can be pasted into mail. Only preformatted lines may be
// wider.
std::string as_text(const Document& document, bool colour = false);
std::string as_markdown(const Document& document);

}  // namespace shmlab
