package dev.cistern.internal.sql;

import static dev.cistern.internal.sql.SqlClassifier.classify;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.testkit.Await;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Give -Dseed=N to repeat a run. */
class SqlClassifierTest {
    private static final long SEED = Long.getLong("seed", new Random().nextLong());
    private static final int MEGABYTE = 1 << 20;
    private static final List<String> BLANKS =
            List.of(" ", "\t", "\r\n", "  \n", " /* ; set role 'x */ ", " -- \"; begin\n", " /**/ ");
    private static final List<String> FRAGMENTS = List.of(
            "'", "\"", "`", "[", "]", "\\", "$", "$$", "$a$", "/*", "*/", "/*!", "/*M!", "--", "//", "#", "\n", "\r",
            ";", "(", ")", ",", ".", "@", "{", "?", "=", "e'", "q'", "u&", "1", " ", " ", " ", "\0", "\u00a0", "é");

    private final Random random = new Random(SEED);

    static {
        System.out.println("SqlClassifierTest seed: " + SEED);
    }

    @ParameterizedTest
    @EnumSource
    void everyExampleHasItsEffect(Syntax syntax) {
        assertThat(examples(syntax).filter(example -> classify(example.sql(), syntax) != example.effect()))
                .isEmpty();
        assertThat(examples(syntax).map(Example::effect)).contains(Effect.ORDINARY, Effect.TRANSACTION, Effect.SESSION);
        assertThat(Example.ALL).extracting(Example::effect).contains(Effect.values());
    }

