# libpg_query has protobuf-c built in, but not its header.
find_library(PG_QUERY_LIBRARY pg_query REQUIRED)
find_path(PROTOBUF_C_INCLUDE_DIR protobuf-c/protobuf-c.h REQUIRED)

add_library(ikada_sql
  limits.cc
  types/binary_format.cc types/casts.cc types/characters.cc types/encoding.cc types/numeric.cc
  types/text_format.cc types/time_zone.cc types/timestamp.cc types/type.cc types/value.cc
  functions/aggregates.cc functions/like.cc functions/numbers.cc functions/strings.cc
  store/collector.cc store/loads.cc store/reader.cc store/store.cc store/transaction.cc
  catalog/catalog.cc catalog/databases.cc
  parser/aside.cc parser/complexity.cc parser/literals.cc parser/parser.cc parser/tokens.cc
  parser/tree.cc
  binder/binder.cc binder/calls.cc binder/expressions.cc binder/from.cc binder/headings.cc
  binder/modifications.cc binder/operators.cc binder/scope.cc binder/select.cc binder/type_names.cc
  binder/typing.cc
  planner/explain.cc planner/index_paths.cc planner/planner.cc
  executor/changes.cc executor/evaluate.cc executor/index_keys.cc executor/joins.cc
  executor/queries.cc executor/scans.cc executor/table.cc
  commands/copy.cc commands/definitions.cc commands/dispatch.cc commands/inquiries.cc
  commands/listings.cc commands/psql_queries.cc commands/table_editor.cc commands/upkeep.cc
  session/engine.cc session/runner.cc session/session.cc session/settings.cc
  session/statement_cache.cc)
target_include_directories(ikada_sql SYSTEM PRIVATE ${PROTOBUF_C_INCLUDE_DIR})
target_link_libraries(ikada_sql PUBLIC ikada_client
                      PRIVATE ${PG_QUERY_LIBRARY} absl::btree absl::cleanup absl::flat_hash_map
                              absl::function_ref absl::inlined_vector absl::strings absl::time
                              Boost::headers fmt::fmt)

add_subdirectory(wire)
