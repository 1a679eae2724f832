package dev.cistern.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PoolTest {
    private final Sockets sockets = new Sockets();

    private static final class Sockets implements Lifecycle<AtomicBoolean> {
        final List<AtomicBoolean> opened = new CopyOnWriteArrayList<>();
        final List<AtomicBoolean> closed = new CopyOnWriteArrayList<>();
        final Map<AtomicBoolean, Object> keys = new ConcurrentHashMap<>();
        volatile IOException failure;

        @Override
        public AtomicBoolean open() throws IOException {
            if (failure != null) {
                throw failure;
            }
            AtomicBoolean alive = new AtomicBoolean(true);
            opened.add(alive);
            return alive;
        }

        @Override
        public AtomicBoolean open(Object key) throws IOException {
            AtomicBoolean resource = open();
            keys.put(resource, key);
            return resource;
        }

        @Override
        public boolean check(AtomicBoolean alive) {
            return alive.get();
        }

        @Override
        public void close(AtomicBoolean alive) {
            closed.add(alive);
        }
    }

    @AfterEach
    void eachIsClosedOnce() {
        assertThat(sockets.closed).containsExactlyInAnyOrderElementsOf(sockets.opened);
    }

    @Test
    void lendsAndReuses() {
        try (Pool<AtomicBoolean> pool = Pool.builder(sockets).maxSize(1).build()) {
            Lease<AtomicBoolean> first = pool.acquire();
            AtomicBoolean resource = first.get();
            first.close();
            try (var second = pool.acquire()) {
                first.close();
                first.invalidate();
                assertThat(second.get()).isSameAs(resource);
                assertThatIllegalStateException().isThrownBy(first::get);
                assertThatThrownBy(() -> pool.acquire(Duration.ZERO))
                        .isInstanceOfSatisfying(
                                AcquireException.class,
                                e -> assertThat(e.reason()).isEqualTo(FailureReason.EXHAUSTED));
            }
            assertThat(pool.stats().borrows()).isEqualTo(2);
            assertThat(pool.health().status()).isEqualTo(PoolHealth.Status.UP);
        }
    }

    @Test
    void replacesWhatFailsItsCheckOrIsInvalidated() {
        try (Pool<AtomicBoolean> pool = Pool.builder(sockets)
                .maxSize(1)
                .validationInterval(Duration.ZERO)
                .build()) {
            try (var lease = pool.acquire()) {
                lease.get().set(false);
            }
            try (var lease = pool.acquire()) {
                assertThat(lease.get()).isTrue();
                lease.invalidate();
            }
            pool.acquire().close();
            assertThat(pool.stats().closed())
                    .containsOnly(entry(CloseCause.FAILED_CHECK, 1L), entry(CloseCause.BROKEN, 1L));
        }
    }

    @Test
    void givesTheFailureToOpenAsTheCause() {
        sockets.failure = new IOException("no route");
        try (Pool<AtomicBoolean> pool = Pool.builder(sockets).failFast(true).build()) {
            assertThatThrownBy(pool::acquire)
                    .isInstanceOf(AcquireException.class)
                    .cause()
                    .isSameAs(sockets.failure);
        }
    }

    @Test
    void lendsByKeyUnderOneCap() {
        try (Pool<AtomicBoolean> pool =
                Pool.builder(sockets).minSize(0).maxSize(2).build()) {
            for (String host : List.of("a", "b", "b", "c", "c")) {
                try (var lease = pool.acquireFor(host)) {
                    assertThat(sockets.keys).containsEntry(lease.get(), host);
                }
            }
            assertThat(sockets.opened).hasSize(3);
            assertThat(pool.stats().total()).isEqualTo(2);
        }
    }

    @Test
    void refusesContradictions() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Pool.builder(sockets).minSize(3).maxSize(2).build());
    }
}
