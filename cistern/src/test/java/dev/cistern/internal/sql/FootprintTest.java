package dev.cistern.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FootprintTest {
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
            insert into t values (1)                                      | writes generates
            select nextval('s'), currval('s')                             | writes generates
            select next value for s                                       | writes generates
            update t set n = last_insert_id(n + 1)                        | writes generates
            insert into t values (1); select last_insert_id()             | writes generates several
            {call p(?)}                                                   | writes generates several
            insert into child values (LAST_INSERT_ID( ))                  | writes generates asksKey
            select @@identity                                             | asksKey
            select s.currval from dual                                    | asksKey
            select previous value for s                                   | asksKey
            select found_rows()                                           | asksPrevious
            show warnings                                                 | asksPrevious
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
                        traits.contains("several")));
    }
}
