package dev.cistern.internal.movable;

import dev.cistern.internal.delegate.Call;
import dev.cistern.internal.delegate.DelegatingStatement;
import dev.cistern.internal.delegate.ReplayStep;
import dev.cistern.internal.delegate.StatementRecorder;
import dev.cistern.internal.handle.BorrowedSession;
import dev.cistern.internal.session.BorrowerSettings;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Keeps a movable handle's statement in step with the physical statement, if any, that stands for it just now. */
public abstract class StatementBinding extends MovableChild implements DelegatingStatement, StatementRecorder {
    final MovableConnection connection;
    final ConnectionBinding binding;
    final StatementReplay replay;

    /**
     * The physical statement, if there is one. A cancelling thread may see it late, which is as if the cancel had come
     * a moment sooner.
     */
    @Nullable
    Statement target;

    boolean closed;

    /** The handle's settings when the borrower made this statement. */
    private final BorrowerSettings madeUnder;

    private @Nullable BorrowedSession boundTo;

    /**
     * Whether the statement has a parameter that cannot be replayed, such as a stream. It then cannot move until it
     * closes.
     */
    private boolean anchored;

    /** Whether a value that {@link #keep} has seen for the present setter cannot be replayed. */
    private boolean unrepeatable;

    /** Whether the statement has given out metadata, which a driver may fill in later through the connection. */
    private boolean described;

    /** The driver's error from {@link #bindEarly}, which is thrown when the borrower next needs the statement. */
    private @Nullable SQLException earlyFailure;

    StatementBinding(MovableConnection connection, StatementReplay replay) {
        this.connection = connection;
        this.binding = connection.binding;
        this.replay = replay;
        this.madeUnder = binding.wanted.values;
    }

    /** Whether the last execution has left something that only its connection can give. */
    abstract boolean hasOutcomePending();

    /**
     * Called before the physical statement is closed. It is usable if its loan is on and this statement is still open.
     */
    abstract void leave(Statement physical, boolean usable) throws SQLException;

    @Override
    final boolean needsConnection() {
        return !closed && (anchored || described || hasOutcomePending()) && bound() != null;
    }

    @Override
    final void detach() {
        Statement physical = target;
        boolean usable = !closed && !binding.isOver() && bound() != null;
        target = null;
        boundTo = null;
        try (Statement closing = physical) {
            if (closing != null) {
                leave(closing, usable);
            }
        } catch (SQLException e) {
            // The connection's own handle has judged the error, and closes whatever is left when it goes back.
        }
    }

    final void requireOpen() throws SQLException {
        binding.requireOpen();
        if (closed) {
            throw new SQLException("The statement is closed", "55000");
        }
    }

    /** The physical statement, if there is one and its loan is still on. */
    final @Nullable Statement bound() {
        return boundTo != null && boundTo.isOn() ? target : null;
    }

    /** Starts a call that needs a physical statement. It must be ended with {@link ConnectionBinding#end}. */
    final Statement beginBound() throws SQLException {
        requireOpen();
        BorrowedSession borrowed = binding.begin();
        try {
            return bind(borrowed);
        } catch (SQLException | RuntimeException | Error e) {
            binding.end();
            throw e;
        }
    }

    final Statement bind(BorrowedSession borrowed) throws SQLException {
        SQLException failure = earlyFailure;
        if (failure != null) {
            earlyFailure = null;
            throw failure;
        }
        Statement current = target;
        if (current != null && boundTo == borrowed) {
            binding.children.addBound(this);
            return current;
        }
        if (anchored) {
            throw gone("A parameter of this statement was given to");
        }
        if (current != null) {
            binding.children.addLoose(this);
            detach();
        }
        // Once SQL may have changed the settings, the pool could not restore them after a detour to the earlier ones.
        Statement made = madeUnder.isSameButForAutoCommit(binding.wanted.values) || binding.hasSessionState()
                ? replay.makeOn(borrowed.connection())
                : binding.wanted.makeAsOf(madeUnder, replay, borrowed);
        target = made;
        boundTo = borrowed;
        binding.children.addBound(this);
        return made;
    }

    /** Makes the physical statement before the borrower needs it, because the session is about to change unseen. */
    final void bindEarly(BorrowedSession borrowed) {
        try {
            if (!closed) {
                bind(borrowed);
            }
        } catch (SQLException e) {
            earlyFailure = e;
        }
    }

    @Override
    public final boolean begin(Call call) throws SQLException {
        beginBound();
        return true;
    }

    @Override
    public final Statement target() {
        return Objects.requireNonNull(target);
    }

    @Override
    public void end(Call call, @Nullable Throwable failure) {
        described |= call == Call.DESCRIBE && failure == null;
        binding.end();
    }

    @Override
    public final StatementRecorder recorder() {
        return this;
    }

    /** Copies the value if that is possible. Otherwise the statement is anchored to the connection that gets the value. */
    @Override
    public final <T> @Nullable T keep(@Nullable T value) {
        @SuppressWarnings("unchecked") // A clone has its original's class.
        T copy = value == null ? null : (T) StatementReplay.snapshot(value);
        unrepeatable |= value != null && copy == null;
        return copy != null ? copy : value;
    }

    @Override
    public final void parameter(int index, ReplayStep step) throws SQLException {
        give(step, index < 1);
        replay.setParameter(index, step);
    }

    @Override
    public final void parameter(Object key, ReplayStep step) throws SQLException {
        give(step, false);
        replay.setParameter(key, step);
    }

    @Override
    public void option(String name, boolean suspect, ReplayStep step) throws SQLException {
        apply(step, suspect);
        replay.setOption(name, step);
    }

    /** Makes a call now if there is a physical statement, or if it cannot wait for one. */
    final void apply(ReplayStep step, boolean urgent) throws SQLException {
        requireOpen();
        Statement physical = bound();
        if (physical != null) {
            step.on(physical);
        } else if (urgent) {
            Statement made = beginBound();
            try {
                step.on(made);
                // This is set before the call ends, or the connection would go back to the pool with the value.
                anchored = true;
            } finally {
                binding.end();
            }
        }
    }

    static SQLException gone(String what) {
        return new SQLException(
                what + " a connection that has since gone back to the pool, or belongs to another transaction",
                "55000");
    }

    private void give(ReplayStep parameter, boolean suspect) throws SQLException {
        boolean once = unrepeatable;
        unrepeatable = false;
        apply(parameter, once || suspect);
        anchored |= once;
    }
}
