package dev.cistern.internal.handle;

import dev.cistern.internal.delegate.Call;
import dev.cistern.internal.delegate.Delegate;
import dev.cistern.internal.session.SqlCall;
import dev.cistern.internal.session.ValueResidence;
import dev.cistern.pool.CloseCause;
import java.sql.SQLException;
import java.sql.Wrapper;
import java.util.Arrays;
import javax.xml.transform.dom.DOMResult;
import javax.xml.transform.dom.DOMSource;
import org.jspecify.annotations.Nullable;

/**
 * A LOB, an array or the like that may use the connection. Each use counts as a call of its loan, so none can reach the
 * session once that loan is over.
 */
public abstract class GuardedValue<V> implements Delegate<V>, Wrapper {
    final ConnectionHandle loan;
    private final V target;

    /** Whether only changing the value needs the session, so that it stays readable after the loan. */
    private final boolean readsFromMemory;

    GuardedValue(ConnectionHandle loan, V target, boolean readsFromMemory) {
        this.loan = loan;
        this.target = target;
        this.readsFromMemory = readsFromMemory;
    }

    /** An argument as the driver should get it: its own object in place of our wrapper, in an array too. */
    @SuppressWarnings("unchecked") // A wrapper has the JDBC type of its target.
    static <T> @Nullable T bare(@Nullable T argument) throws SQLException {
        if (argument instanceof GuardedValue<?> guarded) {
            if (!guarded.readsFromMemory && !guarded.loan.isOn()) {
                throw outlivedLoan();
            }
            return (T) guarded.target;
        }
        if (argument instanceof Object[] elements && DriverValues.mayHoldGuarded(elements)) {
            @Nullable Object[] copy = Arrays.copyOf(elements, elements.length);
            for (int i = 0; i < copy.length; i++) {
                copy[i] = bare(copy[i]);
            }
            return (T) copy;
        }
        return argument;
    }

    static SQLException outlivedLoan() {
        return new SQLException(
                "This LOB, array or stream needs its connection, which has gone back to the pool."
                        + " Read it before the connection is closed",
                "08003");
    }

    @Override
    public final <T> T unwrap(Class<T> type) throws SQLException {
        if (type.isInstance(this)) {
            return type.cast(this);
        }
        if (!type.isInstance(target)) {
            throw new SQLException("This is no wrapper for a " + type.getName());
        }
        return use(Call.WORK, () -> {
            if (!readsFromMemory) {
                loan.unwrapped();
            }
            return type.cast(target);
        });
    }

    @Override
    public final boolean isWrapperFor(Class<?> type) {
        return type.isInstance(this) || type.isInstance(target);
    }

    /**
     * Counts as a call, because some drivers put an array's contents in the text, and read them through the
     * connection.
     */
    @Override
    public final String toString() {
        try {
            return use(Call.WORK, target::toString);
        } catch (SQLException closed) {
            return getClass().getSimpleName() + "[closed]";
        }
    }

    @Override
    public final V target() {
        return target;
    }

    @Override
    public final boolean begin(Call call) throws SQLException {
        if (!loan.slot.hitByError && loan.slot.enter(loan.stamp, true)) {
            return true;
        }
        if (call == Call.WRITE || !readsFromMemory) {
            throw outlivedLoan();
        }
        return false;
    }

    @Override
    public final void end(Call call, @Nullable Throwable failure) {
        loan.exitAside(failure);
    }

    @Override
    public final <T> @Nullable T argument(@Nullable T given) throws SQLException {
        return bare(given);
    }

    /** Guards something that the value has given out, such as a stream or its elements. */
    @Override
    @SuppressWarnings("unchecked") // A wrapper has the JDBC type of its target.
    public final <T> @Nullable T result(@Nullable T part) {
        boolean needsNoSession = readsFromMemory && (!loan.isOn() || ValueResidence.isReadingStream(part));
        return needsNoSession ? part : (T) DriverValues.guard(loan, part);
    }

    /** Makes a hand-written call in the way that the generated methods make theirs. */
    final <R> R use(Call call, SqlCall<R> action) throws SQLException {
        boolean mustEnd = begin(call);
        Throwable failure = null;
        try {
            return action.run();
        } catch (SQLException | RuntimeException | Error e) {
            failure = e;
            throw e;
        } finally {
            if (mustEnd) {
                end(call, failure);
            }
        }
    }

    /**
     * A parser or a writer of XML hides the driver's stream from us, so the connection is closed when its loan ends.
     */
    final <T> T unguardable(T xml) {
        if (!readsFromMemory && !(xml instanceof DOMSource || xml instanceof DOMResult)) {
            loan.unwrapped();
            loan.session.engine.closeWhenFree(loan.slot, CloseCause.NOT_RESET);
        }
        return xml;
    }
}
