#include "sql/commands/psql_queries.h"

namespace ikada::sql {
namespace {

// NOLINTBEGIN(bugprone-suspicious-missing-comma)

const PsqlQuery kDatabases{
    {
        {R"(d.datname as "Name")", 0},
        {R"(pg_catalog.pg_get_userbyid(d.datdba) as "Owner")", 1},
        {R"(pg_catalog.pg_encoding_to_char(d.encoding) as "Encoding")", "UTF8"},
        {R"(d.datcollate as "Collate")", "C"},
        {R"(d.datctype as "Ctype")", "C"},
        {R"(d.daticulocale as "ICU Locale")"},
        {R"(CASE d.datlocprovider WHEN 'c' THEN 'libc' WHEN 'i' THEN 'icu' END AS "Locale )"
         R"(Provider")",
         "libc"},
        {R"(pg_catalog.array_to_string(d.datacl, E'\n') AS "Access privileges")"},
        {"CASE WHEN pg_catalog.has_database_privilege(d.datname, 'CONNECT') OR "
         "pg_catalog.pg_has_role('pg_read_all_stats', 'USAGE') THEN "
         "pg_catalog.pg_size_pretty(pg_catalog.pg_database_size(d.datname)) ELSE 'No "
         R"(Access' END as "Size")"},
        // As psql 15.18 and older have it.
        {"CASE WHEN pg_catalog.has_database_privilege(d.datname, 'CONNECT') THEN "
         "pg_catalog.pg_size_pretty(pg_catalog.pg_database_size(d.datname)) ELSE 'No "
         R"(Access' END as "Size")"},
        {R"(t.spcname as "Tablespace")"},
        {R"(pg_catalog.shobj_description(d.oid, 'pg_database') as "Description")"},
    },
    {
        "FROM pg_catalog.pg_database d",
        "JOIN pg_catalog.pg_tablespace t on d.dattablespace = t.oid",
        "ORDER BY 1",
    },
    list_databases};

constexpr std::string_view kFromRelations =
    "FROM pg_catalog.pg_class c LEFT JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace";
constexpr std::string_view kIsVisible = "pg_catalog.pg_table_is_visible(c.oid)";

const PsqlQuery kIdsOfRelations{{
                                    {"c.oid", 0},
                                    {"n.nspname", 1},
                                    {"c.relname", 2},
                                },
                                {
                                    kFromRelations,
                                    kIsVisible,
                                    "ORDER BY 2, 3",
                                },
                                list_relations};

const PsqlQuery kRelations{
    {
        {R"(n.nspname as "Schema")", 1},
        {R"(c.relname as "Name")", 2},
        {"CASE c.relkind WHEN 'r' THEN 'table' WHEN 'v' THEN 'view' WHEN 'm' THEN "
         "'materialized view' WHEN 'i' THEN 'index' WHEN 'S' THEN 'sequence' WHEN 't' "
         "THEN 'TOAST table' WHEN 'f' THEN 'foreign table' WHEN 'p' THEN 'partitioned "
         R"(table' WHEN 'I' THEN 'partitioned index' END as "Type")",
         3},
        {R"(pg_catalog.pg_get_userbyid(c.relowner) as "Owner")", 4},
        {R"(c2.relname as "Table")", 5},
        {"CASE c.relpersistence WHEN 'p' THEN 'permanent' WHEN 't' THEN 'temporary' WHEN "
         R"('u' THEN 'unlogged' END as "Persistence")",
         "permanent"},
        {R"(am.amname as "Access method")", 6},
        {R"(pg_catalog.pg_size_pretty(pg_catalog.pg_table_size(c.oid)) as "Size")"},
        {R"(pg_catalog.obj_description(c.oid, 'pg_class') as "Description")"},
    },
    {
        kFromRelations,
        "LEFT JOIN pg_catalog.pg_am am ON am.oid = c.relam",
        "LEFT JOIN pg_catalog.pg_index i ON i.indexrelid = c.oid LEFT JOIN "
        "pg_catalog.pg_class c2 ON i.indrelid = c2.oid",
        "n.nspname <> 'pg_catalog'",
        "n.nspname !~ '^pg_toast'",
        "n.nspname <> 'information_schema'",
        kIsVisible,
        "ORDER BY 1,2",
    },
    list_relations};

const PsqlQuery kProperties{
    {
        {"c.relchecks", "0"},
        {"c.relkind", 0},
        {"c.relhasindex", 1},
        {"c.relhasrules", "f"},
        {"c.relhastriggers", "f"},
        {"c.relrowsecurity", "f"},
        {"c.relforcerowsecurity", "f"},
        {"false AS relhasoids", "f"},
        {"c.relispartition", "f"},
        {"''", ""},
        {"pg_catalog.array_to_string(c.reloptions || array(select 'toast.' || x from "
         "pg_catalog.unnest(tc.reloptions) x), ', ') ",
         ""},
        {"c.reltablespace", "0"},
        {"CASE WHEN c.reloftype = 0 THEN '' ELSE "
         "c.reloftype::pg_catalog.regtype::pg_catalog.text END",
         ""},
        {"c.relpersistence", "p"},
        {"c.relreplident", "d"},
        {"am.amname"},
    },
    {
        "FROM pg_catalog.pg_class c LEFT JOIN pg_catalog.pg_class tc ON (c.reltoastrelid "
        "= tc.oid) LEFT JOIN pg_catalog.pg_am am ON (c.relam = am.oid) WHERE c.oid = '?'",
    },
    list_properties};

