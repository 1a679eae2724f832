package dev.cistern.build;

import static dev.cistern.build.JdbcMethod.words;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The forwarding half of the handles that are tied to one physical connection. */
final class HandleTemplates {
    /** How a method reaches the driver. */
    private enum Kind {
        /** The driver answers by itself, or only reads on. */
        LOCAL,
        /** Makes a statement, under the borrower's settings. */
        CREATE,
        /** May do work in the session. */
        CALL,
        /** Runs a statement. */
        EXECUTE
    }

    /** @param byHand the methods that a hand-written class has instead */
    private record Wrapper(String jdbcType, String name, String parent, boolean isAbstract, Set<String> byHand) {
        boolean isConnection() {
            return jdbcType.equals("Connection");
        }
    }

    static final Set<String> CONNECTION_BY_HAND =
            words("close isClosed isValid abort commit rollback() getWarnings clearWarnings getMetaData "
                    + "getAutoCommit setAutoCommit isReadOnly setReadOnly getTransactionIsolation "
                    + "setTransactionIsolation getHoldability setHoldability getNetworkTimeout setNetworkTimeout "
                    + "getCatalog setCatalog getSchema setSchema getTypeMap setTypeMap getClientInfo setClientInfo");

    private static final List<Wrapper> WRAPPERS = List.of(
            new Wrapper("Connection", "ForwardingConnection", "DeferringConnection", true, CONNECTION_BY_HAND),
            new Wrapper("Statement", "ForwardingStatement", "Child", true, words("close cancel getConnection")),
            new Wrapper("PreparedStatement", "PreparedStatementHandle", "StatementHandle", false, Set.of()),
            new Wrapper("CallableStatement", "CallableStatementHandle", "PreparedStatementHandle", false, Set.of()),
            new Wrapper("ResultSet", "ForwardingResultSet", "Child", true, words("close")),
            new Wrapper("DatabaseMetaData", "ForwardingDatabaseMetaData", "Child", true, words("getConnection")));

    /** On PostgreSQL, binding a LOB writes it, and describing a statement may begin a transaction. */
    private static final Set<String> CALLS_OF_STATEMENTS =
            words("setBlob setClob setNClob getMetaData getParameterMetaData");

    private static final Set<String> CALLS_OF_RESULTS = words("insertRow updateRow deleteRow refreshRow");

    private static final Set<String> PLAIN_DESCRIPTIONS =
            words("getColumnCount getColumnLabel getColumnName getParameterCount");

    private HandleTemplates() {}

    static List<GeneratedClass> classes() {
        Stream<GeneratedClass> handles = WRAPPERS.stream()
                .map(wrapper -> new GeneratedClass(
                        "handle",
                        wrapper.jdbcType(),
                        wrapper.name(),
                        wrapper.parent(),
                        wrapper.isAbstract(),
                        wrapper.byHand(),
                        members(wrapper),
                        method -> method(wrapper, method)));
        return Stream.concat(handles, Stream.of(description("ResultSetMetaData"), description("ParameterMetaData")))
                .toList();
    }

    private static GeneratedClass description(String jdbcType) {
        String members = """
                private %sHandle(Loan loan, java.sql.%1$s target) {
                    super(loan, target);
                }

                static java.sql.%1$s of(Loan loan, java.sql.%1$s raw) {
                    return raw == null ? null : new %1$sHandle(loan, raw);
                }
                """.formatted(jdbcType);
        return new GeneratedClass(
                "handle",
                jdbcType,
                jdbcType + "Handle",
                "Description<java.sql." + jdbcType + ">",
                false,
                Set.of(),
                members,
                method -> PLAIN_DESCRIPTIONS.contains(method.name())
                        ? method.returning("target." + method.call())
                        : """
                        var live = live();
                        try {
                            %s
                        } catch (Error e) {
                            loan.slot.hitByError = true;
                            throw loan.failed(e);
                        }""".formatted(method.returning("live." + method.call())));
    }

    private static String members(Wrapper wrapper) {
        if (wrapper.isConnection()) {
            return """
                    ForwardingConnection(
                            dev.cistern.internal.session.Session session, dev.cistern.internal.engine.Slot<dev.cistern.internal.session.Session> slot, long stamp, dev.cistern.internal.session.BorrowerSettings wanted, Object token) {
                        super(session, slot, stamp, wanted, token);
                    }

                    abstract java.sql.Statement statement(java.sql.Statement raw);

                    abstract java.sql.PreparedStatement prepared(java.sql.PreparedStatement raw, String sql);

                    abstract java.sql.CallableStatement callable(java.sql.CallableStatement raw, String sql);
                    """;
        }
        // Each level keeps the target under its own type, which spares every call a cast.
        String members = """
                private java.sql.%s target;

                %s(ConnectionHandle loan, java.sql.%1$s target) {
                    super(loan%s);
                    this.target = target;
                }
                """.formatted(wrapper.jdbcType(), wrapper.name(), wrapper.isAbstract() ? "" : ", target");
        if (wrapper.isAbstract()) {
            members += """

                    @Override
                    final java.sql.%s target() {
                        return target;
                    }
                    """.formatted(wrapper.jdbcType());
        }
        if (wrapper.jdbcType().equals("Statement")) {
            members += """

                    abstract void requireOwnOutcome() throws SQLException;

                    abstract String beginExecution(String sql) throws SQLException;

                    abstract void endExecution(@org.jspecify.annotations.Nullable Throwable failure, boolean sentAnything);
                    """;
        }
        return members;
    }

