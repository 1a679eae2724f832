package dev.cistern.testkit.stub;

import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.ConnectionEvent;
import javax.sql.ConnectionEventListener;
import javax.sql.PooledConnection;
import org.jspecify.annotations.Nullable;

/** Answers calls to a {@link PooledConnection}, which has at most one working logical connection at a time. */
final class PooledConnectionStub extends JdbcStub {
    private final List<ConnectionEventListener> listeners = new CopyOnWriteArrayList<>();
    private final AtomicReference<@Nullable Logical> current = new AtomicReference<>();

    PooledConnectionStub(StubConnection session, Class<? extends PooledConnection> type) {
        super(session, null, type);
    }

    @Override
    @Nullable
    Object answer(Invocation call) throws SQLException {
        switch (call.methodName()) {
            case "getConnection" -> {
                var logical = new Logical();
                Logical earlier = current.getAndSet(logical);
                if (earlier != null) earlier.retire();
                session.transaction.setAutoCommit(true);
                return logical.proxy();
            }
            case "addConnectionEventListener" -> {
                if (call.argument(0) instanceof ConnectionEventListener listener) listeners.add(listener);
            }
            case "removeConnectionEventListener" -> listeners.remove(call.argument(0));
            case "getXAResource" -> {
                return new XaResourceStub(session).proxy();
            }
            case "close" -> session.close();
            default -> {}
        }
        return null;
    }

    @Override
    void failed(SQLException failure) {
        if (failure.getSQLState() == null || !failure.getSQLState().startsWith("08")) return;
        var event = new ConnectionEvent((PooledConnection) proxy(), failure);
        listeners.forEach(listener -> listener.connectionErrorOccurred(event));
    }

    private void announceClose() {
        var event = new ConnectionEvent((PooledConnection) proxy());
        listeners.forEach(listener -> listener.connectionClosed(event));
    }

    private final class Logical extends ConnectionStub {
        Logical() {
            super(PooledConnectionStub.this.session);
        }

        @Override
        void close() {
            if (!current.compareAndSet(this, null)) return;
            retire();
            announceClose();
        }

        @Override
        void failed(SQLException failure) {
            // Using a retired handle says nothing about the physical connection.
            if (equals(current.get())) PooledConnectionStub.this.failed(failure);
        }

        void retire() {
            closeHandleOnly();
            session.statements.removeIf(StatementStub::isClosed);
            session.transaction.rollback();
        }
    }
}
