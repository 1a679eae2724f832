package dev.cistern.internal.dialect.registry;

import dev.cistern.ErrorVerdict;
import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.dialect.ErrorRules;
import dev.cistern.internal.sql.Syntax;
import dev.cistern.pool.FailureReason;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** H2, embedded or remote. It has no session reset. */
final class H2Dialect extends Dialect {
    static final Dialect INSTANCE = new H2Dialect();

    private static final Pattern IN_MEMORY = Pattern.compile("h2:(?:(?:tcp|ssl)://[^/]*/)?(?:mem:|\\.(?=;|$))([^;]?)");

    @Override
    public Syntax syntax() {
        return Syntax.H2;
    }

    @Override
    public Storage storage(String url) {
        Matcher memory = IN_MEMORY.matcher(url);
        if (!memory.find()) {
            // Even H2's server closes a database with its last connection.
            return Storage.LOCAL;
        }
        return memory.group(1).isEmpty() ? Storage.PRIVATE_MEMORY : Storage.SHARED_MEMORY;
    }

    @Override
    public boolean defersSettings() {
        return true;
    }

    @Override
    public boolean settingsBeginTransactions() {
        return true;
    }

    @Override
    public String temporaryTablesQuery() {
        return "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES"
                + " WHERE TABLE_TYPE = 'LOCAL TEMPORARY' AND COMMIT_ACTION = 'PRESERVE'";
    }

    @Override
    public boolean sharesQueryTimeout() {
        return true;
    }

    @Override
    public ErrorVerdict judge(SQLException error) {
        return switch (error.getErrorCode()) {
            case 90067, 90098, 90121 -> ErrorVerdict.FATAL;
            default -> ErrorRules.state(error).startsWith("08") ? ErrorVerdict.DOUBTFUL : ErrorVerdict.ORDINARY;
        };
    }

    @Override
    public @Nullable FailureReason judgeOpenFailure(SQLException error) {
        return switch (error.getErrorCode()) {
            // No such database (three ways), a bad path, URL or option, no such schema, no admin rights.
            case 90013, 90146, 90149, 90011, 90046, 90113, 90079, 90040 -> FailureReason.MISCONFIGURED;
            default -> super.judgeOpenFailure(error);
        };
    }
}