const PsqlQuery kColumns{
    {
        {"a.attname", 0},
        {"pg_catalog.format_type(a.atttypid, a.atttypmod)", 1},
        {"(SELECT pg_catalog.pg_get_expr(d.adbin, d.adrelid, true) FROM "
         "pg_catalog.pg_attrdef d WHERE d.adrelid = a.attrelid AND d.adnum = a.attnum AND "
         "a.atthasdef)",
         2},
        {"a.attnotnull", 3},
        {"(SELECT c.collname FROM pg_catalog.pg_collation c, pg_catalog.pg_type t WHERE "
         "c.oid = a.attcollation AND t.oid = a.atttypid AND a.attcollation <> "
         "t.typcollation) AS attcollation"},
        {"a.attidentity", ""},
        {"a.attgenerated", ""},
        {"CASE WHEN a.attnum <= (SELECT i.indnkeyatts FROM pg_catalog.pg_index i WHERE "
         "i.indexrelid = '?') THEN 'yes' ELSE 'no' END AS is_key",
         "yes"},
        {"pg_catalog.pg_get_indexdef(a.attrelid, a.attnum, TRUE) AS indexdef", 4},
        {"a.attstorage", "p"},
        {"a.attcompression AS attcompression", ""},
        {"CASE WHEN a.attstattarget=-1 THEN NULL ELSE a.attstattarget END AS attstattarget"},
        {"pg_catalog.col_description(a.attrelid, a.attnum)"},
    },
    {
        "FROM pg_catalog.pg_attribute a WHERE a.attrelid = '?' AND a.attnum > 0 AND NOT "
        "a.attisdropped ORDER BY a.attnum",
    },
    list_columns};

const PsqlQuery kIndexesOfTable{
    {
        {"c2.relname", 0},
        {"i.indisprimary", 1},
        {"i.indisunique", 2},
        {"i.indisclustered", "f"},
        {"i.indisvalid", "t"},
        {"pg_catalog.pg_get_indexdef(i.indexrelid, 0, true)", 3},
        {"pg_catalog.pg_get_constraintdef(con.oid, true)", 4},
        {"contype", 5},
        {"condeferrable", "f"},
        {"condeferred", "f"},
        {"i.indisreplident", "f"},
        {"c2.reltablespace", "0"},
    },
    {
        "FROM pg_catalog.pg_class c, pg_catalog.pg_class c2, pg_catalog.pg_index i LEFT "
        "JOIN pg_catalog.pg_constraint con ON (conrelid = i.indrelid AND conindid = "
        "i.indexrelid AND contype IN ('p','u','x')) WHERE c.oid = '?' AND c.oid = "
        "i.indrelid AND i.indexrelid = c2.oid ORDER BY i.indisprimary DESC, c2.relname",
    },
    list_indexes_of_tables};

const PsqlQuery kPropertiesOfIndex{
    {
        {"i.indisunique", 0},
        {"i.indisprimary", 1},
        {"i.indisclustered", "f"},
        {"i.indisvalid", "t"},
        {"(NOT i.indimmediate) AND EXISTS (SELECT 1 FROM pg_catalog.pg_constraint WHERE "
         "conrelid = i.indrelid AND conindid = i.indexrelid AND contype IN ('p','u','x') "
         "AND condeferrable) AS condeferrable",
         "f"},
        {"(NOT i.indimmediate) AND EXISTS (SELECT 1 FROM pg_catalog.pg_constraint WHERE "
         "conrelid = i.indrelid AND conindid = i.indexrelid AND contype IN ('p','u','x') "
         "AND condeferred) AS condeferred",
         "f"},
        {"i.indisreplident", "f"},
        {"i.indnullsnotdistinct", "f"},
        {"a.amname", "btree"},
        {"c2.relname", 2},
        {"pg_catalog.pg_get_expr(i.indpred, i.indrelid, true)"},
    },
    {
        "FROM pg_catalog.pg_index i, pg_catalog.pg_class c, pg_catalog.pg_class c2, "
        "pg_catalog.pg_am a WHERE i.indexrelid = c.oid AND c.oid = '?' AND c.relam = "
        "a.oid AND i.indrelid = c2.oid",
    },
    list_properties_of_indexes};

const PsqlQuery kQueryOfView{
    {{"pg_catalog.pg_get_viewdef('?'::pg_catalog.oid, true)", 0}}, {}, list_queries_of_views};

// NOLINTEND(bugprone-suspicious-missing-comma)

}  // namespace

const std::vector<PsqlQuery> kPsqlQueries{kDatabases,         kIdsOfRelations, kRelations,
                                          kProperties,        kColumns,        kIndexesOfTable,
                                          kPropertiesOfIndex, kQueryOfView};

const std::vector<std::string_view> kEmptyPsqlQueries{
    "SELECT pol.polname, pol.polpermissive, CASE WHEN pol.polroles = '{0}' THEN NULL ELSE ",
    "SELECT oid, stxrelid::pg_catalog.regclass, stxnamespace::pg_catalog.regnamespace::",
    "SELECT pubname , NULL , NULL FROM pg_catalog.pg_publication p JOIN ",
    "SELECT c.oid::pg_catalog.regclass FROM pg_catalog.pg_class c, pg_catalog.pg_inherits i ",
    "SELECT c.oid::pg_catalog.regclass, c.relkind, inhdetachpending, pg_catalog.pg_get_expr(",
};

}  // namespace ikada::sql
