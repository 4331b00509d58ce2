package sql

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func effects(text string) string {
	var list []string
	for _, s := range Parse(text) {
		list = append(list, string(s.Effect))
	}
	return strings.Join(list, " ")
}

var examples = map[string][]string{
	"read": {
		"-- nothing", "BEGIN; SELECT 1; COMMIT", "BEGIN TRANSACTION READ ONLY; ROLLBACK TO SAVEPOINT a", "(SELECT 1) UNION ALL (SELECT 2)",
		"SELECT * FROM t FOR UPDATE", "SELECT * FROM t FOR NO KEY UPDATE OF t SKIP LOCKED", "SELECT a FROM t UNION SELECT b FROM u",
		`SELECT 'drop table x; --', "delete", t.update, [insert], ` + "`drop`" + ` FROM t`, "SELECT open, backup, max(open) AS open FROM t ORDER BY open",
		"SELECT replace(a,'x','y'), truncate(b,2), insert(c,1,2,'x'), (replace(a,'b','c')) FROM t", "SELECT $$ delete from t $$, $a$it's$a$",
		`SELECT * FROM t WHERE a LIKE 'x\_%' ESCAPE '\'`, `SELECT 'it\'s'`, `SELECT E'it\'s'`, "# the count\nSELECT 1", "--note\nSELECT 1 --it's one",
		"SELECT a #>> '{b}', c[1], ARRAY['a','b'], d::numeric(10, 2), .5 FROM t", "SELECT TOP (5) * FROM [dbo].[Order Details] o WITH (NOLOCK)",
		"SELECT DATE_SUB(CURDATE(), INTERVAL 7 DAY), IF(a, 1, 2), LEFT(b, 2), CAST(c AS DECIMAL(9,2)), d->>'$.e' FROM `a-b`.`t` WHERE f = ?",
		"SELECT a FROM t LEFT JOIN LATERAL (SELECT 1) u ON true WHERE b = ANY($1) AND c IS DISTINCT FROM d AND NOT EXISTS (SELECT 1)",
		"SELECT CONVERT(varchar(10), a, 120), @@version FROM t CROSS APPLY OPENJSON(b) ORDER BY a OFFSET 0 ROWS FETCH NEXT 5 ROWS ONLY",
		"SELECT a, -- the user's name\n b /* don't; delete */ FROM t WHERE c = :c AND d LIKE '%#1 [x]%';",
		"SHOW CREATE TABLE t", "SHOW COLUMNS FROM t", "DESCRIBE t", "PRAGMA table_info(t)", "PRAGMA main.user_version", "EXPLAIN DELETE FROM t",
		"EXPLAIN (ANALYZE, BUFFERS) SELECT 1", "EXPLAIN QUERY PLAN SELECT 1", "SET NOCOUNT ON SELECT 1", "USE shop; SELECT * FROM #t",
		"SELECT * FROM (VALUES (1,2)) v(a,b), generate_series(1,3) AS g(n) JOIN t USING (a)", "SELECT a/* x */FROM t USE INDEX (i)",
		`WITH RECURSIVE m(d) AS (SELECT date_trunc('month', now()) UNION ALL SELECT d FROM m), r AS MATERIALIZED (SELECT 1)
		 SELECT count(*) FILTER (WHERE a > 0), percentile_cont(0.5) WITHIN GROUP (ORDER BY a), sum(a) OVER (PARTITION BY b
		 ROWS BETWEEN 1 PRECEDING AND CURRENT ROW), CASE WHEN (a) THEN (1) END FROM m GROUP BY ROLLUP (a) HAVING (a > 1) LIMIT 5`,
	},
	"update": {
		"INSERT INTO t (a) VALUES (1) ON CONFLICT (a) DO UPDATE SET a = 2", "INSERT INTO t VALUES (1) ON DUPLICATE KEY UPDATE a = VALUES(a)",
		"INSERT OR REPLACE INTO t SELECT * FROM u", "REPLACE INTO t SET a = 1", "UPDATE #t SET a = 1 WHERE b = 2", "SELECT * INTO u FROM t",
		"CREATE TABLE t (id int PRIMARY KEY, b varchar(9) REFERENCES public.u(id) ON DELETE CASCADE)", "CREATE VIEW v AS SELECT 1",
		"ALTER TABLE t ADD FOREIGN KEY (a) REFERENCES u(id) ON DELETE SET NULL", "ALTER TABLE t ALTER COLUMN a SET DEFAULT 1",
		"CREATE UNIQUE INDEX i ON t USING gin (a)", `INSERT INTO t VALUES ('it\'s')`, "UPDATE `my-t` SET a = 1 WHERE 1=1 AND b = 2",
		"MERGE INTO t USING u ON t.a = u.a WHEN MATCHED THEN UPDATE SET b = 1 WHEN NOT MATCHED THEN INSERT (a) VALUES (1)",
		"INSERT INTO t WITH a AS (SELECT 1) SELECT * FROM a", "INSERT INTO t VALUES (ARRAY['a'], '[1]')",
	},
	"delete": {
		"DROP TABLE IF EXISTS a, b", "TRUNCATE t", "ALTER TABLE t DROP COLUMN a", "UPDATE t SET a = (SELECT 1 FROM u WHERE b)", "UPDATE t SET a = 1 WHERE 1=1",
		"EXPLAIN ANALYZE DELETE FROM t", "EXPLAIN (ANALYZE) UPDATE t SET a = 1", "WITH a AS (SELECT 1) DELETE FROM t", "DELETE/**/FROM/**/t",
		"MERGE t USING u ON a = b WHEN MATCHED THEN DELETE", "SET NOCOUNT ON DELETE FROM t", "BEGIN TRAN DELETE t COMMIT", "DELETE FROM [my-t]",
		"IF OBJECT_ID('t') IS NOT NULL DROP TABLE t", "CREATE OR REPLACE TABLE t AS SELECT 1",
	},
	"read delete":   {"SELECT 1 AS `'`; DROP TABLE t; -- '", "SELECT 1 DELETE FROM t", "SELECT 1 do UPDATE t SET a = 1", "SELECT 1\nGO\nDROP TABLE t", "SELECT * FROM #t; DROP TABLE #t"},
	"delete read":   {"WITH d AS (DELETE FROM t RETURNING *) SELECT * FROM d", "UPDATE t SET a = 1 SELECT 1 FROM u WHERE b = 2"},
	"read update":   {"SELECT 1 show CREATE TABLE t (a int)"},
	"update delete": {"ALTER TABLE t ADD a int DROP TABLE u"},
	"share": {
		"GRANT SELECT, DELETE ON t TO bob WITH GRANT OPTION", "REVOKE ALL ON t FROM bob", "CREATE USER bob", "ALTER ROLE bob SUPERUSER",
		"CREATE POLICY p ON t FOR DELETE USING (true)", "ALTER TABLE t DISABLE ROW LEVEL SECURITY", "ALTER TABLE t OWNER TO bob",
	},
	"execute": {
		"CALL f()", "DO $$ BEGIN NULL END $$", "EXEC('x')", "COPY t TO '/tmp/x'", "ATTACH 'x' AS y", "SELECT 1 INTO OUTFILE 'x'", "SET ROLE admin",
		"SET @a = 1, GLOBAL b = 2", "SET @@global.a = 1", "PRAGMA user_version = 2", "PRAGMA journal_mode(off)", "SELECT pg_catalog.setval('s', 1)",
		`SELECT "pg_read_file" /**/ ('x')`, "SELECT * FROM dblink('a','b')", "SELECT * FROM read_csv('https://a.example/x')", "SELECT close_account(7)",
		"SELECT * FROM 'https://a.example/x'", "SELECT ('x'::text).pg_read_file", "SELECT DISTINCT ON (a) f(a) FROM t", "SELECT app.count(1)",
		"hello", "SELECT 'a", "SELECT (1", "SELECT 1\x00", "SELECT 1delete from t", "SELECT 1 /*!, f() */", "SELECT [f(1)]",
	},
}

