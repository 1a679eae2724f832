package dev.cistern.it.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.LeaseMode;
import dev.cistern.it.RealDriver;
import java.sql.Connection;
import java.util.Locale;
import liquibase.Liquibase;
import liquibase.database.jvm.JdbcConnection;
import liquibase.resource.ClassLoaderResourceAccessor;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Besides the tools' own locks and settings, the migration leaves some of its own. */
@ParameterizedClass
@CsvSource({"POSTGRESQL,SESSION", "POSTGRESQL,TRANSACTION", "MARIADB,SESSION", "MARIADB,TRANSACTION"})
record MigrationToolsTest(RealDriver driver, LeaseMode mode) {
    static {
        // Or Liquibase would report its use to its makers.
        System.setProperty("liquibase.analytics.enabled", "false");
    }

    @Test
    void flyway() throws Exception {
        try (var bench = new ToolBench(driver, mode)) {
            Flyway flyway = Flyway.configure()
                    .dataSource(bench.pool)
                    .locations(folder())
                    .load();

            assertThat(flyway.migrate().migrationsExecuted).isOne();
            assertThat(flyway.migrate().migrationsExecuted).isZero();
            assertThat(bench.rows("item")).isOne();
        }
    }

    @Test
    void liquibase() throws Exception {
        try (var bench = new ToolBench(driver, mode)) {
            for (int run = 0; run < 2; run++) {
                try (Connection connection = bench.pool.getConnection()) {
                    update(connection);
                }
            }

            assertThat(bench.rows("item")).isOne();
            assertThat(bench.rows("DATABASECHANGELOG")).isOne();
            assertThat(bench.rows("DATABASECHANGELOGLOCK where locked")).isZero();
        }
    }

    /** Liquibase is left unclosed, as closing it would put auto-commit back and spare the pool that work. */
    private void update(Connection connection) throws Exception {
        var liquibase = new Liquibase(
                folder() + "/V1__item.sql", new ClassLoaderResourceAccessor(), new JdbcConnection(connection));
        liquibase.update("");
    }

    private String folder() {
        return "migrations/" + driver.name().toLowerCase(Locale.ROOT);
    }
}
