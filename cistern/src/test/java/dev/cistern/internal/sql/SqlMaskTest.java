package dev.cistern.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlMaskTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            POSTGRESQL | select a1 from "T 2" where b='x''y' and c = 1.5e3 | select a1 from "T 2" where b=? and c = ?
            POSTGRESQL | select /* secret */ 1 -- secret                   | select ?
            POSTGRESQL | select $t$secret$t$, E'se\\\\cret'                | select ?
            POSTGRESQL | where id in (1, 2, 3) or id in (?,?)              | where id in (?) or id in (?)
            POSTGRESQL | alter role app password 'secret                   | alter role app password ? ...
            POSTGRESQL | where name='O'Brien' and pw='secret'              | where name=? ...
            POSTGRESQL | select 0xDEADBEEF, a, 1_000_000                   | select ?, a, ?
            ORACLE     | alter user app identified by secret replace old   | alter user app identified ? ...
            SQL_SERVER | update t set price = $123.45                      | update t set price = ?
            GENERIC    | select $$the secret$$                             | select ? ...
            MYSQL      | select `a` from t where b = "secret" # secret     | select `a` from t where b = ?
            MYSQL      | insert into t values ('it\\'s secret', 'secret')  | insert into t values (? ...
            ORACLE     | select q'[it's secret]' from dual                 | select ? from dual
            """)
    void keepsTheShapeAndDropsTheData(Syntax syntax, String sql, String masked) {
        assertThat(SqlMask.mask(sql, syntax)).isEqualTo(masked);
    }

    @Test
    void cutsLongText() {
        assertThat(SqlMask.mask("select " + "a, ".repeat(300_000), Syntax.GENERIC))
                .hasSize(2003)
                .endsWith("...");
    }
}
