package dev.cistern.internal.dialect.registry;

import dev.cistern.internal.dialect.Dialect;
import dev.cistern.pool.FailureReason;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A database that we do not know, or do not know yet because a wrapper hides its driver. */
final class GenericDialect extends Dialect {
    private final boolean keepsGlobalTables;

    GenericDialect(boolean keepsGlobalTables) {
        this.keepsGlobalTables = keepsGlobalTables;
    }

    @Override
    public boolean keepsGlobalTables() {
        return keepsGlobalTables;
    }

    @Override
    public Storage storage(String url) {
        return UrlStorage.of(url);
    }

    /** With no connection to ask, the code that raised the error tells whose it is. */
    @Override
    public @Nullable FailureReason judgeOpenFailure(SQLException error) {
        StackTraceElement[] trace = error.getStackTrace();
        Dialect origin = Dialects.named(trace.length == 0 ? null : trace[0].getClassName());
        return origin instanceof GenericDialect ? super.judgeOpenFailure(error) : origin.judgeOpenFailure(error);
    }
}
