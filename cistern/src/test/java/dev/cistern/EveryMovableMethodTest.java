package dev.cistern;

import dev.cistern.testkit.stub.StubConnection;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;

/** The same walk over the wrappers of {@code leaseMode=transaction}. */
class EveryMovableMethodTest extends EveryMethodTest {
    /** Answered from what the wrapper keeps, so that they need no connection. */
    private static final Set<String> KEPT = Set.of(
            "ResultSet.getStatement",
            "Connection.getMetaData",
            "DatabaseMetaData.getDatabaseProductName",
            "DatabaseMetaData.supportsBatchUpdates");

    @BeforeEach
    void leaseByTransaction() {
        pool.setLeaseMode(LeaseMode.TRANSACTION);
    }

    @Override
    String wrapperPackage() {
        return "dev.cistern.internal.movable";
    }

    @Override
    boolean isForwarded(Class<?> type, Method method) {
        boolean closesStatement = Statement.class.isAssignableFrom(type)
                && Set.of("close", "isClosed").contains(method.getName());
        return super.isForwarded(type, method)
                && !closesStatement
                && !KEPT.contains(method.getName())
                && !KEPT.contains(name(type, method));
    }

    /** Only a statement that has been executed asks the driver for its outcome. */
    @Override
    Object make(Class<?> type, Connection connection, StubConnection physical) throws SQLException {
        Object wrapper = super.make(type, connection, physical);
        if (wrapper instanceof PreparedStatement prepared) {
            prepared.executeQuery();
        } else if (wrapper instanceof Statement statement) {
            statement.executeQuery("select 1");
        }
        return wrapper;
    }
}
