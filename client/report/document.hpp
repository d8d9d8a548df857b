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
  std::string aside;  // Stands after a figure, as its ratio does.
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
  std::string caption = {};
};

struct Block {
  enum Kind : uint8_t {
    heading,
    paragraph,
    preformatted,
    table,
    list,     // Its content introduces its items.
    note,     // On the block before it.
    warning,  // Likewise.
    command,  // For a shell.
  };

  Kind kind;
  Cell content = "";
  Table cells = {};
  std::vector<std::string> items = {};
};

struct Document {
  static constexpr size_t mail_width = 72;

  std::vector<Block> blocks;
  size_t width = 80;  // As plain text. Only preformatted lines and a command's words may be wider.

  void heading(std::string text) { add(Block::heading, std::move(text), Tone::strong); }
  void paragraph(std::string text, Tone tone = Tone::plain) {
    add(Block::paragraph, std::move(text), tone);
  }
  void preformatted(std::string lines) { add(Block::preformatted, std::move(lines), Tone::plain); }
  void warning(std::string text) { add(Block::warning, std::move(text), Tone::plain); }
  void note(std::string text) { add(Block::note, std::move(text), Tone::faint); }
  void command(std::string line) { add(Block::command, std::move(line), Tone::plain); }
  void list(std::string opening, std::vector<std::string> items) {
    if (!items.empty()) blocks.push_back({Block::list, std::move(opening), {}, std::move(items)});
  }
  void table(Table table) {
    if (!table.rows.empty()) blocks.push_back({Block::table, "", std::move(table)});
  }

 private:
  void add(Block::Kind kind, std::string text, Tone tone) {
    if (!text.empty()) blocks.push_back({kind, {std::move(text), tone}});
  }
};

std::string as_text(const Document& document, bool colour = false);
size_t text_width(const Table& table);  // With its headings wrapped, and nothing else.
std::string as_markdown(const Document& document);

}  // namespace shmlab
