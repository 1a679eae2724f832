package dev.cistern.build;

import static dev.cistern.build.JdbcMethod.words;

import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The forwarding half of the handles that move between physical connections. They forward to ordinary handles. */
final class MovableTemplates {
    private static final Set<String> STATEMENT_BY_HAND = words("getConnection close isClosed cancel closeOnCompletion "
            + "isCloseOnCompletion addBatch clearBatch getWarnings clearWarnings getResultSet getUpdateCount "
            + "getLargeUpdateCount getMoreResults getGeneratedKeys");
    private static final Set<String> ROW_CHANGES = words("insertRow updateRow deleteRow");

    /** Arguments of these types cannot change after the call. */
    private static final Set<String> PLAIN_VALUES =
            words("boolean byte short int long float double java.lang.String java.sql.SQLType");

    private static final String CALL = """
            %s
            try {
                %s
            } finally {
                binding.end();
            }""";

    private static final String STATEMENT_CONSTRUCTOR = """
            %s(MovableConnection connection, StatementReplay replay) {
                super(connection, replay);
            }
            """;

    private static final String CONNECTION_MEMBERS = """
            ForwardingMovableConnection(ConnectionBinding binding) {
                super(binding);
            }

            abstract void requireLocalTransaction(String call) throws SQLException;
            """;

    private static final String STATEMENT_MEMBERS = """

            abstract java.sql.Statement beginExecution(String sql, boolean asksKeys, boolean isBatch) throws SQLException;

            abstract void endExecution(boolean succeeded);

            abstract boolean executed(java.sql.Statement physical, boolean gaveResult) throws SQLException;

            abstract long executed(long count);

            abstract java.sql.ResultSet results(java.sql.ResultSet physical);

            abstract java.sql.Statement executedOn() throws SQLException;
            """;

    private static final String RESULT_MEMBERS = """
            interface Change {
                void run() throws SQLException;
            }

            final java.sql.ResultSet target;

            ForwardingMovableResultSet(java.sql.ResultSet target) {
                this.target = target;
            }

            abstract <T> T value(T value);

            abstract void changeRow(Change change) throws SQLException;
            """;

    private static final String METADATA_MEMBERS = """
            final MovableConnection connection;
            final ConnectionBinding binding;

            ForwardingMovableDatabaseMetaData(MovableConnection connection) {
                this.connection = connection;
                this.binding = connection.binding;
            }

            abstract java.sql.DatabaseMetaData begin(boolean forRows) throws SQLException;

            abstract java.sql.DatabaseMetaData beginUnchecked();
            """;

    private MovableTemplates() {}

    static List<GeneratedClass> classes() {
        String statement = "ForwardingMovableStatement";
        String prepared = "ForwardingMovablePreparedStatement";
        String callable = "MovableCallableStatement";
        return List.of(
                forwarding(
                        "Connection",
                        "MovableSettings",
                        HandleTemplates.CONNECTION_BY_HAND,
                        CONNECTION_MEMBERS,
                        MovableTemplates::connection),
                forwarding(
                        "Statement",
                        "StatementBinding",
                        STATEMENT_BY_HAND,
                        STATEMENT_CONSTRUCTOR.formatted(statement)
                                + STATEMENT_MEMBERS
                                + wrapperMethods(method -> statement("Statement", method)),
                        method -> statement("Statement", method)),
                forwarding(
                        "PreparedStatement",
                        "MovableStatement",
                        words("addBatch clearParameters"),
                        STATEMENT_CONSTRUCTOR.formatted(prepared),
                        method -> statement("PreparedStatement", method)),
                new GeneratedClass(
                        "movable",
                        "CallableStatement",
                        callable,
                        "MovablePreparedStatement",
                        false,
                        Set.of(),
                        STATEMENT_CONSTRUCTOR.formatted(callable),
                        method -> statement("CallableStatement", method)),
                forwarding(
                        "ResultSet",
                        "Dependent",
                        words("close getStatement"),
                        RESULT_MEMBERS,
                        MovableTemplates::result),
                forwarding(
                        "DatabaseMetaData",
                        "Object",
                        words("getConnection"),
                        METADATA_MEMBERS + wrapperMethods(MovableTemplates::metadata),
                        MovableTemplates::metadata));
    }

    private static GeneratedClass forwarding(
            String jdbcType, String parent, Set<String> byHand, String members, Function<JdbcMethod, String> body) {
        return new GeneratedClass(
                "movable", jdbcType, "ForwardingMovable" + jdbcType, parent, true, byHand, members, body);
    }

    private static String wrapperMethods(Function<JdbcMethod, String> body) {
        JdbcMethod unwrap = new JdbcMethod("unwrap", List.of("Class<T>"), "T", "T", true, false);
        JdbcMethod isWrapperFor = new JdbcMethod("isWrapperFor", List.of("Class<?>"), "boolean", "", true, false);
        return unwrap.implementation(body.apply(unwrap)) + isWrapperFor.implementation(body.apply(isWrapperFor));
    }

