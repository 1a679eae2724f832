package dev.cistern.internal.handle;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;

/** The metadata of a borrower's connection. */
public final class MetaDataHandle extends ForwardingDatabaseMetaData {
    MetaDataHandle(ConnectionHandle loan, DatabaseMetaData target) {
        super(loan, target);
    }

    @Override
    public Connection getConnection() throws SQLException {
        loan.requireOn();
        return loan;
    }

    /** Some drivers' text is the URL. */
    @Override
    public String toString() {
        return "Metadata of " + loan;
    }
}
