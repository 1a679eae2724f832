package dev.cistern.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CallsTest {
    private static final List<String> AS_NAMES = List.of(
            "select W from t",
            "select t.W, \"W\", f(W) from t where W in (1, 2) order by W",
            "select 1 as W, 2 W from t W",
            "select * from W join s.W on (a = b)",
            "select * from t as W (a, b)",
            "select * from (values (1), (2)) W (a), (select (1)) W (a)",
            "insert into W (W, a) values (1, 2)",
            "insert into s.\"W\" (a) select 1",
            "insert ignore W (a) values (1)",
            "replace W (a) values (1)",
            "copy W (a) from stdin",
            "update W set W = 1; delete from W where W = 2",
            "with W (n) as (select 1), W (n) as not materialized (select 2) select n from W",
            "create table W (W int references W (a), index W (W))",
            "create table if not exists s.W (a int)",
            "create view W (a) as select W from W",
            "create unique index i on W (W)",
            "alter table W add W int; drop table W");

    @ParameterizedTest
    @EnumSource
    void aColumnAliasOrTableIsReadAlikeUnderAnyFunctionsName(Syntax syntax) {
        Set<Keyword> words = EnumSet.copyOf(Keyword.FUNCTION_WORDS);
        // These are grammar or the server's own tables, and no functions.
        words.removeAll(
                List.of(Keyword.SQL_CALC_FOUND_ROWS, Keyword.TEMP, Keyword.PG_SETTINGS, Keyword.PG_TEMP, Keyword.DO));
        for (String text : AS_NAMES) {
            for (Keyword word : words) {
                String sql = text.replace("W", word.name());
                String usual = text.replace("W", "orders");
                assertThat(SqlClassifier.classify(sql, syntax)).as(sql).isEqualTo(Effect.ORDINARY);
                assertThat(Outline.ofBody(sql, syntax).traits).as(sql).isEqualTo(Outline.ofBody(usual, syntax).traits);
                // Only the catalog could tell whether the t in t.nextval is a table or a sequence.
                boolean maybeSequence = (word == Keyword.NEXTVAL || word == Keyword.CURRVAL) && text.contains(".");
                if (!maybeSequence) {
                    assertThat(Footprint.of(sql, syntax)).as(sql).isEqualTo(Footprint.of(usual, syntax));
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            POSTGRESQL | select distinct on (a) pg_advisory_lock(a) from t
            POSTGRESQL | select distinct on ((select 1)) pg_advisory_lock(a) from t
            POSTGRESQL | select * from t, pg_advisory_lock(a) as l
            POSTGRESQL | select * from t join u on pg_try_advisory_lock(a)
            POSTGRESQL | select (1::bigint).pg_advisory_lock
            POSTGRESQL | select setseed /* c */ (a) as materialized
            POSTGRESQL | insert into setseed (a) select setseed(0)
            POSTGRESQL | create index i on t (a); select setseed(0)
            POSTGRESQL | create table t as select pg_advisory_lock(1)
            POSTGRESQL | select dbms_session.set_identifier('a')
            MYSQL      | select sql_no_cache get_lock(a, b) from t
            MYSQL      | select (select 1), `get_lock`(a, b) from t
            SQL_SERVER | sp_getapplock 'a', 'Exclusive'
            SQL_SERVER | declare @r int exec @r = master..sp_getapplock @Resource = 'a'
            SQL_SERVER | {call sp_setapprole(?, ?)}
            ORACLE     | begin sys.dbms_session.reset_package; end;
            ORACLE     | select dbms_lock.request(1) from dual
            """)
    void aCallCountsWhereverItStands(Syntax syntax, String sql) {
        assertThat(SqlClassifier.classify(sql, syntax)).isEqualTo(Effect.SESSION);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            POSTGRESQL | {call pg_advisory_unlock_all}
            MYSQL      | do release_all_locks()
            SQL_SERVER | sys.sp_releaseapplock 'a', 'Session'
            SQL_SERVER | exec sp_releaseapplock 'a', 'Session'
            """)
    void aReleaseCountsInEachOfItsSpellings(Syntax syntax, String sql) {
        assertThat(Footprint.of(sql, syntax).locks().released()).isPositive();
    }
}
