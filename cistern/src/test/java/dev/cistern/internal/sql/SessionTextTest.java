package dev.cistern.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SessionTextTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            set app.tenant = '7'                                   | app.tenant
            /* why */ SET SESSION App.Tenant TO 7;                 | app.tenant
            set "app" . "Tenant"=7                                 | app.tenant
            set"app.tenant"to 7                                    | app.tenant
            set /* */ app.a = 1                                    | app.a
            set app/* */.a = 1                                     | app.a
            `set app -- why\n.a = 1`                               | app.a
            set session /* */ app.a = 1                            | app.a
            set app.a = 'do reset all' -- set b.c = 1              | app.a
            create function f() as $$ set app.a = 1 $$             | app.a
            set "app.it's" = 1                                     |
            set local.x = 1                                        | local.x
            set session .x = 1                                     | session.x
            reset a.b.c                                            | a.b.c
            select pg_catalog.set_config('app.a', ?, false)        | app.a
            set a.b = 1; select set_config( 'c.d'::text , '', false) | a.b c.d
            set role narrow; set time zone 'UTC'; discard temp     | ``
            insert into t values (1) on conflict do nothing        | ``
            """)
    void namesAreFoundInEverySpellingOrTheTextIsNotTrusted(String sql, String names) {
        if (names == null) {
            assertThat(PostgresText.customSettings(sql)).isNull();
        } else {
            assertThat(PostgresText.customSettings(sql))
                    .containsExactlyInAnyOrder(names.isEmpty() ? new String[0] : names.split(" ", -1));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "reset all",
                "discard all",
                "do $$ begin execute 'se' || 't a.b = 1'; end $$",
                "select set_config(?, ?, false)",
                "select set_config('app.' || 'a', '1', false)",
                "set app.größe = 1",
                "set U&\"app.\\0061\" = 1",
                "update pg_settings set setting = '1'"
            })
    void aTextThatHidesItsNamesMayChangeAny(String sql) {
        assertThat(PostgresText.customSettings(sql)).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            POSTGRESQL | /* a /* b */ c */ commit                         | true
            POSTGRESQL | select 1; end                                    | true
            POSTGRESQL | select 1; prepare /* */ transaction 'x'          | true
            POSTGRESQL | rollback /* */ to a                              | false
            POSTGRESQL | savepoint a; select '; commit;'                  | false
            POSTGRESQL | create function f() begin atomic select 1; end   | false
            POSTGRESQL | create function f() begin atomic end; end        | true
            MYSQL      | /*!50000 commit */                               | true
            MYSQL      | rollback work and no chain no release            | true
            MYSQL      | begin not atomic select 1; end                   | false
            SQL_SERVER | commit tran                                      | true
            """)
    void aCompletionIsFoundOnlyWhereTheServerWouldRunOne(Syntax syntax, String sql, boolean completes) {
        assertThat(Completions.anyIn(sql, syntax)).isEqualTo(completes);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            set local "search_path" = a                 | true  | false
            select set_config('Role', 'a', true)        | true  | false
            select set_config(?, 'a', true)             | true  | false
            create table pg_temp.t (a int)              | true  | false
            select set_config('app.role', 'temp', true) | false | false
            set app.a = 'prepare' -- the schema         | false | false
            discard /* */ all                           | true  | true
            do $$ begin execute 'deallocate a'; end $$  | true  | true
            """)
    void postgresTextsThatOutdatePlans(String sql, boolean redirects, boolean prepares) {
        assertThat(PostgresText.mayRedirectNames(sql)).isEqualTo(redirects);
        assertThat(PostgresText.mayChangePreparedStatements(sql)).isEqualTo(prepares);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            set @@session.AUTOCOMMIT = 0         | true  | false
            execute immediate 'set autocommit=0' | true  | false
            prepare s from "set autocommit=0"    | true  | false
            set @my_autocommit = 1               | false | true
            set sql_mode = '' /* @autocommit */  | false | false
            """)
    void mySqlTextsThatNameVariables(String sql, boolean autoCommit, boolean userVariable) {
        assertThat(MySqlText.mayNameAutoCommit(sql)).isEqualTo(autoCommit);
        assertThat(MySqlText.mayNameUserVariable(sql)).isEqualTo(userVariable);
    }

    @Test
    void onlyTheTargetsOfAssignmentsAreAssigned() {
        assertThat(MySqlText.assignedNames("A=1, @@session.b = 'c=d'")).containsExactlyInAnyOrder("a", "b");
    }
}
