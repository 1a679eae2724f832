package dev.cistern.internal.movable;

import dev.cistern.ConnectionHook;
import dev.cistern.PinReason;
import dev.cistern.internal.handle.BorrowedSession;
import dev.cistern.internal.session.BorrowerSettings;
import dev.cistern.internal.sql.Footprint;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One run of the borrow hook on a movable handle, and the SQL that it ran. The hook runs once, in {@code getConnection},
 * because only then does it see the borrower's context, such as a tenant.
 *
 * <p>A hook that sets a tenant by SQL would pin every handle, which would undo leases and keep reads from replicas. So
 * if it has only run queries and {@code SET}, under auto-commit, each connection that the handle takes runs those again.
 */
final class HookRun {
    private static final Pattern CREATE = Pattern.compile("(?i)\\bcreate\\b");

    /** @param text null for the text that the statement was prepared with */
    private record Execution(
            StatementReplay statement, @Nullable String text) {}

    private final ConnectionBinding binding;
    private final List<Execution> executions = new ArrayList<>();

    /** The handle's settings at each of the executions. */
    private BorrowerSettings settings;

    private boolean repeatable;
    private @Nullable PinReason firstPin;

    private HookRun(ConnectionBinding binding) {
        this.binding = binding;
        this.settings = binding.wanted.values;
        // A branch's connection is shared, so no one handle's SQL can be in force there.
        this.repeatable = binding.membership == null;
    }

    /** Runs the hook. Unless it passes, the handle is closed, and so is a connection that the hook has refused. */
    static boolean passes(ConnectionHook hook, MovableConnection handle) throws SQLException {
        ConnectionBinding binding = handle.binding;
        boolean passed = false;
        try {
            HookRun run = new HookRun(binding);
            binding.runningHook = run;
            boolean accepted = hook.onBorrow(handle);
            BorrowedSession used = binding.lastUsed();
            if (accepted && !binding.isOver() && (used == null || used.isOn())) {
                binding.hookPassed(run);
                passed = true;
            } else if (used != null) {
                used.evict();
            }
        } catch (SQLException | RuntimeException e) {
            BorrowedSession used = binding.lastUsed();
            if (used == null || !used.isBroken() || used.branch() != null) {
                throw e;
            }
        } finally {
            if (!passed) {
                discard(handle);
            }
        }
        return passed;
    }

    /** As in a plain pool, the return hook does not hear of a borrow that has failed. */
    private static void discard(MovableConnection handle) {
        BorrowedSession used = handle.binding.lastUsed();
        if (used != null && used.branch() == null) {
            used.giveBackUnused();
        }
        handle.close();
    }

    /**
     * Takes note of an execution that is about to start.
     *
     * @param statement a copy of the statement as it is now, or null if none can be made
     * @param text null for the text that the statement was prepared with
     */
    void executing(BorrowedSession borrowed, @Nullable StatementReplay statement, @Nullable String text)
            throws SQLException {
        String sql = text != null || statement == null ? text : statement.sql;
        if (executions.isEmpty()) {
            settings = binding.wanted.values;
        }
        if (statement != null
                && sql != null
                && borrowed.connection().getAutoCommit()
                && settings.isSameButForAutoCommit(binding.wanted.values)
                && onlyReadsOrSets(borrowed.texts().footprints().of(sql), sql)) {
            executions.add(new Execution(statement, text));
        } else {
            repeatable = false;
        }
    }

    /** An execution has failed, and the hook may have gone on from what it did before the failure. */
    void failed() {
        repeatable = false;
    }

    void pinned(PinReason reason) {
        repeatable &= reason == PinReason.SESSION_SQL;
        firstPin = Objects.requireNonNullElse(firstPin, reason);
    }

    PinReason firstPin() {
        return Objects.requireNonNull(firstPin);
    }

    /** Whether the hook has run SQL, and running that again makes any connection the equal of this one. */
    boolean canRepeatAwayFrom(BorrowedSession borrowed) {
        return repeatable
                && !executions.isEmpty()
                && !borrowed.isInTransaction()
                && !borrowed.isUnwrapped()
                && !borrowed.hasGivenOutValue();
    }

    BorrowerSettings settings() {
        return settings;
    }

    void repeatOn(BorrowedSession borrowed) throws SQLException {
        for (Execution execution : executions) {
            try (Statement statement = execution.statement.makeOn(borrowed.connection())) {
                if (execution.text == null) {
                    ((PreparedStatement) statement).execute();
                } else {
                    statement.execute(execution.text);
                }
            }
        }
        borrowed.borrowHookRan();
    }

    /** A temporary table would come back without the borrower's rows, so no text that may create one is repeated. */
    private static boolean onlyReadsOrSets(Footprint footprint, String sql) {
        boolean onlySets = footprint.onlyPrepares() && !CREATE.matcher(sql).find();
        return (onlySets || !footprint.writes())
                && !footprint.generates()
                && footprint.locks().isNone();
    }
}
