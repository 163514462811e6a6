-- One statement a line, each of which must have the outcome that it has in PostgreSQL.

-- Definitions
CREATE TABLE t (id serial PRIMARY KEY, name varchar(5) NOT NULL DEFAULT 'none', n numeric(5,2) DEFAULT 1 + 0.5, u int UNIQUE)
CREATE TABLE t (a int)
CREATE TABLE IF NOT EXISTS t (a int)
CREATE TABLE bad (a int, a int)
CREATE TABLE bad (a int PRIMARY KEY, b int PRIMARY KEY)
CREATE TABLE bad (a int, PRIMARY KEY (b))
CREATE TABLE bad (a int NULL NOT NULL)
CREATE TABLE bad (a int DEFAULT 'x')
CREATE TABLE bad (a int DEFAULT true)
CREATE TABLE bad (a varchar(0))
CREATE TABLE t_pkey (a int)
CREATE TABLE pair (a int, b text, c char(2), PRIMARY KEY (b, a), CONSTRAINT only_c UNIQUE (c)) WITH (fillfactor = 90)
CREATE TABLE empty ()
INSERT INTO empty DEFAULT VALUES
SELECT count(*) FROM empty
CREATE INDEX ON t (missing)
CREATE INDEX by_name ON t (name)
CREATE INDEX by_name ON t (n)
CREATE INDEX IF NOT EXISTS by_name ON t (n)
DROP INDEX t_u_key
DROP INDEX missing
DROP TABLE by_name
DROP TABLE missing
DROP TABLE IF EXISTS missing

