package dev.cistern.testkit.stub;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Answers calls to a physical {@link Connection}. */
class ConnectionStub extends JdbcStub {
    private static final Set<String> NETWORK_METHODS = Set.of(
            "commit",
            "rollback",
            "setSavepoint",
            "releaseSavepoint",
            "setAutoCommit",
            "setReadOnly",
            "setTransactionIsolation",
            "getTransactionIsolation",
            "setCatalog",
            "setSchema",
            "getSchema",
            "setClientInfo");

    ConnectionStub(StubConnection session) {
        super(session, null, Connection.class);
    }

    @Override
    @Nullable
    Object answer(Invocation call) throws SQLException {
        Transaction transaction = session.transaction;
        switch (call.methodName()) {
            case "createStatement", "prepareStatement", "prepareCall" -> {
                var statement = new StatementStub(this, call.method().getReturnType(), call.text());
                session.statements.add(statement);
                return statement.proxy();
            }
            case "setSavepoint" -> {
                Object savepoint = new JdbcStub(session, this, Savepoint.class).proxy();
                transaction.mark(savepoint);
                return savepoint;
            }
            case "rollback" -> {
                Object savepoint = call.arity() == 0 ? null : call.argument(0);
                if (call.arity() == 0) transaction.rollback();
                else if (savepoint != null) transaction.rollbackTo(savepoint);
            }
            case "commit" -> transaction.commit();
            case "setAutoCommit" -> transaction.setAutoCommit(Objects.equals(call.argument(0), true));
            case "setNetworkTimeout" -> session.settings.put("NetworkTimeout", call.argument(1));
            case "setClientInfo" -> session.settings.put("ClientInfo", clientInfoAfter(call));
            case "abort" -> session.abort();
            default -> {
                return read(call);
            }
        }
        return null;
    }

    private @Nullable Object read(Invocation call) throws SQLException {
        return switch (call.methodName()) {
            case "getAutoCommit" -> session.transaction.autoCommit();
            case "isValid" -> !isClosed() && session.isAlive();
            case "nativeSQL" -> call.text();
            case "getClientInfo" ->
                call.arity() == 0 ? clientInfo() : clientInfo().getProperty(String.valueOf(call.text()));
            default -> {
                Object setting = session.settings.access(call);
                yield setting != null ? setting : super.answer(call);
            }
        };
    }

    @Override
    boolean usesNetwork(Invocation call) {
        return NETWORK_METHODS.contains(call.methodName());
    }

    @Override
    @Nullable
    String sqlOf(Invocation call) {
        return call.methodName().startsWith("prepare") ? call.text() : null;
    }

    @Override
    void close() {
        session.close();
    }

    final void closeHandleOnly() {
        super.close();
    }

    private Properties clientInfo() {
        return session.settings.get("ClientInfo") instanceof Properties info
                ? (Properties) info.clone()
                : new Properties();
    }

    private Object clientInfoAfter(Invocation setter) {
        if (setter.argument(0) instanceof Properties replacement) return replacement.clone();
        Properties info = clientInfo();
        String key = setter.text();
        if (key == null) return info;
        if (setter.argument(1) instanceof String value) info.setProperty(key, value);
        else info.remove(key);
        return info;
    }
}