    private static String connection(JdbcMethod method) {
        String name = method.name();
        if (name.equals("createStatement") || name.startsWith("prepare")) {
            String kind = method.returnType().replace("java.sql.", "Movable");
            String sql = name.startsWith("prepare") ? "a0" : "null";
            return kept(method, "%s == null ? null : %<s.clone()", type -> type.endsWith("[]"))
                    + "binding.requireOpen();\nreturn binding.opened(new %s((MovableConnection) this, new StatementReplay(%s, %s, c -> c.%s)));"
                            .formatted(kind, sql, asksKeys(method), keptCall(method, type -> type.endsWith("[]")));
        }
        String guard = name.endsWith("Savepoint") || name.equals("rollback")
                ? "requireLocalTransaction(\"" + name + "\");\n"
                : "";
        String pin = name.startsWith("setShardingKey") || name.endsWith("Request")
                ? "binding.pin(dev.cistern.PinReason.SETTING);\n    "
                : "";
        return CALL.formatted(
                guard + "java.sql.Connection target = binding.begin().connection();",
                pin + method.returning("target." + method.call()));
    }

    private static String statement(String jdbcType, JdbcMethod method) {
        String name = method.name();
        String cast = jdbcType.equals("Statement") ? "%s." : "((java.sql." + jdbcType + ") %s).";
        if (name.startsWith("execute")) {
            return execution(method, cast.formatted("physical") + method.call());
        }
        if (name.startsWith("set") && jdbcType.equals("Statement")) {
            boolean numeric =
                    Set.of("int", "long").contains(method.parameterTypes().get(0));
            return "option(\"%s\", %s, s -> s.%s);".formatted(name, numeric ? "a0 < 0" : "false", method.call());
        }
        if (name.startsWith("set") || name.equals("registerOutParameter")) {
            Predicate<String> changeable = type -> !PLAIN_VALUES.contains(type);
            String key = name.startsWith("set") ? "a0" : "java.util.Collections.singletonList(a0)";
            return kept(method, "keep(%s)", changeable)
                    + "parameter(%s, s -> %s%s);".formatted(key, cast.formatted("s"), keptCall(method, changeable));
        }
        if (jdbcType.equals("CallableStatement")) {
            String call = cast.formatted("executedOn()") + method.call();
            return method.returning(isAnyValue(method) ? "MovableResultSet.value(connection, " + call + ")" : call);
        }
        if (name.endsWith("MetaData")) {
            return CALL.formatted(
                    "java.sql.Statement physical = begin();",
                    "var description = %s;\n    described();\n    return description;"
                            .formatted(cast.formatted("physical") + method.call()));
        }
        return CALL.formatted(
                "java.sql.Statement physical = begin();", method.returning(cast.formatted("physical") + method.call()));
    }

    private static String execution(JdbcMethod method, String call) {
        String outcome = switch (method.returnType()) {
            case "boolean" -> "executed(physical, " + call + ")";
            case "int" -> "(int) executed(" + call + ")";
            case "long" -> "executed(" + call + ")";
            case "java.sql.ResultSet" -> "results(" + call + ")";
            default -> call;
        };
        return """
                java.sql.Statement physical = beginExecution(%s, %s, %s);
                boolean succeeded = false;
                try {
                    %s outcome = %s;
                    succeeded = true;
                    return outcome;
                } finally {
                    endExecution(succeeded);
                }""".formatted(
                        method.parameterTypes().isEmpty() ? "null" : "a0",
                        asksKeys(method),
                        method.name().endsWith("Batch"),
                        method.returnType(),
                        outcome);
    }

    private static String result(JdbcMethod method) {
        String call = "target." + method.call();
        return ROW_CHANGES.contains(method.name())
                ? "changeRow(() -> " + call + ");"
                : method.returning(isAnyValue(method) ? "value(" + call + ")" : call);
    }

    private static String metadata(JdbcMethod method) {
        String call = "target." + method.call();
        boolean forRows = method.returnType().equals("java.sql.ResultSet");
        return CALL.formatted(
                "var target = " + (method.mayThrow() ? "begin(" + forRows + ");" : "beginUnchecked();"),
                method.returning(forRows ? "MovableResultSet.ownedBy(connection, " + call + ")" : call));
    }

    /** Of the methods that take SQL, those with one more argument are about generated keys. */
    private static String asksKeys(JdbcMethod method) {
        List<String> types = method.parameterTypes();
        if (types.size() != 2 || !types.get(0).equals("java.lang.String")) {
            return "false";
        }
        return types.get(1).equals("int") ? "a1 == java.sql.Statement.RETURN_GENERATED_KEYS" : "true";
    }

    /** Declares a copy of each argument that the borrower could change after the call. */
    private static String kept(JdbcMethod method, String copy, Predicate<String> changeable) {
        return IntStream.range(0, method.parameterTypes().size())
                .filter(i -> changeable.test(method.parameterTypes().get(i)))
                .mapToObj(i -> method.parameterTypes().get(i) + " kept" + i + " = " + copy.formatted("a" + i) + ";\n")
                .collect(Collectors.joining());
    }

    private static String keptCall(JdbcMethod method, Predicate<String> changeable) {
        return method.call(i -> (changeable.test(method.parameterTypes().get(i)) ? "kept" : "a") + i);
    }

    private static boolean isAnyValue(JdbcMethod method) {
        return method.returnType().equals("java.lang.Object")
                || method.returnType().equals("T");
    }
}
