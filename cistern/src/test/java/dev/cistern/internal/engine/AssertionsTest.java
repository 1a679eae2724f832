package dev.cistern.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.internal.config.PoolSettings;
import dev.cistern.internal.config.Settings;
import dev.cistern.pool.CheckOccasion;
import dev.cistern.pool.FailureReason;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The engine's own assertions, which are on in every other test, do fire. */
class AssertionsTest {
    private final Engine<String> engine = new Engine<>(
                    "asserting",
                    new Strings(),
                    Limits.of(Settings.DEFAULTS.with(PoolSettings.MAX_SIZE, 1)),
                    Clock.SYSTEM,
                    List.of())
            .start();

    @AfterEach
    void closeEngine() {
        engine.control().close();
    }

    @Test
    void aGuardedMethodRefusesACallerWithoutTheLock() {
        assertThatThrownBy(() -> engine.closer.expire(0))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("lock is not held");
    }

    @Test
    void aFullPoolAdmitsNoFurtherSlot() throws Refusal {
        Slot<String> only = engine.acquire(null, Engine.DEFAULT_TIMEOUT);

        assertThatThrownBy(() -> engine.dispatcher.change(now -> engine.capacity.addLive(only)))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("I2");
        assertThat(engine.control().stats().total()).isEqualTo(1);
    }

    private static final class Strings implements Source<String> {
        @Override
        public String open(@Nullable Object key) {
            return "resource";
        }

        @Override
        public boolean check(String item, CheckOccasion occasion) {
            return true;
        }

        @Override
        public void close(String item) {}

        @Override
        public boolean abort(String item) {
            return true;
        }

        @Override
        public FailureReason classify(Throwable openFailure) {
            return FailureReason.UNREACHABLE;
        }

        @Override
        public String noun() {
            return "resource";
        }
    }
}
