package dev.cistern.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.testkit.Await;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextCacheTest {
    private final AtomicInteger readings = new AtomicInteger();
    private final TextTable<Integer> table = new TextTable<>();
    private final TextCache<Integer> cache = new TextCache<>(table, null, sql -> {
        readings.incrementAndGet();
        return sql.indexOf('!');
    });

    @ParameterizedTest
    @ValueSource(ints = {100, 20_000})
    void equalTextsAreReadOnce(int length) {
        String kept = text(length, 7);

        assertThat(cache.of(kept)).isEqualTo(7);
        assertThat(cache.of(text(length, 7))).isEqualTo(7);
        assertThat(cache.of(kept)).isEqualTo(7);

        assertThat(readings).hasValue(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 5_000})
    void textsThatDifferInOneCharacterKeepTheirOwnAnswers(int length) {
        for (int mark = 0; mark < length; mark++) {
            assertThat(cache.of(text(length, mark))).isEqualTo(mark);
        }
    }

    @Test
    void aThousandBusyTextsDoNotDisplaceEachOther() {
        List<String> texts = IntStream.range(0, 1000)
                .mapToObj(i -> "select * from table_" + i + " where id = ?")
                .toList();

        texts.forEach(cache::of);

        assertThat(texts).allMatch(sql -> table.isKnownAs(sql, -1, -1));
    }

    @Test
    void aFullTableMakesRoomForNewTexts() {
        List<String> earlier =
                IntStream.range(0, 20_000).mapToObj(i -> "select " + i).toList();
        earlier.forEach(cache::of);

        cache.of("select !");

        assertThat(table.find("select !")).isEqualTo(7);
        assertThat(earlier).anyMatch(sql -> table.find(sql) != null);
    }

    @Test
    void onlyATextThatWasReadAsUsualIsKnownToBe() {
        String usual = text(100, 7);
        String other = text(100, 8);
        assertThat(table.isKnownAs(usual, -1, 7)).isFalse();

        cache.of(usual);
        cache.of(other);

        assertThat(table.isKnownAs(usual, -1, 7)).isTrue();
        assertThat(table.isKnownAs(other, -1, 7)).isFalse();
    }

    @Test
    void masksOfDroppedTextsTakeBoundedMemory() {
        TextCache<String> masks = TextCache.ofMasks(Syntax.POSTGRESQL);
        List<WeakReference<String>> made = new ArrayList<>();
        for (int i = 0; i < 2000; i++) {
            made.add(new WeakReference<>(masks.of("select c" + i + ", column".repeat(200))));
        }

        Await.until("all but the newest masks are collected", () -> {
            System.gc();
            return made.stream().filter(mask -> !mask.refersTo(null)).count() < 200;
        });
        assertThat(masks.of("select 7")).isEqualTo("select ?");
    }

    @ParameterizedTest
    @ValueSource(ints = {20, 3_000, 1_000_000})
    void noTextIsKeptAlive(int length) {
        String sql = text(length, 0);
        cache.of(sql);
        var watch = new WeakReference<>(sql);
        sql = null;

        Await.until("the text is collected", () -> {
            System.gc();
            return watch.refersTo(null);
        });
        assertThat(cache.of(text(1_000_000, 1))).isEqualTo(1);
    }

    private static String text(int length, int mark) {
        return "x".repeat(mark) + "!" + "x".repeat(length - mark - 1);
    }
}
