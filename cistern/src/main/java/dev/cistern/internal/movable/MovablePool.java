package dev.cistern.internal.movable;

import dev.cistern.ConnectionHook;
import dev.cistern.Credentials;
import dev.cistern.LeaseMode;
import dev.cistern.PinReason;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.engine.Engine;
import dev.cistern.internal.handle.BorrowedSession;
import dev.cistern.internal.server.BorrowFuture;
import dev.cistern.internal.server.HookTries;
import dev.cistern.internal.server.Lending;
import dev.cistern.internal.spi.Coordinator;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Lends movable handles, over one server or several, and holds what those handles share. */
public final class MovablePool implements Lending {
    /** A question to the driver about one setting, whose answer is the same on every connection of a user. */
    record Question(
            @Nullable String user,
            boolean isSetter,
            Object setting,
            @Nullable Object value) {}

    private static final int MOST_ANSWERS = 4096;

    final Lender lender;

    /** The engine of any one host, for its limits, clock and threads. */
    final Engine<?> engine;

    final @Nullable Coordinator coordinator;

    /** Whether a connection goes back whenever its handle does not need it. */
    final boolean givesBack;

    /**
     * Whether a handle's read-only setting decides its host. If so, the handle takes its connection at its first call.
     */
    final boolean routes;

    final boolean readOnlyByDefault;
    final AcceptedCalls accepted = new AcceptedCalls();
    final TemporaryTables temporaryTables;

    private final LongSupplier usualTimeout;
    private final @Nullable ConnectionHook hook;
    private final Map<Question, Optional<Object>> answers = new ConcurrentHashMap<>();
    private final Map<PinReason, LongAdder> pins = new ConcurrentHashMap<>();

    /** @param usualTimeout gives the timeout of a wait for which the borrower has named none */
    public MovablePool(Lender lender, @Nullable Coordinator coordinator, Settings settings, LongSupplier usualTimeout) {
        this.usualTimeout = usualTimeout;
        this.lender = lender;
        this.engine = lender.context().engine;
        this.hook = lender.context().hook;
        this.coordinator = coordinator;
        this.givesBack = settings.require(JdbcSettings.LEASE_MODE) == LeaseMode.TRANSACTION;
        this.routes = lender.routes();
        this.temporaryTables = new TemporaryTables(engine.time());
        this.readOnlyByDefault = settings.getOr(JdbcSettings.READ_ONLY, false);
    }

    @Override
    public Connection borrow(long timeout) throws SQLException {
        return open(null, timeout);
    }

    @Override
    public Connection borrow(@Nullable String username, @Nullable String password) throws SQLException {
        return open(lender.context().keyOf(username, password), Engine.DEFAULT_TIMEOUT);
    }

    @Override
    public CompletableFuture<Connection> borrowAsync() throws SQLException {
        if (hook == null) {
            return CompletableFuture.completedFuture(openDetached(null, Engine.DEFAULT_TIMEOUT));
        }
        lender.requireOpen();
        CompletableFuture<Connection> future = new BorrowFuture<>(() -> {});
        engine.continueAsync(() -> {
            try {
                MovableConnection handle = future.isDone() ? null : open(null, Engine.DEFAULT_TIMEOUT);
                if (handle != null && !future.complete(handle)) {
                    handle.close();
                }
            } catch (SQLException | RuntimeException | Error e) {
                future.completeExceptionally(e);
            }
        });
        return future;
    }

    private MovableConnection open(@Nullable Credentials user, long timeout) throws SQLException {
        if (hook == null) {
            return openUnhooked(user, timeout);
        }
        HookTries tries = new HookTries(engine, timeoutNow(timeout));
        MovableConnection handle = openUnhooked(user, timeout);
        while (!HookRun.passes(hook, handle)) {
            handle = openUnhooked(user, tries.timeLeftAfterRefusal());
        }
        handle.binding.timeout = timeout;
        return handle;
    }

    /** A handle that is to keep its connection takes it now, unless a transaction or its first call will decide which. */
    private MovableConnection openUnhooked(@Nullable Credentials user, long timeout) throws SQLException {
        MovableConnection handle = openDetached(user, timeout);
        if (!handle.binding.isInGlobalTransaction() && !givesBack && !routes) {
            handle.binding.attachNow();
        }
        return handle;
    }

    private MovableConnection openDetached(@Nullable Credentials user, long timeout) throws SQLException {
        lender.requireOpen();
        return new MovableConnection(new ConnectionBinding(this, user, timeout));
    }

    /** Gives false for a handle of another pool. A handle that has no connection just now has nothing to evict. */
    @Override
    public boolean evict(Connection connection) throws SQLException {
        if (connection.isClosed() || !connection.isWrapperFor(MovableConnection.class)) {
            return false;
        }
        ConnectionBinding binding = connection.unwrap(MovableConnection.class).binding;
        BorrowedSession attached = binding.pool == this ? binding.attached() : null;
        if (attached != null) {
            attached.evict();
        }
        return binding.pool == this;
    }

    @Override
    public Map<PinReason, Long> pins() {
        Map<PinReason, Long> counts = new TreeMap<>();
        pins.forEach((reason, count) -> counts.put(reason, count.sum()));
        return Collections.unmodifiableMap(counts);
    }

    /** Asked at each wait, since {@code startTimeout} applies only until the first connection and a handle outlives that. */
    long timeoutNow(long named) {
        return named == Engine.DEFAULT_TIMEOUT ? usualTimeout.getAsLong() : named;
    }

    void countPin(PinReason reason) {
        pins.computeIfAbsent(reason, unused -> new LongAdder()).increment();
    }

    /** The driver's earlier answer, or null if the question has not been asked yet. */
    @SuppressWarnings("NullableOptional") // The answer itself may be null.
    @Nullable
    Optional<Object> answer(Question question) {
        return answers.get(question);
    }

    void remember(Question question, @Nullable Object answer) {
        if (answers.size() >= MOST_ANSWERS) {
            answers.clear();
        }
        answers.put(question, Optional.ofNullable(answer));
    }
}
