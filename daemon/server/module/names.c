// A module for the server under test, which says what PostgreSQL calls things. It is compiled with
// that server's headers, so it follows the release and the patch. It has no hooks, and so costs
// the modelled server nothing.

// clang-format off
#include "postgres.h"
// clang-format on

#include "access/nbtree.h"
#include "common/relpath.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/buf_internals.h"
#include "storage/proc.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#if PG_VERSION_NUM >= 160000
#include "utils/relfilenumbermap.h"
#define RELATION_OF(tag) RelidByRelfilenumber((tag).spcOid, (tag).relNumber)
#else
#include "utils/relfilenodemap.h"
#define RELATION_OF(tag) RelidByRelfilenode((tag).rnode.spcNode, (tag).rnode.relNode)
#endif
#if PG_VERSION_NUM >= 140000
#include "utils/wait_event.h"
#endif

PG_MODULE_MAGIC;

extern void shmlab_describe_with(void (*)(char* role, char* wait, size_t bytes));

static void describe_process(char* role, char* wait, size_t bytes) {
  const uint32 event = MyProc != NULL ? MyProc->wait_event_info : 0;
  strlcpy(role, MyBackendType == B_INVALID ? "postmaster" : GetBackendTypeDesc(MyBackendType),
          bytes);
  wait[0] = '\0';
  if (event == 0) return;
  strlcpy(wait, pgstat_get_wait_event_type(event), bytes);
  strlcat(wait, ":", bytes);
  strlcat(wait, pgstat_get_wait_event(event), bytes);
}

PGDLLEXPORT void _PG_init(void);
void _PG_init(void) { shmlab_describe_with(describe_process); }

// The argument is the eight bytes before an LWLock's state, which may be in a segment long gone.
PG_FUNCTION_INFO_V1(tranche_name);
Datum tranche_name(PG_FUNCTION_ARGS) {
  const int64 before = PG_GETARG_INT64(0);
  const size_t distance = offsetof(LWLock, state) - offsetof(LWLock, tranche);
  uint16 tranche = 0;
  if (distance > sizeof before) PG_RETURN_NULL();
  memcpy(&tranche, (const char*)(&before + 1) - distance, sizeof tranche);
  PG_RETURN_TEXT_P(cstring_to_text(GetLWLockIdentifier(PG_WAIT_LWLOCK, tranche)));
}

static const char* place_in_btree(Page page) {
  BTPageOpaque opaque;
  if (PageIsNew(page) || PageGetSpecialSize(page) != MAXALIGN(sizeof *opaque)) return "";
  opaque = (BTPageOpaque)PageGetSpecialPointer(page);
  if (opaque->btpo_cycleid > MAX_BT_CYCLE_ID) return "";  // Another kind of index.
  if (P_ISMETA(opaque)) return " (metapage)";
  return P_ISROOT(opaque) ? " (root)" : P_ISLEAF(opaque) ? "" : " (inner)";
}

static char* page_in(size_t buffer) {
  const BufferTag tag = GetBufferDescriptor(buffer)->tag;
  const char* const relation =
      tag.blockNum != InvalidBlockNumber ? get_rel_name(RELATION_OF(tag)) : NULL;
  if (relation == NULL) return psprintf("buffer %zu", buffer);
  if (tag.forkNum != MAIN_FORKNUM) {
    return psprintf("%s %s block %u", relation, forkNames[tag.forkNum], tag.blockNum);
  }
  return psprintf("%s block %u%s", relation, tag.blockNum,
                  place_in_btree((Page)(BufferBlocks + buffer * BLCKSZ)));
}

// Whether it is in the array, and in which element.
static bool is_in(const char* address, const void* array, size_t count, size_t bytes,
                  size_t* index) {
  *index = ((uintptr_t)address - (uintptr_t)array) / bytes;
  return *index < count;
}
#define IS_IN(array, count) is_in(address, array, count, sizeof *(array), &index)

static char* lock_at(size_t index) {
  const uint16 tranche = MainLWLockArray[index].lock.tranche;
  const char* const name = GetLWLockIdentifier(PG_WAIT_LWLOCK, tranche);
  size_t first = index;
  while (first > 0 && MainLWLockArray[first - 1].lock.tranche == tranche) --first;
  if (index < NUM_INDIVIDUAL_LWLOCKS) return psprintf("LWLock %s\tLWLock %s", name, name);
  return psprintf("LWLock %s\tLWLock %s %zu", name, name, index - first);
}

// "STRUCTURE\tPLACE", for the arrays whose elements have better names than an offset.
PG_FUNCTION_INFO_V1(place_name);
Datum place_name(PG_FUNCTION_ARGS) {
  const char* const address = (const char*)PG_GETARG_INT64(0);
  size_t index = 0;
  char* name = NULL;
  if (IS_IN(BufferDescriptors, NBuffers)) {
    name = psprintf("buffer headers\theader of %s", page_in(index));
  } else if (is_in(address, BufferBlocks, NBuffers, BLCKSZ, &index)) {
    name = psprintf("buffer pages\t%s", page_in(index));
  } else if (IS_IN(MainLWLockArray, NUM_FIXED_LWLOCKS)) {
    name = lock_at(index);
  } else if (IS_IN(ProcGlobal->allProcs, ProcGlobal->allProcCount)) {
    name = psprintf("PGPROC\tPGPROC %zu +%zu", index,
                    (size_t)(address - (const char*)&ProcGlobal->allProcs[index]));
  }
  if (name == NULL) PG_RETURN_NULL();
  PG_RETURN_TEXT_P(cstring_to_text(name));
}
