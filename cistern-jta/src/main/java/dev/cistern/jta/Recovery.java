package dev.cistern.jta;

import dev.cistern.Credentials;
import dev.cistern.internal.spi.CoordinatedPool;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.Arrays;
import javax.sql.XAConnection;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** Finds and finishes prepared branches. Each call has a connection of its own, so none can go stale or leak. */
final class Recovery extends Resource {
    private interface Task<R> {
        R on(XAResource driver) throws XAException;
    }

    private interface Ending {
        void on(XAResource driver) throws XAException;
    }

    private static final Xid[] NONE = {};

    private final CoordinatedPool pool;
    private final @Nullable Credentials login;

    Recovery(CoordinatedPool pool, @Nullable Credentials login) {
        this.pool = pool;
        this.login = login;
    }

    /** For one of this user's branches. Null stands for the pool's own user. */
    Recovery as(@Nullable Credentials user) {
        return login != null || user == null ? this : new Recovery(pool, user);
    }

    @Override
    public Xid[] recover(int flags) throws XAException {
        return (flags & TMSTARTRSCAN) == 0 ? NONE : connected(Recovery::scan);
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        finish(xid, driver -> driver.commit(xid, onePhase));
    }

    @Override
    public void rollback(Xid xid) throws XAException {
        finish(xid, driver -> driver.rollback(xid));
    }

    @Override
    public void forget(Xid xid) throws XAException {
        finish(xid, driver -> driver.forget(xid));
    }

    @Override
    public void start(Xid xid, int flags) throws XAException {
        throw onlyForRecovery();
    }

    @Override
    public void end(Xid xid, int flags) throws XAException {
        throw onlyForRecovery();
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        throw onlyForRecovery();
    }

    private void finish(Xid xid, Ending ending) throws XAException {
        connected(driver -> {
            // MariaDB calls a branch unknown for as long as the session that prepared it lingers, but it lists it.
            boolean listed = Arrays.stream(scan(driver)).anyMatch(prepared -> isSame(prepared, xid));
            try {
                ending.on(driver);
                return true;
            } catch (XAException e) {
                throw !listed && e.errorCode == XAException.XAER_NOTA ? e : XaErrors.inSecondPhase(e);
            }
        });
    }

    private <R> R connected(Task<R> task) throws XAException {
        try {
            XAConnection connection = pool.openForRecovery(login);
            try {
                return task.on(connection.getXAResource());
            } finally {
                close(connection);
            }
        } catch (SQLException | RuntimeException e) {
            throw XaErrors.of(XAException.XAER_RMFAIL, "Recovery cannot reach the database", e);
        }
    }

    private static Xid[] scan(XAResource driver) throws XAException {
        try {
            Xid[] found = driver.recover(TMSTARTRSCAN | TMENDRSCAN);
            return found == null ? NONE : found;
        } catch (XAException e) {
            throw XaErrors.of(XAException.XAER_RMFAIL, "Recovery cannot list the prepared branches", e);
        }
    }

    private static void close(XAConnection connection) {
        try {
            connection.close();
        } catch (SQLException e) {
            Vendor.LOG.log(Level.DEBUG, "A recovery connection did not close cleanly", e);
        }
    }

    private static boolean isSame(Xid one, Xid other) {
        return one.getFormatId() == other.getFormatId()
                && Arrays.equals(one.getGlobalTransactionId(), other.getGlobalTransactionId())
                && Arrays.equals(one.getBranchQualifier(), other.getBranchQualifier());
    }

    private static XAException onlyForRecovery() {
        return XaErrors.of(XAException.XAER_PROTO, "This resource is only for recovery", null);
    }
}
