package dev.cistern.jta;

import com.arjuna.ats.jta.resources.LastResourceCommitOptimisation;
import dev.cistern.internal.spi.Enlistment;
import java.sql.SQLException;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;

/** An ordinary transaction that Narayana commits, in one phase, once every other branch has prepared. */
final class LastBranch extends Branch implements LastResourceCommitOptimisation {
    private LastBranch(JtaCoordinator coordinator, JtaCoordinator.Key key, Enlistment enlistment) {
        super(coordinator, key, enlistment);
    }

    /** Has the general type, so that verifying its caller does not load Narayana. */
    static Branch of(JtaCoordinator coordinator, JtaCoordinator.Key key, Enlistment enlistment) {
        return new LastBranch(coordinator, key, enlistment);
    }

    /** A vote to commit would be a promise that it cannot keep. */
    @Override
    public int prepare(Xid xid) throws XAException {
        abandon();
        throw cannotPrepare(XAException.XA_RBPROTO);
    }

    @Override
    public void forget(Xid xid) {}

    @Override
    void begin(Xid xid) throws SQLException {
        enlistment.startLocally();
    }

    @Override
    void endWork(Xid xid) {}

    @Override
    void commitInOnePhase(Xid xid) throws SQLException {
        enlistment.endLocally(true);
    }

    @Override
    void undo(Xid xid) throws SQLException {
        enlistment.endLocally(false);
    }

    @Override
    void finishPrepared(Xid xid, boolean commit) throws XAException {
        throw cannotPrepare(XAException.XAER_PROTO);
    }

    private static XAException cannotPrepare(int code) {
        return XaErrors.of(code, "A last resource cannot be prepared", null);
    }
}
