package dev.cistern.testkit.stub;

import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Answers calls to a {@link ResultSet} that is empty or has one number in one row. */
final class ResultSetStub extends JdbcStub {
    private final @Nullable StatementStub statement;
    private final @Nullable Integer value;
    private int position;

    ResultSetStub(JdbcStub parent, @Nullable Integer value) {
        super(parent.session, parent, ResultSet.class);
        this.statement = parent instanceof StatementStub owner ? owner : null;
        this.value = value;
    }

    @Override
    @Nullable
    Object answer(Invocation call) throws SQLException {
        Integer cell = position == 1 ? value : null;
        return switch (call.methodName()) {
            case "next" -> ++position == 1 && value != null;
            case "getInt" -> cell;
            case "getObject" -> call.arity() == 1 ? cell : null;
            case "getLong" -> cell == null ? null : Long.valueOf(cell);
            case "getString" -> cell == null ? null : cell.toString();
            // As on real drivers, a result of metadata or of an array leads to a statement of the driver's own.
            case "getStatement" -> statement == null ? null : statement.proxy();
            default -> super.answer(call);
        };
    }

    @Override
    boolean usesNetwork(Invocation call) {
        return switch (call.methodName()) {
            case "next", "insertRow", "updateRow", "deleteRow", "refreshRow" -> true;
            default -> false;
        };
    }

    @Override
    void close() {
        super.close();
        if (statement != null) statement.resultClosed(this);
    }
}
