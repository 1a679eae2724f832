package dev.cistern.internal.lease;

import dev.cistern.Credentials;
import dev.cistern.PinReason;
import dev.cistern.internal.jdbc.Physical;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** What the movable handles of one pool share. */
public final class Leases {
    /** A question to the driver about one setting, whose answer is the same on every connection of a user. */
    record Question(
            @Nullable String user,
            boolean isSetter,
            Object setting,
            @Nullable Object value) {}

    private static final int MOST_ANSWERS = 4096;

    final Lender lender;
    final @Nullable Coordinator coordinator;

    /** Whether a connection goes back whenever its handle does not need it. */
    final boolean givesBack;

    /** Whether the read-only wish decides where a connection comes from, so that a handle takes one late. */
    final boolean routes;

    final boolean readOnlyByDefault;

    private final Map<Question, Optional<Object>> answers = new ConcurrentHashMap<>();
    private final Map<PinReason, LongAdder> pins = new ConcurrentHashMap<>();

    public Leases(Lender lender, @Nullable Coordinator coordinator, boolean givesBack, boolean readOnlyByDefault) {
        this.lender = lender;
        this.coordinator = coordinator;
        this.givesBack = givesBack;
        this.routes = lender.routes();
        this.readOnlyByDefault = readOnlyByDefault;
    }

    /** A handle that is to keep its connection takes it now, unless a transaction will decide which. */
    public Connection open(@Nullable Credentials user, long timeout) throws SQLException {
        VirtualConnection handle = openDetached(user, timeout);
        if (!handle.tenancy.isInGlobalTransaction() && !givesBack) {
            handle.tenancy.attachForGood();
        }
        return handle;
    }

    public VirtualConnection openDetached(@Nullable Credentials user, long timeout) throws SQLException {
        lender.requireOpen();
        return new VirtualConnection(new Tenancy(this, user, timeout));
    }

    /** False if it is no handle of this pool's. One that has no connection just now has none to evict. */
    public boolean evict(Connection connection) throws SQLException {
        if (!connection.isWrapperFor(VirtualConnection.class)) {
            return false;
        }
        Tenancy tenancy = connection.unwrap(VirtualConnection.class).tenancy;
        Physical attached = tenancy.leases == this ? tenancy.attached() : null;
        if (attached != null) {
            attached.evict();
        }
        return tenancy.leases == this;
    }

    public Map<PinReason, Long> pins() {
        Map<PinReason, Long> counts = new TreeMap<>();
        pins.forEach((reason, count) -> counts.put(reason, count.sum()));
        return Collections.unmodifiableMap(counts);
    }

    void countPin(PinReason reason) {
        pins.computeIfAbsent(reason, unused -> new LongAdder()).increment();
    }

    /** Null if it has not been asked. */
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