    @ParameterizedTest
    @EnumSource
    void commentsCaseAndBlanksChangeNothing(Syntax syntax) {
        for (Example example : pliable(syntax)) {
            for (int i = 0; i < 20; i++) {
                assertEffect(disguise(example.sql()), syntax, example.effect());
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void whatStandsInAStringOrAQuotedNameCountsForNothing(Syntax syntax) {
        for (Example example : pliable(syntax)) {
            String hidden = "x; " + example.sql().replace("\\", "");
            assertEffect("select '" + hidden.replace("'", "''") + "'", syntax, Effect.ORDINARY);
            assertEffect("select \"" + hidden.replace("\"", "\"\"") + "\"", syntax, Effect.ORDINARY);
        }
        for (Keyword keyword : Keyword.values()) {
            assertEffect("select '" + keyword + "' from t", syntax, Effect.ORDINARY);
            if (!Keyword.NAMES.contains(keyword)) {
                assertEffect("select \"" + keyword + "\" temp from t", syntax, Effect.ORDINARY);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void joinedStatementsHaveTheWorstOfTheirEffects(Syntax syntax) {
        // A PL/SQL block is a whole text, and a backslash may rightly make the rest of one doubtful.
        List<Example> joinable = pliable(syntax).stream()
                .filter(example -> !(syntax == Syntax.ORACLE && example.sql().endsWith("end ;")))
                .filter(example -> !example.sql().contains("\\"))
                .toList();
        for (int i = 0; i < 2000; i++) {
            StringBuilder sql = new StringBuilder();
            Effect worst = Effect.ORDINARY;
            for (int count = 2 + random.nextInt(2); count > 0; count--) {
                Example example = pick(joinable);
                sql.append(example.sql()).append(';');
                worst = worst.or(example.effect());
            }
            assertEffect(sql.toString(), syntax, worst);
        }
    }

    @ParameterizedTest
    @EnumSource
    void theLawsHoldForRubbish(Syntax syntax) {
        List<Keyword> keywords = List.of(Keyword.values());
        for (int i = 0; i < 5000; i++) {
            StringBuilder sql = new StringBuilder(pick(Example.ALL).sql());
            for (int edits = 1 + random.nextInt(5); edits > 0; edits--) {
                sql.insert(random.nextInt(sql.length() + 1), random.nextInt(4) > 0 ? pick(FRAGMENTS) : pick(keywords));
            }
            SqlFuzzer.checkLaws(sql.substring(0, random.nextInt(sql.length() + 1)), syntax);
            SqlFuzzer.checkLaws(sql.toString(), syntax);
        }
    }

    /** Quadratic work on any of these would take hours, and recursion would overflow the stack. */
    @ParameterizedTest
    @EnumSource
    void aMegabyteOfAnythingIsReadToItsEnd(Syntax syntax) {
        List<String> units = new ArrayList<>(FRAGMENTS.stream().distinct().toList());
        units.addAll(List.of("/*!1*/", "/*!1 a ", "$aaaaaaa", "e''\n", "'' ", "set_config(", "create or ", "into "));
        for (String unit : units) {
            String sql = "set role a" + unit.repeat(MEGABYTE / unit.length());
            assertThat(classify(sql, syntax)).as(unit).isEqualTo(Effect.SESSION);
        }
        String longTag = "$" + "a".repeat(MEGABYTE / 4) + "$";
        String nearMisses = ("$" + "a".repeat(1000)).repeat(500);
        assertThat(classify("select " + longTag + nearMisses + longTag, syntax)).isEqualTo(Effect.ORDINARY);
        assertThat(classify("select 1;".repeat(MEGABYTE / 9) + "commit", syntax))
                .isEqualTo(Effect.TRANSACTION);
    }

    @Test
    void everyKeywordIsFoundInAnyCaseAndOnlyWhole() {
        for (Keyword keyword : Keyword.values()) {
            String text = "x" + keyword.name().toLowerCase(Locale.ROOT) + "_";
            assertThat(Keyword.of(text, 1, text.length() - 1)).isEqualTo(keyword);
            assertThat(Keyword.of(text, 1, text.length())).isEqualTo(Keyword.NONE);
        }
    }

    @Test
    void splittingSkipsSemicolonsInQuotesAndComments() {
        assertThat(SqlClassifier.split(";set a = 'x\\';y'; /* ; */ use `b;c`; -- the end;", Syntax.MYSQL))
                .containsExactly("set a = 'x\\';y'", " /* ; */ use `b;c`");
        assertThat(SqlClassifier.split("a; 'never closed", Syntax.MYSQL)).containsExactly("a; 'never closed");
    }

    @Test
    void theCacheTellsTextsWithOneHashApart() {
        TextCache<Effect> cache = TextCache.ofEffects(Syntax.MYSQL);
        String ordinary = "select ?a";
        String lasting = "select @B";
        assertThat(ordinary).hasSameHashCodeAs(lasting);
        for (int i = 0; i < 2; i++) {
            assertThat(cache.of(ordinary)).isEqualTo(Effect.ORDINARY);
            assertThat(cache.of(lasting)).isEqualTo(Effect.SESSION);
        }
    }

    @Test
    void theCacheLetsGoOfOldAndLongTexts() {
        TextCache<Effect> cache = TextCache.ofEffects(Syntax.POSTGRESQL);
        List<WeakReference<String>> texts = new ArrayList<>();
        for (int i = 0; i < 50_000; i++) {
            texts.add(read(cache, "select " + i));
        }
        WeakReference<String> longText = read(cache, "select 1" + " ".repeat(5000));
        Await.until("the texts are collected", () -> {
            System.gc();
            return longText.refersTo(null)
                    && texts.stream().filter(text -> !text.refersTo(null)).count() <= 2048;
        });
        assertThat(cache.of("begin")).isEqualTo(Effect.TRANSACTION);
    }

    private static WeakReference<String> read(TextCache<Effect> cache, String sql) {
        assertThat(cache.of(sql)).isEqualTo(Effect.ORDINARY);
        return new WeakReference<>(sql);
    }

    private static void assertEffect(String sql, Syntax syntax, Effect expected) {
        assertThat(classify(sql, syntax)).as("seed %d: %s", SEED, sql).isEqualTo(expected);
    }

    private static Stream<Example> examples(Syntax syntax) {
        return Example.ALL.stream().filter(example -> example.syntax() == syntax);
    }

    private static List<Example> pliable(Syntax syntax) {
        return examples(syntax).filter(Example::pliable).toList();
    }

    private String disguise(String sql) {
        StringBuilder disguised = new StringBuilder(pick(BLANKS));
        boolean mayBeQuoted = false;
        for (String word : sql.split(" ", -1)) {
            mayBeQuoted ^=
                    word.replace("$$", "'").replaceAll("[^'\"`]", "").length() % 2 == 1 && !word.contains("$tag$");
            boolean upper = random.nextBoolean() && !word.contains("$");
            disguised.append(upper ? word.toUpperCase(Locale.ROOT) : word);
            disguised.append(mayBeQuoted || sql.contains("\\") ? " " : pick(BLANKS));
        }
        return disguised.toString();
    }

    private <T> T pick(List<T> from) {
        return from.get(random.nextInt(from.size()));
    }
}
