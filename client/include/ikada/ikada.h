// The C interface of libikada, over the client of <ikada/client.h>, which describes each operation.
//
// It is stable: under one soname, functions and statuses are added, but nothing here changes.
// No exception crosses it. Bytes passed in are copied or done with when the call returns. Pointers
// may be null only where a comment says so, and in the functions that free. Any number of threads
// may share an ikada_client; every other handle is for one thread at a time.

#ifndef IKADA_IKADA_H_
#define IKADA_IKADA_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ikada_client ikada_client;
typedef struct ikada_cursor ikada_cursor;
typedef struct ikada_result ikada_result;
typedef struct ikada_transaction ikada_transaction;
typedef struct ikada_txn ikada_txn;

typedef enum ikada_status {
  IKADA_OK = 0,           // it happened
  IKADA_NOT_FOUND = 1,    // there is no such key
  IKADA_CONFLICT = 2,     // a guard was false, or a snapshot is gone; starting over may succeed
  IKADA_REFUSED = 3,      // it did not happen, and would not if tried again
  IKADA_UNAVAILABLE = 4,  // it did not happen
  IKADA_UNKNOWN = 5,      // a write that may have happened, or may yet
  IKADA_ABANDONED = 6,    // the body given to ikada_transact() did not finish
} ikada_status;

// `data` may be null if `size` is 0.
typedef struct ikada_bytes {
  const char* data;
  size_t size;
} ikada_bytes;

// The bytes of a C string, or none for null.
static inline ikada_bytes ikada_text(const char* text) {
  const ikada_bytes bytes = {text, text ? strlen(text) : 0};
  return bytes;
}

// The keys from `begin` up to but not including `end`. An empty `end` sets no bound. If `prefix`
// is not empty, only the keys that also start with it.
typedef struct ikada_range {
  ikada_bytes begin;
  ikada_bytes end;
  ikada_bytes prefix;
} ikada_range;

// All zeros ask for a strictly serializable read, from whichever node the client chooses.
typedef struct ikada_read_options {
  uint32_t from;  // the id of the node that answers
  bool stale;     // answer from what the replica has now, even without a majority
} ikada_read_options;

// Results. A call that takes one overwrites it, and with it all that these functions returned.

// One value read, row scanned, sum made or step taken.
typedef struct ikada_item {
  ikada_bytes key;  // from a cursor
  ikada_bytes value;
  uint64_t version;
  int64_t sum;
  bool found;
} ikada_item;

ikada_result* ikada_result_new(void);  // null if out of memory
void ikada_result_free(ikada_result* result);
const char* ikada_result_reason(const ikada_result* result);  // for people; empty after IKADA_OK
uint64_t ikada_result_version(const ikada_result* result);
size_t ikada_result_count(const ikada_result* result);
const ikada_item* ikada_result_items(const ikada_result* result);

// Each item's key and then its value, end to end, so that a binding can copy them all at once.
ikada_bytes ikada_result_bytes(const ikada_result* result);

// Clients.

// Reads a client.toml, and sends nothing yet. A `timeout_ms` of 0 keeps the file's timeout.
ikada_status ikada_connect(const char* path, uint32_t timeout_ms, ikada_client** client,
                           ikada_result* result);

// Free its transactions and cursors first.
void ikada_client_free(ikada_client* client);

// `id` is the caller's own name for a write, or empty. A get and an add each give one item.
ikada_status ikada_get(ikada_client* client, ikada_bytes key, ikada_read_options options,
                       ikada_result* result);
ikada_status ikada_put(ikada_client* client, ikada_bytes key, ikada_bytes value, ikada_bytes id,
                       ikada_result* result);
ikada_status ikada_del(ikada_client* client, ikada_bytes key, ikada_bytes id, ikada_result* result);
ikada_status ikada_add(ikada_client* client, ikada_bytes key, int64_t amount, ikada_bytes id,
                       ikada_result* result);

// Bulk calls: many independent operations in flight at once, and not a transaction. They give one
// item for each key, in order, up to the first operation that failed, whose status they return.
// The puts after that one may or may not have happened.

