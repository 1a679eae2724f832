package dev.cistern.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class FootprintTest {
    @ParameterizedTest
    @CsvSource({
        "FROM t, false",
        "sel a from t, false",
        "pivot t on a, false",
        "summarize t, false",
        "from t insert into u select a, true"
    })
    void anotherDatabasesQueryIsNoWrite(String sql, boolean writes) {
        assertThat(Footprint.of(sql, Syntax.GENERIC).writes()).isEqualTo(writes);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            select a, row_count, changes from t where b = 'insert'        | ~~
            (select 1) union (select 2);                                  | ~~
            select * from t for update                                    | ~~
            select replace(a, 'x', 'y') from t for no key update          | ~~
            update t set a = 1                                            | writes
            with d as (delete from t returning *) select * from d         | writes
            select sql_calc_found_rows * from t                           | writes
            create table t (id int generated always as identity (start 1))| writes
            insert into t values (1)                                      | writes generates onlyInserts
            insert into t values ('ignore', last_insert_id(7))            | writes generates
            insert ignore into t values (1)                               | writes generates onlyInserts mayAddNoRow
            replace into t select 1                                       | writes generates onlyInserts mayAddNoRow
            insert into t values (1) on duplicate key update n = 1        | writes generates onlyInserts mayAddNoRow
            select nextval('s'), currval('s')                             | writes generates
            select next value for s                                       | writes generates
            update t set n = last_insert_id(n + 1)                        | writes generates
            insert into t values (1); select last_insert_id()             | writes generates several
            {call p(?)}                                                   | writes generates several
            insert into child values (LAST_INSERT_ID( ))                  | writes generates asksKey onlyInserts
            select @@identity                                             | asksKey
            select previous value for s                                   | asksKey
            select found_rows()                                           | asksPrevious
            show warnings                                                 | asksPrevious
            select @@session.warning_count                                | asksPrevious
            get current diagnostics @n = number                           | writes asksPrevious
            select session.warning_count, diagnostics from session        | ~~
            """)
    void tellsWhatATextDependsOnAndLeaves(String sql, String expected) {
        Footprint found = Footprint.of(sql, Syntax.MYSQL);
        List<String> traits = List.of(expected.split(" ", -1));
        assertThat(found)
                .isEqualTo(new Footprint(
                        traits.contains("writes"),
                        traits.contains("generates"),
                        traits.contains("asksKey"),
                        traits.contains("asksPrevious"),
                        traits.contains("several"),
                        sql.startsWith("create"),
                        traits.contains("onlyInserts"),
                        traits.contains("mayAddNoRow"),
                        found.diagnostics(),
                        LockCalls.NONE));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            ORACLE     | select s.currval from dual                    | true
            POSTGRESQL | select pg_catalog.currval('s')                | true
            POSTGRESQL | select LastVal ()                             | true
            H2         | select current value for s                    | true
            SQLITE     | select last_insert_rowid()                    | true
            SQL_SERVER | select scope_identity()                       | true
            GENERIC    | values identity_val_local()                   | true
            GENERIC    | values prevval for s                          | true
            GENERIC    | select current_identity_value() from dummy    | true
            GENERIC    | call identity()                               | true
            MYSQL      | select t.currval from t                       | false
            MYSQL      | insert into identity () values ()             | false
            POSTGRESQL | insert into identity (name) values ('a')      | false
            POSTGRESQL | insert into lastval (name) values ('a')       | false
            POSTGRESQL | select * from t order by value for update     | false
            POSTGRESQL | select current value from t                   | false
            POSTGRESQL | grant execute on function currval(regclass) to a | false
            SQL_SERVER | select identity(int, 1, 1) as id into t from u | false
            """)
    void onlyADatabasesOwnFunctionAsksForAKey(Syntax syntax, String sql, boolean asks) {
        assertThat(Footprint.of(sql, syntax).asksKey()).isEqualTo(asks);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            POSTGRESQL | select pg_catalog.PG_ADVISORY_LOCK(1), pg_try_advisory_lock(2) | 2 | 0 | false
            POSTGRESQL | select pg_advisory_xact_lock(1), 'pg_advisory_lock(1)'         | 0 | 0 | false
            MYSQL      | select get_lock(?, 0) as taken                                 | 1 | 0 | true
            MYSQL      | select if(get_lock('a', 0), 0, 1)                              | 1 | 0 | false
            MYSQL      | select release_lock('a')                                       | 0 | 1 | true
            MYSQL      | do get_lock('a', 0); do release_lock('a')                      | 1 | 1 | false
            MYSQL      | select get_lock from t                                         | 0 | 0 | false
            SQL_SERVER | exec sp_getapplock 'a', 'Exclusive', 'Session'                 | 1 | 0 | false
            SQL_SERVER | exec sp_getapplock 'a', 'Exclusive'                            | 0 | 0 | false
            ORACLE     | begin ? := dbms_lock.request(1); end;                          | 1 | 0 | false
            ORACLE     | select request, release from t                                 | 0 | 0 | false
            """)
    void countsLockCalls(Syntax syntax, String sql, int taken, int released, boolean answers) {
        assertThat(Footprint.of(sql, syntax).locks())
                .extracting(LockCalls::taken, LockCalls::released, LockCalls::answers)
                .containsExactly(taken, released, answers);
    }

    @ParameterizedTest
    @EnumSource(Syntax.class)
    void noKeywordAsksOrCompletesAnythingWhereItIsAName(Syntax syntax) {
        List<String> texts = List.of(
                "insert into W (W) values (1)",
                "insert into s.W (a, b) values (1, 2)",
                "insert W (a) values (1)",
                "with W (a, W) as (select 1, 2) select W from W",
                "select W, W value from W order by W for update",
                "select a from t order by W value for update",
                "show columns from W",
                "show create table W",
                "update W set W = 1; delete from W");
        for (Keyword word : Keyword.values()) {
            for (String text : texts) {
                String sql = text.replace("W", word.name());
                Footprint found = Footprint.of(sql, syntax);
                assertThat(List.of(found.asksKey(), found.asksPrevious(), Completions.anyIn(sql, syntax)))
                        .as(sql)
                        .containsOnly(false);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            select lastval()                                           | ~~
            select currval('app."Order_seq"'::regclass)                | order_seq
            select currval(pg_get_serial_sequence('app.orders', 'id')) | orders
            select lastval(app.s)                                      | s
            select app.s.currval from dual                             | s
            select previous value for app.s                            | s
            """)
    void findsTheSequenceThatIsAskedFor(String sql, String sequence) {
        assertThat(KeySource.sequencesAskedBy(sql, Syntax.GENERIC)).containsExactly(sequence);
    }

    @Test
    void findsWhereAnInsertMayDrawFrom() {
        assertThat(KeySource.of("insert into app.Orders values (nextval('a'), next value for b, c.nextval)", Syntax.H2))
                .isEqualTo(new KeySource("Orders", Set.of("a", "b", "c")));
    }
}
