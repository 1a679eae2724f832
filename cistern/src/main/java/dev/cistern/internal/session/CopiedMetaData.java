package dev.cistern.internal.session;

import dev.cistern.internal.delegate.Call;
import dev.cistern.internal.delegate.DelegatingDatabaseMetaData;
import dev.cistern.internal.dialect.Dialect;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a connection's metadata still answers once that connection has gone back to the pool: copies of the facts that name
 * the database. Any other question fails as a closed connection does. It never changes.
 */
public final class CopiedMetaData implements DelegatingDatabaseMetaData {
    static final CopiedMetaData EMPTY = new CopiedMetaData();

    private enum Fact {
        DATABASE_PRODUCT_NAME,
        DATABASE_PRODUCT_VERSION,
        DRIVER_NAME,
        DRIVER_VERSION,
        IDENTIFIER_QUOTE_STRING,
        URL,
        DATABASE_MAJOR_VERSION,
        DATABASE_MINOR_VERSION,
        JDBC_MAJOR_VERSION,
        JDBC_MINOR_VERSION,
        STORES_UPPER_CASE_IDENTIFIERS,
        STORES_LOWER_CASE_IDENTIFIERS,
        STORES_MIXED_CASE_IDENTIFIERS,
        SUPPORTS_TRANSACTIONS,
        SUPPORTS_SAVEPOINTS,
        SUPPORTS_BATCH_UPDATES,
        SUPPORTS_GET_GENERATED_KEYS
    }

    private final Map<Fact, @Nullable Object> facts = new EnumMap<>(Fact.class);

    private CopiedMetaData() {}

    /** Gives this copy if it is true of the new connection's server, which may have been upgraded, and otherwise a new one. */
    CopiedMetaData renewed(Connection raw, Dialect dialect) throws SQLException {
        DatabaseMetaData about = OptionalCalls.ask(raw, dialect, raw::getMetaData);
        Object version = facts.get(Fact.DATABASE_PRODUCT_VERSION);
        if (about == null
                || (!facts.isEmpty()
                        && Objects.equals(
                                version, OptionalCalls.ask(raw, dialect, about::getDatabaseProductVersion)))) {
            return this;
        }
        CopiedMetaData copy = new CopiedMetaData();
        for (Fact fact : Fact.values()) {
            copy.facts.put(fact, OptionalCalls.ask(raw, dialect, () -> read(fact, about)));
        }
        return copy;
    }

    private static Object read(Fact fact, DatabaseMetaData about) throws SQLException {
        return switch (fact) {
            case DATABASE_PRODUCT_NAME -> about.getDatabaseProductName();
            case DATABASE_PRODUCT_VERSION -> about.getDatabaseProductVersion();
            case DRIVER_NAME -> about.getDriverName();
            case DRIVER_VERSION -> about.getDriverVersion();
            case IDENTIFIER_QUOTE_STRING -> about.getIdentifierQuoteString();
            case URL -> about.getURL();
            case DATABASE_MAJOR_VERSION -> about.getDatabaseMajorVersion();
            case DATABASE_MINOR_VERSION -> about.getDatabaseMinorVersion();
            case JDBC_MAJOR_VERSION -> about.getJDBCMajorVersion();
            case JDBC_MINOR_VERSION -> about.getJDBCMinorVersion();
            case STORES_UPPER_CASE_IDENTIFIERS -> about.storesUpperCaseIdentifiers();
            case STORES_LOWER_CASE_IDENTIFIERS -> about.storesLowerCaseIdentifiers();
            case STORES_MIXED_CASE_IDENTIFIERS -> about.storesMixedCaseIdentifiers();
            case SUPPORTS_TRANSACTIONS -> about.supportsTransactions();
            case SUPPORTS_SAVEPOINTS -> about.supportsSavepoints();
            case SUPPORTS_BATCH_UPDATES -> about.supportsBatchUpdates();
            case SUPPORTS_GET_GENERATED_KEYS -> about.supportsGetGeneratedKeys();
        };
    }

    /** Null until a connection has been opened. */
    public @Nullable String knownProductName() {
        return (String) facts.get(Fact.DATABASE_PRODUCT_NAME);
    }

    public boolean isKnownToSupportBatches() {
        return Boolean.TRUE.equals(facts.get(Fact.SUPPORTS_BATCH_UPDATES));
    }

    @Override
    public String getDatabaseProductName() throws SQLException {
        return (String) copied(Fact.DATABASE_PRODUCT_NAME);
    }

    @Override
    public String getDatabaseProductVersion() throws SQLException {
        return (String) copied(Fact.DATABASE_PRODUCT_VERSION);
    }

    @Override
    public String getDriverName() throws SQLException {
        return (String) copied(Fact.DRIVER_NAME);
    }

    @Override
    public String getDriverVersion() throws SQLException {
        return (String) copied(Fact.DRIVER_VERSION);
    }

    @Override
    public String getIdentifierQuoteString() throws SQLException {
        return (String) copied(Fact.IDENTIFIER_QUOTE_STRING);
    }

    @Override
    public String getURL() throws SQLException {
        return (String) copied(Fact.URL);
    }

    @Override
    public int getDatabaseMajorVersion() throws SQLException {
        return (Integer) copied(Fact.DATABASE_MAJOR_VERSION);
    }

    @Override
    public int getDatabaseMinorVersion() throws SQLException {
        return (Integer) copied(Fact.DATABASE_MINOR_VERSION);
    }

    @Override
    public int getJDBCMajorVersion() throws SQLException {
        return (Integer) copied(Fact.JDBC_MAJOR_VERSION);
    }

    @Override
    public int getJDBCMinorVersion() throws SQLException {
        return (Integer) copied(Fact.JDBC_MINOR_VERSION);
    }

    @Override
    public boolean storesUpperCaseIdentifiers() throws SQLException {
        return (Boolean) copied(Fact.STORES_UPPER_CASE_IDENTIFIERS);
    }

    @Override
    public boolean storesLowerCaseIdentifiers() throws SQLException {
        return (Boolean) copied(Fact.STORES_LOWER_CASE_IDENTIFIERS);
    }

    @Override
    public boolean storesMixedCaseIdentifiers() throws SQLException {
        return (Boolean) copied(Fact.STORES_MIXED_CASE_IDENTIFIERS);
    }

    @Override
    public boolean supportsTransactions() throws SQLException {
        return (Boolean) copied(Fact.SUPPORTS_TRANSACTIONS);
    }

    @Override
    public boolean supportsSavepoints() throws SQLException {
        return (Boolean) copied(Fact.SUPPORTS_SAVEPOINTS);
    }

    @Override
    public boolean supportsBatchUpdates() throws SQLException {
        return (Boolean) copied(Fact.SUPPORTS_BATCH_UPDATES);
    }

    @Override
    public boolean supportsGetGeneratedKeys() throws SQLException {
        return (Boolean) copied(Fact.SUPPORTS_GET_GENERATED_KEYS);
    }

    @Override
    public DatabaseMetaData target() throws SQLException {
        throw Errors.closed(null);
    }

    @Override
    public boolean begin(Call call) {
        return false;
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        throw Errors.closed(null);
    }

    @Override
    public boolean isWrapperFor(Class<?> type) throws SQLException {
        throw Errors.closed(null);
    }

    private Object copied(Fact fact) throws SQLException {
        Object value = facts.get(fact);
        if (value == null) {
            throw Errors.closed(null);
        }
        return value;
    }
}
