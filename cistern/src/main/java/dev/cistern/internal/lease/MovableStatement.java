package dev.cistern.internal.lease;

import dev.cistern.internal.jdbc.Physical;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Keeps a movable handle's statement in step with the physical statement, if any, that stands for it just now. */
public abstract class MovableStatement implements Statement, Dependent {
    final VirtualConnection connection;
    final Tenancy tenancy;
    final Recipe recipe;

    /** Read by a cancelling thread. */
    volatile @Nullable Statement target;

    boolean closed;

    private @Nullable Physical boundTo;

    /** It has been given a value that cannot be given again, so it stays where it is until it closes. */
    private boolean anchored;

    /** The value just passed to {@link #keep} is such a one. */
    private boolean unrepeatable;

    /** It has given out metadata, which a driver may fill in later through the connection. */
    private boolean described;

    /** What the driver said to a statement that was made before its borrower needed it. */
    private @Nullable SQLException earlyFailure;

    MovableStatement(VirtualConnection connection, Recipe recipe) {
        this.connection = connection;
        this.tenancy = connection.tenancy;
        this.recipe = recipe;
    }

    /** Whether the last execution has left something that only its connection can give. */
    abstract boolean hasOutcomePending();

    /** The physical statement is about to go. */
    abstract void leave(Statement physical, boolean usable) throws SQLException;

    @Override
    public final boolean needsConnection() {
        return (anchored || described || hasOutcomePending()) && bound() != null;
    }

    @Override
    public final void detach() {
        Statement physical = target;
        boolean usable = bound() != null;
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
        tenancy.requireOpen();
        if (closed) {
            throw new SQLException("The statement is closed", "55000");
        }
    }

    /** The physical statement, if there is one and its loan is still on. */
    final @Nullable Statement bound() {
        return boundTo != null && boundTo.isOn() ? target : null;
    }

    /** Starts a call that needs a physical statement. It must be ended with {@link Tenancy#end}. */
    final Statement begin() throws SQLException {
        requireOpen();
        Physical physical = tenancy.begin();
        try {
            return bind(physical);
        } catch (SQLException | RuntimeException | Error e) {
            tenancy.end();
            throw e;
        }
    }

    final Statement bind(Physical physical) throws SQLException {
        SQLException failure = earlyFailure;
        if (failure != null) {
            earlyFailure = null;
            throw failure;
        }
        Statement current = target;
        if (current != null && boundTo == physical) {
            return current;
        }
        if (anchored) {
            throw gone("A parameter of this statement was given to");
        }
        unbind();
        Statement made = recipe.makeOn(physical.connection());
        target = made;
        boundTo = physical;
        tenancy.add(this);
        return made;
    }

    final void bindEarly(Physical physical) {
        try {
            bind(physical);
        } catch (SQLException e) {
            earlyFailure = e;
        }
    }

    /** Metadata has just been made on the present loan, so the statement keeps that until it closes. */
    final void described() {
        described = true;
    }

    final void unbind() {
        if (boundTo != null) {
            tenancy.remove(this);
            detach();
        }
    }

    /** Passes an argument on its way into a {@link Step}. */
    final <T> @Nullable T keep(@Nullable T value) {
        @SuppressWarnings("unchecked") // A clone has its original's class.
        T copy = value == null ? null : (T) Recipe.snapshot(value);
        unrepeatable |= value != null && copy == null;
        return copy != null ? copy : value;
    }

    final void parameter(Object name, Step step) throws SQLException {
        boolean once = unrepeatable;
        unrepeatable = false;
        apply(step, once || (name instanceof Integer index && index < 1));
        anchored |= once;
        recipe.parameters.put(name, step);
    }

    /** @param suspect whether the driver is likely to refuse the value, and so should see it now */
    void option(String name, boolean suspect, Step step) throws SQLException {
        apply(step, suspect);
        recipe.options.remove(name);
        recipe.options.put(name, step);
    }

    /** Makes a call now if there is a physical statement, or if it cannot wait for one. */
    final void apply(Step step, boolean urgent) throws SQLException {
        requireOpen();
        Statement physical = bound();
        if (physical != null) {
            step.on(physical);
        } else if (urgent) {
            Statement made = begin();
            try {
                step.on(made);
                // Before the call ends, or the connection would go back with the value.
                anchored = true;
            } finally {
                tenancy.end();
            }
        }
    }

    static SQLException gone(String what) {
        return new SQLException(
                what + " a connection that has since gone back to the pool, or belongs to another transaction",
                "55000");
    }
}
