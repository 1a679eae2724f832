package dev.cistern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;

class ResetTotalsTest extends HostsFixture {
    @Test
    void resetsAreSummedOverHostsByTheirSql() throws SQLException {
        assertThat(pool.resetStats()).isEqualTo(ResetStats.EMPTY);
        pool.setSessionReset(SessionReset.AUTO);
        pool.start();

        loan(false, "set rare = 1");
        loan(false, "set tenant = 'one'");
        loan(true, "set tenant = 'two'");

        assertThat(pool.hostStatus())
                .filteredOn(host -> host.stats().borrows() > 0)
                .hasSize(2);
        assertThat(pool.resetStats().resets()).isEqualTo(3);
        assertThat(pool.resetStats().causes())
                .extracting(ResetStats.Cause::sql, ResetStats.Cause::resets)
                .containsExactly(tuple("set tenant = ?", 2L), tuple("set rare = ?", 1L));
    }

    private void loan(boolean readOnly, String sql) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            connection.setReadOnly(readOnly);
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }
    }
}
