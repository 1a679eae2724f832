package dev.cistern.testkit.stub;

import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * Answers calls to an {@link XAResource} as real drivers do: it cannot suspend, resume or join, and once a branch is over
 * the connection auto-commits again.
 */
final class XaResourceStub extends JdbcStub {
    private static final String UNKNOWN_XID = "XAE04";

    private volatile boolean active;

    XaResourceStub(StubConnection session) {
        super(session, null, XAResource.class);
    }

    /** A lost link gets code 0, as with MariaDB's driver. */
    static XAException translate(SQLException failure) {
        var error = new XAException(UNKNOWN_XID.equals(failure.getSQLState()) ? XAException.XAER_NOTA : 0);
        error.initCause(failure);
        return error;
    }

    @Override
    boolean usesNetwork(Invocation call) {
        return true;
    }

    @Override
    @Nullable
    Object answer(Invocation call) throws SQLException {
        require(!session.isClosed(), "the connection is closed");
        Transaction transaction = session.transaction;
        switch (call.methodName()) {
            case "start" -> {
                require(Objects.equals(call.argument(1), XAResource.TMNOFLAGS), "no resume or join");
                require(!transaction.isOpen(), "a transaction is open");
                transaction.execute("begin");
                active = true;
            }
            case "end" -> {
                require(active && !Objects.equals(call.argument(1), XAResource.TMSUSPEND), "nothing to end");
                active = false;
            }
            case "prepare" -> {
                require(!active, "not ended");
                session.database.prepared.put((Xid) call.argument(0), transaction.pending());
                transaction.rollback();
                return XAResource.XA_OK;
            }
            case "commit", "rollback" -> finish(call);
            case "recover" -> {
                return session.database.inDoubt().toArray(new Xid[0]);
            }
            default -> {}
        }
        return null;
    }

    private void finish(Invocation call) throws SQLException {
        require(!active, "not ended");
        List<String> prepared = session.database.prepared.remove(call.argument(0));
        if (prepared == null && !session.transaction.isOpen())
            throw new SQLException("XA: no such branch", UNKNOWN_XID);
        if (call.methodName().equals("commit")) {
            session.database.commit(prepared != null ? prepared : session.transaction.pending());
        }
        session.transaction.rollback();
    }

    private static void require(boolean holds, String otherwise) throws SQLException {
        if (!holds) throw new SQLException("XA: " + otherwise, "XAE07");
    }
}
