package dev.cistern.jta;

import dev.cistern.Credentials;
import dev.cistern.internal.spi.Enlistment;
import java.sql.SQLException;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** A branch on a driver's {@code XAResource}. */
final class XaBranch extends Branch {
    private final Recovery recovery;
    private final @Nullable Credentials user;

    XaBranch(JtaCoordinator coordinator, JtaCoordinator.Key key, Enlistment enlistment, Recovery recovery) {
        super(coordinator, key, enlistment);
        this.recovery = recovery;
        this.user = key.user();
    }

    boolean isRecoveredBy(Recovery candidate) {
        return recovery == candidate;
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        enlistment.requireHeadroom();
        lock.lock();
        try {
            stopWork(xid);
            if (vote(xid) == XA_RDONLY && !enlistment.preparesReadOnlyBranches()) {
                settle(State.COMMITTED, true);
                return XA_RDONLY;
            }
            prepared();
            return XA_OK;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void forget(Xid xid) throws XAException {
        if (state() == State.IN_DOUBT) {
            recovery.as(user).forget(xid);
        }
    }

    @Override
    void begin(Xid xid) throws SQLException, XAException {
        enlistment.start(xid);
    }

    @Override
    void endWork(Xid xid) throws SQLException, XAException {
        enlistment.call(driver -> {
            driver.end(xid, TMSUCCESS);
            return XA_OK;
        });
    }

    @Override
    void commitInOnePhase(Xid xid) throws SQLException, XAException {
        enlistment.call(driver -> {
            driver.commit(xid, true);
            return XA_OK;
        });
    }

    @Override
    void undo(Xid xid) throws SQLException, XAException {
        enlistment.call(driver -> {
            try {
                driver.end(xid, TMFAIL);
            } catch (XAException e) {
                // Derby's usual answer, and MariaDB's after a deadlock.
                if (!XaErrors.isRollback(e)) {
                    throw e;
                }
            }
            driver.rollback(xid);
            return XA_OK;
        });
    }

    @Override
    void finishPrepared(Xid xid, boolean commit) throws XAException {
        if (state() == State.IN_DOUBT) {
            finishElsewhere(xid, commit);
        } else {
            finishHere(xid, commit);
        }
        settle(commit ? State.COMMITTED : State.ROLLED_BACK, true);
    }

    private int vote(Xid xid) throws XAException {
        try {
            return enlistment.call(driver -> driver.prepare(xid));
        } catch (SQLException | XAException | RuntimeException e) {
            if (XaErrors.isRollback(e)) {
                throw rolledBack("the database refused to prepare it", false, e);
            }
            settle(State.IN_DOUBT, false);
            throw XaErrors.of(XAException.XAER_RMFAIL, "The branch may or may not have been prepared", e);
        }
    }

    private void finishHere(Xid xid, boolean commit) throws XAException {
        try {
            enlistment.call(driver -> {
                if (commit) {
                    driver.commit(xid, false);
                } else {
                    driver.rollback(xid);
                }
                return XA_OK;
            });
        } catch (SQLException | XAException | RuntimeException e) {
            settle(State.IN_DOUBT, false);
            throw XaErrors.inSecondPhase(e);
        }
    }

    /** For a manager that tries again after the connection has gone. */
    private void finishElsewhere(Xid xid, boolean commit) throws XAException {
        try {
            if (commit) {
                recovery.as(user).commit(xid, false);
            } else {
                recovery.as(user).rollback(xid);
            }
        } catch (XAException e) {
            // If it is unknown, the first attempt got through and only the answer was lost.
            if (e.errorCode != XAException.XAER_NOTA) {
                throw e;
            }
        }
    }
}