// Strings laid end to end.
typedef struct ikada_strings {
  const char* data;
  const size_t* sizes;
} ikada_strings;

ikada_status ikada_put_many(ikada_client* client, size_t count, ikada_strings keys,
                            ikada_strings values, ikada_result* result);
ikada_status ikada_get_many(ikada_client* client, size_t count, ikada_strings keys,
                            ikada_read_options options, ikada_result* result);

// Cursors: the rows of a range, streamed from one snapshot.

// Null if out of memory. A `limit` of UINT64_MAX sets none.
ikada_cursor* ikada_scan(ikada_client* client, ikada_range range, uint64_t limit, bool reverse,
                         ikada_read_options options);
void ikada_cursor_free(ikada_cursor* cursor);

// Gives the next rows, at most `max_rows`, as items. IKADA_OK with no items is the end, and its
// version is the snapshot's.
ikada_status ikada_cursor_next(ikada_cursor* cursor, size_t max_rows, ikada_result* result);

// One-shot transactions. If building one runs out of memory, its commit is refused.

ikada_txn* ikada_txn_new(void);  // null if out of memory
void ikada_txn_free(ikada_txn* txn);
void ikada_txn_clear(ikada_txn* txn);

void ikada_txn_if_version(ikada_txn* txn, ikada_bytes key, uint64_t version);
void ikada_txn_if_value(ikada_txn* txn, ikada_bytes key, ikada_bytes value);
void ikada_txn_if_absent(ikada_txn* txn, ikada_bytes key);
void ikada_txn_if_unchanged(ikada_txn* txn, ikada_range range, uint64_t keys, uint64_t version);

void ikada_txn_get(ikada_txn* txn, ikada_bytes key);
void ikada_txn_put(ikada_txn* txn, ikada_bytes key, ikada_bytes value);
void ikada_txn_del(ikada_txn* txn, ikada_bytes key);
void ikada_txn_del_range(ikada_txn* txn, ikada_range range);
void ikada_txn_add(ikada_txn* txn, ikada_bytes key, int64_t amount);

// The steps that follow run only if a guard is false. The status is then IKADA_CONFLICT.
void ikada_txn_otherwise(ikada_txn* txn);

// Gives one item for each step of the branch that ran.
ikada_status ikada_commit(ikada_client* client, const ikada_txn* txn, ikada_bytes id,
                          ikada_result* result);

// Interactive transactions. If a write to one runs out of memory, every later call is refused.

ikada_transaction* ikada_begin(ikada_client* client);  // null if out of memory

// Rolls back, unless it has committed. Free its cursors first.
void ikada_transaction_free(ikada_transaction* transaction);

ikada_status ikada_transaction_get(ikada_transaction* transaction, ikada_bytes key,
                                   ikada_result* result);
ikada_status ikada_transaction_add(ikada_transaction* transaction, ikada_bytes key, int64_t amount,
                                   ikada_result* result);
ikada_cursor* ikada_transaction_scan(ikada_transaction* transaction, ikada_range range,
                                     uint64_t limit, bool reverse);
void ikada_transaction_put(ikada_transaction* transaction, ikada_bytes key, ikada_bytes value);
void ikada_transaction_del(ikada_transaction* transaction, ikada_bytes key);
void ikada_transaction_del_range(ikada_transaction* transaction, ikada_range range);
ikada_status ikada_transaction_commit(ikada_transaction* transaction, ikada_result* result);

// A body borrows its transaction, frees the cursors that it makes, and sets `*finished` to have the
// transaction committed. So one that is cut short, say by a binding's exception, commits nothing.
typedef void (*ikada_body)(ikada_transaction* transaction, void* context, bool* finished);

// Runs `body`, and again after each conflict, until the client's timeout has passed. A body that
// does not finish gives IKADA_ABANDONED, unless a failed read explains it. `context` may be null.
ikada_status ikada_transact(ikada_client* client, ikada_body body, void* context,
                            ikada_result* result);

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // IKADA_IKADA_H_
