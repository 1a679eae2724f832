package dev.cistern;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class GeneratedNameTest {
    @Test
    void theNameGivenBeforeTheStartIsTheOneThatThePoolRunsUnder() throws SQLException {
        try (var pool = new CisternDataSource()) {
            pool.setUrl("jdbc:h2:mem:");
            String name = pool.name();

            pool.start();

            assertThat(name).startsWith("pool-").isEqualTo(pool.getName());
        }
    }
}