    private static String method(Wrapper wrapper, JdbcMethod method) {
        String call =
                (wrapper.isConnection() ? "session.raw." : "target.") + GuardedTemplates.withDriverArguments(method);
        String loan = wrapper.isConnection() ? "this" : "loan";
        String result = result(method, call, loan);
        return method.mayThrow() ? body(wrapper, method, result, loan) : result;
    }

    private static String result(JdbcMethod method, String call, String loan) {
        String type = method.returnType();
        String handle = loan.equals("this") ? "(ConnectionHandle) this" : loan;
        return switch (type) {
            case "void" -> call + ";";
            case "java.sql.Statement" ->
                method.name().equals("createStatement") ? "return statement(" + call + ");" : "return " + call + ";";
            case "java.sql.PreparedStatement" -> "return prepared(" + call + ", a0);";
            case "java.sql.CallableStatement" -> "return callable(" + call + ", a0);";
            case "java.sql.ResultSet" -> "return results(" + call + ");";
            case "java.sql.ResultSetMetaData", "java.sql.ParameterMetaData" ->
                "return %sHandle.of(%s, %s);".formatted(type.replace("java.sql.", ""), loan, call);
            case "T" -> "return DriverValues.guardAs(%s, %s, a1);".formatted(handle, call);
            default ->
                GuardedTemplates.mayBeGuarded(type)
                        ? "return (%s) DriverValues.guard(%s, %s);"
                                .formatted(type, handle, call)
                                .replace("(java.lang.Object) ", "")
                        : "return " + call + ";";
        };
    }

    /** The guard stands outside the try, so that our own "closed" error is never taken for the driver's. */
    private static String body(Wrapper wrapper, JdbcMethod method, String result, String loan) {
        String name = method.name();
        boolean takesSql =
                !method.parameterTypes().isEmpty() && (name.startsWith("execute") || name.startsWith("prepare"));
        String local = """
                %s
                try {
                    %s
                } catch (SQLException | AbstractMethodError e) {
                    %s.failed(e);
                    throw e;
                } catch (Error e) {
                    %3$s.slot.hitByError = true;
                    throw %3$s.failed(e);
                } finally {
                    java.lang.ref.Reference.reachabilityFence(this);
                }""";
        String bracketed = """
                %s
                Throwable failure = null;
                try {
                    %s
                } catch (Throwable e) {
                    failure = e;
                    throw e;
                } finally {
                    %s;
                }""";
        // JDBC gives no way to read a sharding key back, and a request boundary may change any setting.
        String untracked = name.startsWith("setShardingKey") || name.endsWith("Request") ? "\nloseTrack(true);" : "";
        return switch (kind(wrapper.jdbcType(), name)) {
            case LOCAL ->
                local.formatted(
                        readsOutcome(wrapper, name) ? "requireOwnOutcome();" : loan + ".requireOn();", result, loan);
            case CREATE -> local.formatted(withFeatures(method, takesSql), result, loan);
            case CALL ->
                bracketed.formatted(
                        name.equals("insertRow")
                                ? "loan.session.sql.insertingRow(loan);\nloan.enter();"
                                : loan + ".enter();" + untracked,
                        result,
                        loan + ".exit(failure)");
            case EXECUTE ->
                name.endsWith("Batch")
                        // A driver sends nothing for an empty batch.
                        ? bracketed.formatted(
                                "beginExecution(null);\n" + method.returnType() + " counts = null;",
                                result.replace("return", "return counts ="),
                                "endExecution(failure, counts != null && counts.length > 0)")
                        : bracketed.formatted(
                                takesSql ? "a0 = beginExecution(a0);" : "beginExecution(null);",
                                result,
                                "endExecution(failure, true)");
        };
    }

    /** The start of a method that makes a statement: the way out for when some statement feature is on. */
    private static String withFeatures(JdbcMethod method, boolean takesSql) {
        String options = IntStream.range(
                        takesSql ? 1 : 0, method.parameterTypes().size())
                .mapToObj(i -> ", (Object) a" + i)
                .collect(Collectors.joining());
        String arguments = ((takesSql ? ", sql" : "") + options.replace("(Object) ", "")).replaceFirst(", ", "");
        return """
                ready();
                var features = session.context.features;
                if (features != null) {
                    return StatementFactory.create(features, (ConnectionHandle) this, %s.class, %s, sql -> session.raw.%s(%s)%s);
                }%s""".formatted(
                        method.returnType(),
                        takesSql ? "a0" : "null",
                        method.name(),
                        arguments,
                        options,
                        takesSql ? "\npreparing(a0);" : "");
    }

    /** A cached statement still holds the outcome of its last borrower's execution. */
    private static boolean readsOutcome(Wrapper wrapper, String method) {
        return wrapper.jdbcType().equals("CallableStatement")
                ? method.startsWith("get") || method.equals("wasNull")
                : wrapper.jdbcType().equals("Statement")
                        && words("getResultSet getGeneratedKeys getMoreResults getUpdateCount getLargeUpdateCount")
                                .contains(method);
    }

    private static Kind kind(String jdbcType, String method) {
        return switch (jdbcType) {
            case "Connection" ->
                method.equals("createStatement") || method.startsWith("prepare")
                        ? Kind.CREATE
                        : method.equals("nativeSQL") ? Kind.LOCAL : Kind.CALL;
            case "DatabaseMetaData" -> Kind.CALL;
            case "ResultSet" -> CALLS_OF_RESULTS.contains(method) ? Kind.CALL : Kind.LOCAL;
            default ->
                method.startsWith("execute")
                        ? Kind.EXECUTE
                        : CALLS_OF_STATEMENTS.contains(method) ? Kind.CALL : Kind.LOCAL;
        };
    }
}
