package dev.cistern.testkit.stub;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Answers calls to {@link DatabaseMetaData}. */
final class MetaDataStub extends JdbcStub {
    MetaDataStub(JdbcStub parent) {
        super(parent.session, parent, DatabaseMetaData.class);
    }

    @Override
    @Nullable
    Object answer(Invocation call) throws SQLException {
        return switch (call.methodName()) {
            case "getDatabaseProductName", "getDriverName" -> "Stub";
            case "getDatabaseProductVersion", "getDriverVersion" -> "1.0";
            // It names a host, as a server's URL does.
            case "getURL" -> session.database.url().replace(StubDriver.PREFIX, StubDriver.PREFIX + "//server/");
            case "getUserName" -> session.user();
            case "getDefaultTransactionIsolation" -> Connection.TRANSACTION_READ_COMMITTED;
            case "supportsTransactions",
                    "supportsTransactionIsolationLevel",
                    "supportsSavepoints",
                    "supportsBatchUpdates" -> true;
            default -> super.answer(call);
        };
    }
}
