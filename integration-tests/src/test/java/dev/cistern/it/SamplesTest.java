package dev.cistern.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.BorrowFailure;
import dev.cistern.CisternDataSource;
import dev.cistern.Credentials;
import dev.cistern.pool.Lease;
import dev.cistern.pool.Lifecycle;
import dev.cistern.pool.Pool;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.zip.Deflater;
import org.junit.jupiter.api.Test;

/** The code that the README and the general pages show. */
class SamplesTest {
    private final String url = "jdbc:h2:mem:samples";

    @Test
    void aFirstPool() throws SQLException {
        String password = "secret";
        // sample: first
        try (var pool = new CisternDataSource()) {
            pool.setUrl(url);
            pool.setUsername("app");
            pool.setPassword(password);
            try (Connection connection = pool.getConnection();
                    Statement statement = connection.createStatement()) {
                statement.execute("create table greeting (text varchar(80))");
            }
        }
        // end sample
        try (Connection afterwards = DriverManager.getConnection(url, "other", "")) {
            assertThat(afterwards
                            .getMetaData()
                            .getTables(null, null, "GREETING", null)
                            .next())
                    .as("the database went with the pool")
                    .isFalse();
        }
    }

    @Test
    void readingAReason() throws SQLException {
        try (var pool = CisternDataSource.builder().url(url).maxSize(1).build();
                Connection held = pool.getConnection()) {
            assertThat(held.isClosed()).isFalse();
            assertThat(statusOfARequest(pool)).isEqualTo(503);
        }
    }

    private static int statusOfARequest(CisternDataSource pool) throws SQLException {
        // sample: reason
        try (Connection connection = pool.getConnection(Duration.ofMillis(200))) {
            return connection.isValid(1) ? 200 : 500;
        } catch (SQLException e) {
            if (e instanceof BorrowFailure failure && failure.reason().isRetryable()) {
                return 503;
            }
            throw e;
        }
        // end sample
    }

    @Test
    void rotatingCredentials() throws SQLException {
        Supplier<String> tokens = () -> "token";
        // sample: credentials
        CisternDataSource pool = CisternDataSource.builder()
                .url(url)
                .credentialsProvider(() -> Credentials.of("app", tokens.get())
                        .validForLoginUntil(Instant.now().plusSeconds(900)))
                .build();
        // end sample
        try (pool;
                Connection connection = pool.getConnection()) {
            assertThat(connection.getMetaData().getUserName()).isEqualTo("APP");
        }
    }

    @Test
    void aGenericPool() throws Exception {
        byte[] data = {1, 2, 3};
        List<Integer> sizes = new ArrayList<>();
        // sample: generic
        Lifecycle<Deflater> deflaters = new Lifecycle<>() {
            @Override
            public Deflater open() {
                return new Deflater();
            }

            @Override
            public boolean check(Deflater deflater) {
                return true;
            }

            @Override
            public void close(Deflater deflater) {
                deflater.end();
            }
        };
        try (Pool<Deflater> pool = Pool.builder(deflaters).maxSize(4).build();
                Lease<Deflater> lease = pool.acquire()) {
            Deflater deflater = lease.get();
            deflater.reset();
            deflater.setInput(data);
            deflater.finish();
            sizes.add(deflater.deflate(new byte[64]));
        }
        // end sample
        assertThat(sizes).singleElement().matches(size -> size > data.length);
    }
}
