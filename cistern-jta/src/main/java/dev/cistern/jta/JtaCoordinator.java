package dev.cistern.jta;

import dev.cistern.Credentials;
import dev.cistern.TransientBorrowException;
import dev.cistern.internal.spi.Coordinator;
import dev.cistern.internal.spi.Enlistment;
import dev.cistern.internal.spi.Participant;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds or starts the branch that a pool has for the calling thread's transaction. It registers no synchronization, which
 * managers refuse during some callbacks and skip after some failures: a branch returns its connection when it ends.
 */
final class JtaCoordinator implements Coordinator {
    /** The user is null for the pool's own. */
    record Key(Transaction transaction, @Nullable Credentials user) {}

    private final TransactionManager manager;

    /** Null for a last resource. */
    private final @Nullable Recovery recovery;

    private final Map<Key, Branch> branches = new ConcurrentHashMap<>();
    private volatile Runnable unregister = () -> {};
    private volatile boolean leftInDoubt;

    JtaCoordinator(TransactionManager manager, @Nullable Recovery recovery) {
        this.manager = manager;
        this.recovery = recovery;
    }

    @Override
    public boolean usesXa() {
        return recovery != null;
    }

    @Override
    public boolean isInTransaction() throws SQLException {
        return current() != null;
    }

    @Override
    public @Nullable Enlistment branch(Participant handle, boolean enlist) throws SQLException {
        Transaction transaction = current();
        if (transaction == null) {
            return null;
        }
        Key key = new Key(transaction, handle.user());
        Branch branch = branches.get(key);
        return branch != null ? branch.enlistment : enlist ? enlist(key, handle) : null;
    }

    /** Recovery stays if it may have work here: Atomikos forgets a commit that no registered resource still needs. */
    @Override
    public void poolClosed() {
        if (!leftInDoubt && branches.isEmpty()) {
            unregister.run();
        }
    }

    void onClose(Runnable action) {
        unregister = action;
    }

    void leftInDoubt() {
        leftInDoubt = true;
    }

    void forget(Key key, Branch branch) {
        branches.remove(key, branch);
    }

    /** Null if work is to be local. It never is for a thread whose transaction has failed or is completing. */
    private @Nullable Transaction current() throws SQLException {
        Transaction transaction;
        try {
            transaction = manager.getTransaction();
        } catch (SystemException e) {
            throw managerFailed(e);
        }
        return transaction != null && isOpen(transaction) ? transaction : null;
    }

    private static boolean isOpen(Transaction transaction) throws SQLException {
        int status;
        try {
            status = transaction.getStatus();
        } catch (SystemException e) {
            throw managerFailed(e);
        }
        return switch (status) {
            case Status.STATUS_ACTIVE, Status.STATUS_MARKED_ROLLBACK -> true;
            case Status.STATUS_COMMITTED, Status.STATUS_NO_TRANSACTION -> false;
            case Status.STATUS_ROLLING_BACK, Status.STATUS_ROLLEDBACK ->
                throw new SQLTransactionRollbackException(
                        "This thread's global transaction has been rolled back, perhaps by its timeout", "40000");
            default ->
                throw new SQLException(
                        "This thread's global transaction is completing (status " + status + "), so it takes no work",
                        "25000");
        };
    }

    private Enlistment enlist(Key key, Participant handle) throws SQLException {
        Enlistment enlistment = take(key, handle);
        Branch branch =
                recovery == null ? LastBranch.of(this, key, enlistment) : new XaBranch(this, key, enlistment, recovery);
        boolean joined = false;
        try {
            if (!key.transaction().enlistResource(branch)) {
                throw refused(branch, null);
            }
            // If two threads of one transaction race to here, the loser's branch serves just this call.
            branches.putIfAbsent(key, branch);
            // A timeout may have passed the branch by while it started.
            joined = isOpen(key.transaction()) && branch.state() == Branch.State.ACTIVE;
            if (!joined) {
                throw refused(branch, null);
            }
            return enlistment;
        } catch (RollbackException | SystemException | RuntimeException e) {
            throw refused(branch, e);
        } finally {
            if (!joined) {
                branch.abandon();
                forget(key, branch);
            }
        }
    }

    private Enlistment take(Key key, Participant handle) throws SQLException {
        try {
            return handle.surrender();
        } catch (TransientBorrowException e) {
            long suspended = branches.entrySet().stream()
                    .filter(held -> held.getValue().startedBy == Thread.currentThread()
                            && !held.getKey().transaction().equals(key.transaction()))
                    .count();
            if (suspended == 0) {
                throw e;
            }
            throw new TransientBorrowException(
                    e.reason(),
                    e.getMessage() + "\nTransactions that this thread has suspended, as REQUIRES_NEW does, keep "
                            + suspended + " of the connections. Each level of nesting needs one more",
                    String.valueOf(e.getSQLState()),
                    e.getErrorCode(),
                    e.getCause());
        }
    }

    private SQLException refused(Branch branch, @Nullable Exception thrown) {
        Exception cause = branch.startFailure() != null ? branch.startFailure() : thrown;
        String why;
        if (cause instanceof RollbackException) {
            why = "it is marked for rollback";
        } else if (cause != null) {
            why = cause + (cause.getCause() == null ? "" : ", from " + cause.getCause());
        } else if (recovery == null) {
            why = "it has ended, or it already has a last resource, and only one driver without XA can take part";
        } else {
            why = "its manager refused, or it has ended";
        }
        return new SQLException("The connection cannot join the global transaction: " + why, "25000", cause);
    }

    private static SQLException managerFailed(SystemException cause) {
        return new SQLException("The transaction manager cannot tell this thread's transaction", "25000", cause);
    }
}