-- Defaults, serials and keys
INSERT INTO t DEFAULT VALUES RETURNING *
INSERT INTO t (u) VALUES (1), (2), (NULL), (NULL) RETURNING id, u
INSERT INTO t VALUES (DEFAULT, 'a', DEFAULT, 3) RETURNING *
INSERT INTO t (name) VALUES ('ab      ') RETURNING name, id
INSERT INTO t (id, name) VALUES (50, NULL)
INSERT INTO t (id, u) VALUES (50, 1)
INSERT INTO t (id, n) VALUES (50, 999.995)
INSERT INTO t (id, id) VALUES (1, 2)
INSERT INTO t (id) VALUES (1, 2)
INSERT INTO t (id, u) VALUES (1)
INSERT INTO t (id) VALUES (1), (2, 3)
INSERT INTO t (id) VALUES (id)
INSERT INTO t (id, u) SELECT id + 100, '7' FROM t WHERE id = 1 RETURNING *
INSERT INTO t (id) SELECT id + 200 FROM t
INSERT INTO t AS x (id, u) VALUES (60, 1) ON CONFLICT ON CONSTRAINT t_u_key DO UPDATE SET n = x.n + excluded.id RETURNING *
INSERT INTO t (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET n = n + 1
INSERT INTO t (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET n = 2 WHERE t.n > 5
INSERT INTO t (id) VALUES (1) ON CONFLICT (name) DO NOTHING
INSERT INTO t (id) VALUES (1) ON CONFLICT DO UPDATE SET n = 1
INSERT INTO t (id, u) VALUES (70, 1) ON CONFLICT (id) DO NOTHING
INSERT INTO pair VALUES (1, 'a', 'x'), (2, 'a', 'y '), (1, 'ab', NULL), (1, '', NULL)
INSERT INTO pair VALUES (9, 'z', 'y')
UPDATE t SET id = id + 1000 WHERE id > 200
UPDATE t SET u = 1, u = 2
UPDATE t SET missing = 1
UPDATE t SET n = count(*)
UPDATE t x SET n = (SELECT count(*) FROM t WHERE t.n <= x.n)
SELECT * FROM t ORDER BY id
SELECT * FROM pair WHERE b = 'a' ORDER BY a DESC
SELECT * FROM pair WHERE b > repeat('a', 2000) OR b = repeat('a', 2000)
SELECT * FROM pair WHERE b < repeat('a', 2000) ORDER BY b, a

-- Names, grouping and ordering
SELECT id FROM t, t
SELECT id FROM t a, t b
SELECT x.id FROM t
SELECT t.missing FROM t
SELECT public.t.id FROM public.t ORDER BY 1
SELECT *
SELECT
SELECT id, name FROM t GROUP BY id ORDER BY 1
SELECT id FROM t GROUP BY name
SELECT name, (SELECT t.u) FROM t GROUP BY name
SELECT u + 1, count(*) FROM t GROUP BY u + 1 ORDER BY count(*), u + 1
SELECT u % 2 AS odd, sum(id) FROM t GROUP BY odd ORDER BY odd
SELECT count(*) FROM t GROUP BY 1
SELECT sum(count(*)) FROM t
SELECT id FROM t WHERE count(*) > 1
SELECT 1 FROM t HAVING true
SELECT count(*), sum(u), avg(u), min(name) FROM t WHERE false
SELECT sum(name) FROM t
SELECT id AS u, u AS id FROM t ORDER BY u
SELECT id AS x, u AS x FROM t ORDER BY x
SELECT id FROM t ORDER BY 2
SELECT id FROM t ORDER BY 'a'
SELECT DISTINCT name FROM t ORDER BY id
SELECT id FROM t ORDER BY id LIMIT -1
SELECT id FROM t ORDER BY id OFFSET -1
SELECT id FROM t ORDER BY id LIMIT NULL OFFSET 2.4
SELECT id FROM t ORDER BY id LIMIT id
SELECT id FROM t ORDER BY id DESC FETCH FIRST 2 ROWS ONLY
SELECT id FROM t WHERE id
SELECT (SELECT id FROM t)
SELECT (SELECT id, u FROM t)
SELECT 1 IN (SELECT id, u FROM t)
SELECT * FROM t a JOIN t b USING (u) ORDER BY 1
SELECT u, a.u, b.u FROM t a RIGHT JOIN (SELECT 2::bigint AS u) b USING (u)
SELECT * FROM t a JOIN pair USING (u)
SELECT * FROM (VALUES (1, 'a'), (2.5, NULL)) v (x) ORDER BY x
VALUES (2), (1) ORDER BY 1
SELECT * FROM generate_series(9223372036854775806, 9223372036854775807)
SELECT g, (SELECT sum(h) FROM generate_series(1, g) h) FROM generate_series(5, 1, -2) g
SELECT * FROM generate_series(1, 2, 0)
SELECT 1::text, (SELECT 1 AS one), CASE WHEN true THEN 1 END, EXISTS (SELECT)
SELECT 'a_c' LIKE 'a#_c' ESCAPE '#', 'a\c' LIKE 'a\c' ESCAPE '', 'ABC' ILIKE 'a%'
SELECT 'a' LIKE '\'
SELECT 'NaN'::float8 > 'Infinity', 'NaN'::float8 = 'NaN', 1e-5::float8, 123456789012345::float8
SELECT '2024-01-02T03:04:05+02'::timestamp, '0001-01-01'::timestamp, '2024-01-01 24:00'::timestamp
SELECT 'ab'::char(4)::bytea
SELECT 'x' % 0.1::float8
SELECT $1
SELEC 1

-- Views
CREATE VIEW v (key) AS SELECT * FROM t WHERE id < 5
CREATE VIEW w AS SELECT count(*) AS total FROM v
CREATE VIEW bad AS SELECT id, id FROM t
ALTER TABLE t ADD COLUMN later text DEFAULT 'old', ADD COLUMN IF NOT EXISTS u int
SELECT * FROM v, w ORDER BY key
DROP TABLE t
DROP VIEW t
DROP VIEW v
DROP VIEW v CASCADE
SELECT * FROM w

-- Changing tables
SELECT id, later FROM t ORDER BY id
ALTER TABLE t ADD COLUMN later int
ALTER TABLE t ADD COLUMN needed int NOT NULL
ALTER TABLE t ADD PRIMARY KEY (u)
CREATE UNIQUE INDEX ON t (name)
CREATE TABLE loose (a int, b int)
CREATE INDEX ON loose (b)
INSERT INTO loose VALUES (1, 1), (1, 2), (NULL, 3)
ALTER TABLE loose ADD PRIMARY KEY (b, a)
DELETE FROM loose WHERE a IS NULL
ALTER TABLE loose ADD PRIMARY KEY (a)
ALTER TABLE loose ADD PRIMARY KEY (b, a)
SELECT * FROM loose WHERE b = 2
DROP INDEX loose_b_idx
TRUNCATE t, loose
INSERT INTO t (id) VALUES (1) RETURNING *
TRUNCATE t RESTART IDENTITY
INSERT INTO t DEFAULT VALUES RETURNING id
VACUUM ANALYZE t
ANALYZE missing

-- Transactions
BEGIN
CREATE TABLE brief (a int PRIMARY KEY)
INSERT INTO brief VALUES (1)
DROP TABLE t
SET application_name = 'inside'
SELECT * FROM brief
ROLLBACK
SELECT * FROM brief
SELECT count(*) FROM t
SHOW application_name
START TRANSACTION READ ONLY
SHOW transaction_read_only
DELETE FROM t
SELECT 1
COMMIT
INSERT INTO loose VALUES (1, 1); SELECT 1 / 0
INSERT INTO loose VALUES (2, 2); COMMIT; INSERT INTO loose VALUES (3, 3); ROLLBACK
SELECT * FROM loose
CREATE DATABASE other; SELECT 1 / 0
CREATE TABLE lax (a serial NULL)
BEGIN; CREATE DATABASE other
END
