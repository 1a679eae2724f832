package dev.cistern.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.testkit.Await;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextCacheTest {
    private final AtomicInteger readings = new AtomicInteger();
    private final TextCache<Integer> cache = new TextCache<>(
            sql -> {
                readings.incrementAndGet();
                return sql.indexOf('!');
            },
            7);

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
    void onlyATextThatWasReadAsUsualIsKnownToBe() {
        String usual = text(100, 7);
        String other = text(100, 8);
        assertThat(cache.isKnownUsual(usual)).isFalse();

        cache.of(usual);
        cache.of(other);

        assertThat(cache.isKnownUsual(usual)).isTrue();
        assertThat(cache.isKnownUsual(other)).isFalse();
    }

    @Test
    void aLongTextIsNotKeptAlive() {
        String sql = text(1_000_000, 0);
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
