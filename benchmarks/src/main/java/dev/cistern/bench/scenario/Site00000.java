package dev.cistern.bench.scenario;

import dev.cistern.bench.measure.SelectOne;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** The template of a call site. {@link SitesScenario} defines copies of this class with other digits in their names. */
final class Site00000 implements SitesScenario.Site {
    @Override
    public void query(DataSource pool) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            SelectOne.on(connection);
        }
    }
}