func TestEffects(t *testing.T) {
	for want, texts := range examples {
		for _, text := range texts {
			if got := effects(text); got != want && (want != "execute" || !strings.HasSuffix(got, want)) {
				t.Errorf("%s: got %s, want %s", text, got, want)
			}
		}
	}
}

func TestNoReadingHidesAWrite(t *testing.T) {
	for _, text := range []string{
		`SELECT 'a\'; DROP TABLE t; --'`, `SELECT 'a\''; DROP TABLE t; -- '`, `SELECT "a\""; DROP TABLE t; -- "`,
		"SELECT 1 /* /* */ ; DROP TABLE t; -- */", "SELECT 1 /* /* */ ' */ ; DROP TABLE t; -- '", "SELECT 1 # '\n; DROP TABLE t; -- '",
		"SELECT 1--1; DROP TABLE t", "SELECT 1 -- a\r; DROP TABLE t", "SELECT $$; DROP TABLE t; --$$", "SELECT 1 AS [']; DROP TABLE t; --']",
		"SELECT $- DELETE FROM t", "SELECT 1 EXECUTE AS USER = 'a'",
		"SELECT $a('); DROP TABLE t; --')", "SELECT * FROM #x '\n t; DROP TABLE t; -- '",
		"UPDATE t SET a = 1 # WHERE b = 2", "SELECT E'a'\n'\\'', '\\'; DROP TABLE t; --'",
		"SELECT 1\u00a0DELETE FROM t", "BEGIN READ WRITE", "BEGIN CALL f()", "COMMIT PREPARED 'a'",
	} {
		if got := effects(text); !strings.Contains(got, "execute") {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func TestParts(t *testing.T) {
	for text, want := range map[string]string{
		`drop table public."Refunds", b`: `drop table public."Refunds" [Refunds b] [] [] []`,
		"DELETE FROM orders WHERE id IN (SELECT id FROM old WHERE a = 'it''s') OR b = -2 LIMIT 5": "DELETE FROM orders [orders] [old] [it's -2] [5]",
		`UPDATE users SET mail = "a@b.example" WHERE id = 7`:                                      "UPDATE users [users] [] [7] [a@b.example]",
		"UPDATE o SET a = N'x' FROM dbo.orders o JOIN u ON o.a = u.a WHERE b = 1":                 "UPDATE o [orders] [orders u] [1] [x]",
		"WITH s AS (SELECT * FROM s), c AS (SELECT 1) SELECT extract(day FROM d) FROM c, t":       "WITH [] [s t] [] [1]",
		"INSERT INTO a.log (x) SELECT y FROM (b JOIN c ON true), d":                               "INSERT INTO a.log [log] [b c d] [] []",
		`INSERT INTO t VALUES ('a\'b\'c')`:                                                        "INSERT INTO t [t] [] [] [a'b'c]",
		"DELETE FROM [my-t]":                                                                      "DELETE FROM [my-t] [my-t] [] [] []",
	} {
		list := Parse(text)
		s := list[0]
		if got := fmt.Sprint(s.Opening+" ", s.Changed, s.Read, s.Keys, s.Values); got != want || len(list) != 1 {
			t.Errorf("%s: got %s of %d, want %s", text, got, len(list), want)
		}
	}
}

func TestLooks(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {
			"select 1", "SELECT a, b c FROM t", "select name from users", "-- a\nselect count(*) from t", "delete from orders", "drop table refunds",
			"update t set a = 'b", "WITH a AS (SELECT 1) SELECT 2", "insert into t values (1)", "SHOW TABLES", "pragma table_info(t)", "BEGIN; x",
			"create table t (a int)", "alter table t add a int", "grant select on t to b", "EXPLAIN ANALYZE DELETE FROM t", "DO $$ x $$", "(select * from t)",
		},
		false: {
			"", "select committee report", "delete account button", "update on the launch", "show me the drop in sales", "create a ticket",
			"select a plan from the list", "delete from my calendar", "drop table tennis from the list", "create user guide for admins",
			"with love", "call mom", "grant application", "explain the update", "insert into the slide", "set up a meeting",
		},
	} {
		for _, text := range texts {
			if Looks(text) != want {
				t.Errorf("%q: want %t", text, want)
			}
		}
	}
}

func TestCostIsLinear(t *testing.T) {
	for _, unit := range []string{"(", "[", "[a ", "$a(", ":", "#", "/*", "'", "a.", "1e", "$a", "explain analyze ", "drop table a ", "with a as (select 1) ", "@a", ";", "1_"} {
		text, start := "select "+strings.Repeat(unit, 200_000/len(unit)), time.Now()
		Parse(text)
		if Looks(text); time.Since(start) > 5*time.Second {
			t.Errorf("%q took %s", unit, time.Since(start))
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, texts := range examples {
		for _, text := range texts {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		Looks(text)
		list := Parse(text)
		if (len(list) == 0) != (strings.TrimSpace(text) == "") {
			t.Errorf("%d statements", len(list))
		}
		for _, s := range list {
			if s.Effect.rank() < 0 || s.Effect == Read && len(s.Changed) > 0 {
				t.Errorf("got %+v", s)
			}
		}
		if got := effects("DROP TABLE t;" + text); !strings.HasPrefix(got, "delete") && !strings.Contains(got, "execute") {
			t.Errorf("it hides the statement before it: %s", got)
		}
	})
}
