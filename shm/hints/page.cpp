#include "shm/hints/page.hpp"

#include "shm/core/ensure.hpp"
#include "shm/hints/transactions.hpp"

namespace shmlab {
namespace {

constexpr size_t offset_of_tuple(uint32_t slot) {
  return offsetof(HeapPage, tuples) + HeapPage::position_of(slot) * sizeof(Tuple);
}

TupleXids xids_as_loaded(uint32_t slot) {
  const RowFate fate = fate_of(slot);
  TupleXids xids = {.xmin = fate == RowFate::insert_aborted ? xid::aborted_at_load : xid::loader};
  if (fate == RowFate::deleted) xids.xmax = xid::deleter_at_load;
  if (fate == RowFate::delete_aborted) xids.xmax = xid::aborted_at_load;
  return xids;
}

HeapPage without_hints(const HeapPage& page) {
  HeapPage plain = page;
  plain.checksum.init(0);
  for (Tuple& tuple : plain.tuples)
    tuple.infomask.init(tuple.infomask.peek() & ~infomask::of_hints);
  return plain;
}

bool hints_are_true(uint16_t bits, const TupleXids& xids) {
  using namespace infomask;
  const uint16_t untrue = (xid::commits(xids.xmin) ? xmin_invalid : xmin_committed) |
                          (xid::commits(xids.xmax) ? xmax_invalid : xmax_committed);
  return (bits & untrue) == 0;
}

}  // namespace

Shape HeapPage::shape() {
  Shape shape = Shape::of<HeapPage>();
  for (uint32_t slot = 0; slot < rows_max; ++slot) {
    const auto name = [&](std::string_view field, size_t offset, size_t field_bytes) {
      shape.fields.push_back(
          {fmt::format("tuple[{}].{}", slot, field), offset_of_tuple(slot) + offset, field_bytes});
    };
    name("xids", offsetof(Tuple, xids), sizeof(Tuple::xids));
    name("infomask", offsetof(Tuple, infomask), sizeof(Tuple::infomask));
    name("update_count", offsetof(Tuple, update_count), sizeof(Tuple::update_count));
  }
  return shape;
}

void format_page(HeapPage& page, uint32_t block, uint32_t rows) {
  constexpr uint16_t layout_version = 4;
  constexpr uint32_t in_use = 1;
  page = {};
  page.lsn.init(xid::commit_lsn(xid::loader) - 1);
  page.lower =
      static_cast<uint16_t>(offsetof(HeapPage, line_pointers) + rows * sizeof(LinePointer));
  page.upper = static_cast<uint16_t>(offset_of_tuple(rows - 1));
  page.special = HeapPage::bytes;
  page.size_and_version = HeapPage::bytes | layout_version;
  for (uint32_t slot = 0; slot < rows; ++slot) {
    page.line_pointers[slot] = {static_cast<uint16_t>(offset_of_tuple(slot)), in_use,
                                sizeof(Tuple)};
    Tuple& tuple = page.tuple(slot);
    const TupleXids xids = xids_as_loaded(slot);
    tuple.xids.init(xids);
    tuple.ctid = {static_cast<uint16_t>(block >> 16), static_cast<uint16_t>(block),
                  static_cast<uint16_t>(slot + 1)};
    tuple.column_count = 2;
    tuple.infomask.init(xids.xmax == xid::none ? infomask::xmax_invalid : 0);
    tuple.header_bytes = offsetof(Tuple, key);
    tuple.key = key_of(block, slot);
  }
}

bool same_but_for_hints(const HeapPage& one, const HeapPage& other) {
  const HeapPage plain_one = without_hints(one);
  const HeapPage plain_other = without_hints(other);
  return std::memcmp(&plain_one, &plain_other, HeapPage::bytes) == 0;
}

void audit_page(const HeapPage& page, uint32_t block, uint32_t rows, Lsn flushed) {
  HeapPage expected;
  format_page(expected, block, rows);
  expected.lsn.init(page.lsn.peek());
  for (uint32_t slot = 0; slot < rows; ++slot) {
    const Tuple& tuple = page.tuples[HeapPage::position_of(slot)];
    const TupleXids xids = tuple.xids.peek();
    const uint16_t bits = tuple.infomask.peek();
    if (!hints_are_true(bits, xids)) {
      fail("wrong-hint", "row {} of page {} has hints {:#06x}, untrue of xmin {} and xmax {}", slot,
           block, bits, xids.xmin, xids.xmax);
    }
    if ((bits & infomask::xmin_committed) != 0 && xid::commit_lsn(xids.inserter()) > flushed) {
      fail("early-hint", "row {} of page {} was stored as committed before XID {}'s commit record",
           slot, block, xids.xmin);
    }
    if (!is_live(slot)) continue;
    Tuple& twin = expected.tuple(slot);
    twin.xids.init(xids);
    twin.update_count.init(tuple.update_count.peek());
    twin.infomask.init(xids.inserter() == xid::loader ? 0 : infomask::updated);
  }
  if (!same_but_for_hints(page, expected)) {
    fail("damaged-page", "page {} has changed in bits that belong to no hint or update", block);
  }
}

}  // namespace shmlab
