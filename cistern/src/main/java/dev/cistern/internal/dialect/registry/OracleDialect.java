package dev.cistern.internal.dialect.registry;

import dev.cistern.ErrorVerdict;
import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.sql.Syntax;
import dev.cistern.pool.FailureReason;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Oracle Database. Its driver commits on close, which is why every close is preceded by a rollback. */
final class OracleDialect extends Dialect {
    static final Dialect INSTANCE = new OracleDialect();

    @Override
    public Syntax syntax() {
        return Syntax.ORACLE;
    }

    @Override
    public ErrorVerdict judge(SQLException error) {
        return switch (error.getErrorCode()) {
            case 28, 1012, 1033, 1034, 1089, 3113, 3114, 17002, 17008, 17410 -> ErrorVerdict.FATAL;
            case 16000 -> ErrorVerdict.READ_ONLY;
            default -> super.judge(error);
        };
    }

    @Override
    public @Nullable FailureReason judgeOpenFailure(SQLException error) {
        return switch (error.getErrorCode()) {
            case 1005, 1017, 1045, 28000, 28001 -> FailureReason.REJECTED_LOGIN;
            default -> super.judgeOpenFailure(error);
        };
    }

    @Override
    public String readOnlyQuery() {
        return "SELECT CASE SYS_CONTEXT('USERENV', 'DATABASE_ROLE') WHEN 'PRIMARY' THEN 0 ELSE 1 END FROM dual";
    }
}
