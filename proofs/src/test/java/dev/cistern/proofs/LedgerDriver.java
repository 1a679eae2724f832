package dev.cistern.proofs;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import javax.sql.DataSource;

/** A driver that reports to a {@link Ledger}. Whatever takes time in a real one takes two steps here. */
final class LedgerDriver implements InvocationHandler {
    private final Ledger ledger;
    private final int session;

    private LedgerDriver(Ledger ledger, int session) {
        this.ledger = ledger;
        this.session = session;
    }

    static DataSource dataSource(Ledger ledger) {
        return new LedgerDriver(ledger, -1).as(DataSource.class);
    }

    static int sessionOf(Connection connection) throws SQLException {
        return Integer.parseInt(connection.nativeSQL(""));
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws SQLException {
        String name = method.getName();
        switch (name) {
            case "getConnection" -> {
                ledger.beginConnect();
                int opened = ledger.endConnect();
                if (opened < 0) {
                    throw new SQLException("Connection refused", "08001");
                }
                return new LedgerDriver(ledger, opened).as(Connection.class);
            }
            case "execute", "commit", "rollback", "cancel", "setAutoCommit", "isValid" -> {
                ledger.beginWork(session, name, Stage.loanOfCurrentThread());
                ledger.endWork(session, name, arguments == null ? null : arguments[0]);
                return true;
            }
            case "abort" -> ledger.abort(session);
            case "close" -> {
                if (proxy instanceof Connection) {
                    ledger.close(session);
                }
            }
            default -> {
                return answer(proxy, name, method.getReturnType(), arguments);
            }
        }
        return null;
    }

    private Object answer(Object proxy, String name, Class<?> type, Object[] arguments) {
        return switch (name) {
            case "createStatement", "prepareStatement" -> as(PreparedStatement.class);
            case "getMetaData" -> as(DatabaseMetaData.class);
            case "getURL" -> "jdbc:ledger://server";
            case "nativeSQL" -> Integer.toString(session);
            case "getAutoCommit" -> ledger.autoCommits(session);
            case "isClosed" -> ledger.isClosed(session);
            case "getUpdateCount" -> -1;
            case "equals" -> proxy == arguments[0];
            default -> type == boolean.class ? false : type == int.class ? (Object) 0 : null;
        };
    }

    private <T> T as(Class<T> type) {
        return type.cast(Proxy.newProxyInstance(LedgerDriver.class.getClassLoader(), new Class<?>[] {type}, this));
    }
}
