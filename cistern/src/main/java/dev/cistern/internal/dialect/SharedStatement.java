package dev.cistern.internal.dialect;

import dev.cistern.internal.delegate.Call;
import dev.cistern.internal.delegate.DelegatingCallableStatement;
import dev.cistern.internal.delegate.DelegatingPreparedStatement;
import dev.cistern.internal.delegate.DelegatingStatement;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A statement of a {@link SharedConnection}, which it tells of each text before the driver sees it. */
class SharedStatement extends SharedWrapper<Statement> implements DelegatingStatement {
    static final class Prepared extends SharedStatement implements DelegatingPreparedStatement {
        Prepared(SharedConnection connection, Statement target, @Nullable String sql) {
            super(connection, target, sql);
        }
    }

    static final class Callable extends SharedStatement implements DelegatingCallableStatement {
        Callable(SharedConnection connection, Statement target, @Nullable String sql) {
            super(connection, target, sql);
        }
    }

    private final SharedConnection connection;

    /** Null for a plain statement. */
    private final @Nullable String preparedSql;

    /** The batch's first text that generates a key or asks for one. It decides for those after it. */
    private @Nullable String batchKeySql;

    SharedStatement(SharedConnection connection, Statement target, @Nullable String preparedSql) {
        super(target);
        this.connection = connection;
        this.preparedSql = preparedSql;
    }

    @Override
    public final void addBatch(String sql) throws SQLException {
        connection.admit(sql);
        target.addBatch(sql);
        if (batchKeySql == null && connection.concernsKeys(sql)) {
            batchKeySql = sql;
        }
    }

    @Override
    public final void clearBatch() throws SQLException {
        target.clearBatch();
        batchKeySql = null;
    }

    @Override
    public final boolean beginExecution(@Nullable String sql, boolean asksKeys, boolean isBatch) throws SQLException {
        if (!isBatch || preparedSql != null) {
            return connection.beforeExecution(sql != null ? sql : preparedSql);
        }
        boolean hasOwnTransaction = connection.beforeExecution(batchKeySql);
        batchKeySql = null;
        return hasOwnTransaction;
    }

    /** This follows only an execution that was given a transaction of its own. */
    @Override
    public final void end(Call call, @Nullable Throwable failure) throws SQLException {
        connection.endOwnTransaction(failure == null);
    }

    @Override
    final void beforeWork() throws SQLException {
        connection.beforeWork();
    }
}
