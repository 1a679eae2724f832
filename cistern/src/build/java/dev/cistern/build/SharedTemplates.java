package dev.cistern.build;

import static dev.cistern.build.JdbcMethod.words;

import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** The forwarding half of a connection whose server sessions a proxy shares with other clients. It wraps the driver's. */
final class SharedTemplates {
    /** Besides executions and metadata, the calls with which the driver may begin a transaction. */
    private static final Set<String> WORK =
            words("setSavepoint setBlob setClob setNClob setObject getMetaData getParameterMetaData");

    private static final String WRAPPER_MEMBERS = """
            final java.sql.%s target;

            @Override
            public <T> T unwrap(Class<T> type) throws SQLException {
                return type.isInstance(target) ? type.cast(target) : target.unwrap(type);
            }

            @Override
            public boolean isWrapperFor(Class<?> type) throws SQLException {
                return type.isInstance(target) || target.isWrapperFor(type);
            }
            """;

    private static final String CONNECTION_MEMBERS = """

            ForwardingSharedConnection(java.sql.Connection target) {
                this.target = target;
            }

            abstract void beforeWork() throws SQLException;
            """;

    private static final String CHILD_MEMBERS = """

            final SharedConnection connection;

            /** Null unless it is a prepared statement. */
            final String sql;

            Shared%s(SharedConnection connection, java.sql.%1$s target, String sql) {
                this.connection = connection;
                this.target = target;
                this.sql = sql;
            }
            """;

    private static final String SUBCLASS_MEMBERS = """
            Shared%s(SharedConnection connection, java.sql.%1$s target, String sql) {
                super(connection, target, sql);
            }
            """;

    private static final String EXECUTION = """
            boolean ownTransaction = connection.beforeExecution(%s);
            boolean succeeded = false;
            try {
                var outcome = %s;
                succeeded = true;
                return outcome;
            } finally {
                connection.afterExecution(ownTransaction, succeeded);
            }""";

    private SharedTemplates() {}

    static List<GeneratedClass> classes() {
        return List.of(
                new GeneratedClass(
                        "dialect",
                        "Connection",
                        "ForwardingSharedConnection",
                        "Object",
                        true,
                        words(
                                "getTransactionIsolation setTransactionIsolation getSchema setSchema getClientInfo setClientInfo"),
                        WRAPPER_MEMBERS.formatted("Connection") + CONNECTION_MEMBERS,
                        SharedTemplates::connection),
                child("DatabaseMetaData", "Object", SharedTemplates::metadata),
                child("Statement", "Object", method -> statement("target.", method)),
                subclass("PreparedStatement", "SharedStatement"),
                subclass("CallableStatement", "SharedPreparedStatement"));
    }

    private static GeneratedClass subclass(String jdbcType, String parent) {
        return child(jdbcType, parent, method -> statement("((java.sql." + jdbcType + ") target).", method));
    }

    private static GeneratedClass child(String jdbcType, String parent, Function<JdbcMethod, String> body) {
        String members = parent.equals("Object")
                ? WRAPPER_MEMBERS.formatted(jdbcType) + CHILD_MEMBERS.formatted(jdbcType)
                : SUBCLASS_MEMBERS.formatted(jdbcType);
        return new GeneratedClass("dialect", jdbcType, "Shared" + jdbcType, parent, false, Set.of(), members, body);
    }

    private static String connection(JdbcMethod method) {
        String call = "target." + method.call();
        String type = method.returnType();
        if (type.endsWith("Statement") || type.endsWith("MetaData")) {
            return "return new %s((SharedConnection) this, %s, %s);"
                    .formatted(
                            type.replace("java.sql.", "Shared"),
                            call,
                            method.name().startsWith("prepare") ? "a0" : "null");
        }
        return (WORK.contains(method.name()) ? "beforeWork();\n" : "") + method.returning(call);
    }

    private static String statement(String receiver, JdbcMethod method) {
        String call = receiver + method.call();
        boolean takesSql = !method.parameterTypes().isEmpty();
        if (method.name().startsWith("execute")) {
            return EXECUTION.formatted(takesSql ? "a0" : "sql", call);
        }
        String before = method.name().equals("addBatch") && takesSql
                ? "connection.admit(a0);\n"
                : WORK.contains(method.name()) ? "connection.beforeWork();\n" : "";
        return before + method.returning(call);
    }

    private static String metadata(JdbcMethod method) {
        return (method.mayThrow() ? "connection.beforeWork();\n" : "") + method.returning("target." + method.call());
    }
}
