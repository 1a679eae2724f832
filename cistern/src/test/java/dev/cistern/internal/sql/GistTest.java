package dev.cistern.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class GistTest {
    private static final List<String> ITEMS = List.of(("1|-2.5|1e5|?|null|true|'a'|'it''s'|'session'|'a\\\\b'|e'a\\'b'"
                    + "|$$a$$|/* ) */ 1|-- ,\n2|--/**/2|/*! 1 */|()|(1)|f(1)|t.c|@v|'a'::t|'a'.b|nextval('s')|lastval()"
                    + "|get_lock('a', 0)|release_lock('b')|set_config('a.b', 'c', true)|(select a, b from t)"
                    + "|a|a as b|\"a\".`b`|t.pg_settings|pg_temp_1.t|1.from t|join t|update t|with nextval(a,b,c) as (1)")
            .split("\\|", -1));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            select a from t1 where b = 17 and c = 'it''s'/* trace 9 */ | ~select a from t1 where b = 0 and c = '' ~
            select a from t where b in (1, -2.5, 'c', ?) and f()       | select a from t where b in (?) and f()
            insert into t (a, b) values (1, null), (2, 'x') /* y */, (3, true) | insert into t (a, b) values (?)
            values f(1, 2, a, 3, 4)                                    | values f(?, a,?)
            values (1,f()),(2,f()),(3,f()),(4,f()),(5,f()),(6,g())     | values (?,f()),(?,f()),(?,f()),(?,g())
            select t.a, t.b as c, "t"."d", t.value, e, f from t, u, v, w | select t.a,?, t.value,?, f from t, u, v, w
            select 5, set_config('a.b', '6', true)                     | select 0, set_config('a.b', '6', true)
            select 5, 'never closed                                    | select 5, 'never closed
            select 5, 'a\\', 'b'                                       | select 5, 'a\\', 'b'
            select 5, 'a\\b'                                           | select 0, ''
            """)
    void leavesOutWhatCannotMatter(String sql, String gist) {
        assertThat(Gist.of(sql, Syntax.POSTGRESQL)).isEqualTo(gist);
    }

    @ParameterizedTest
    @EnumSource
    void rowsOfAnythingAreReadTheSameOnceAbridged(Syntax syntax) {
        Random random = new Random(syntax.name().hashCode());
        for (int i = 0; i < 2000; i++) {
            StringBuilder sql = new StringBuilder(random.nextBoolean() ? "insert into t values " : "select ");
            for (int kinds = 1 + random.nextInt(2); kinds > 0; kinds--) {
                String row = random.ints(1 + random.nextInt(3), 0, ITEMS.size())
                        .mapToObj(ITEMS::get)
                        .collect(Collectors.joining(",", "(", "), "));
                sql.append(row.repeat(1 + random.nextInt(5)));
            }
            sql.append("(1);")
                    .append(Example.ALL.get(random.nextInt(Example.ALL.size())).sql());
            SqlFuzzer.checkGist(sql.toString(), syntax);
        }
    }

    /** Quadratic work on any of these would take minutes. */
    @Test
    void aMegabyteOfUnfinishedListsIsReadToItsEnd() {
        for (String unit : List.of(
                "(", ",", "(1,", "(1),", ",1)", ", (", "1 ", "(),", "(1,x),", "a,", "a.", ",a.b ", "(1,/*", "('")) {
            String sql = "select " + unit.repeat((1 << 20) / unit.length()) + " x; commit";
            assertThat(Gist.of(sql, Syntax.MYSQL)).as(unit).endsWith("x; commit");
        }
    }

    @Test
    void textsThatDifferOnlyInTheirValuesAreReadOnce() {
        AtomicInteger readings = new AtomicInteger();
        TextCache<Integer> cache = new TextCache<>(new TextTable<>(), Syntax.MYSQL, sql -> readings.incrementAndGet());
        String gist = "select a from t where b in (?)";
        cache.of(gist, gist);

        assertThat(IntStream.range(0, 20).map(n -> cache.of("select a from t where b in (" + "7,".repeat(n) + n + ")")))
                .containsOnly(1);
        assertThat(cache.of("select a from u where b in (1)")).isEqualTo(2);
    }
}
