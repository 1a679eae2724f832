package dev.cistern;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cistern.testkit.stub.StubConnection;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecrecyTest extends PoolFixture {
    private static final String MARK = "s3cr3t";

    private final String url =
            db.url() + "?x=//app:" + MARK + "-a@host&sslpassword=" + MARK + "%2Db;PWD={" + MARK + ";c}";
    private final String allSecrets = url + " " + MARK + "-b " + MARK + "-d " + MARK + "-e";

    @BeforeEach
    void hideMarksEverywhere() {
        pool.setUrl(url);
        pool.setPassword(MARK + "-d");
        pool.addDriverProperty("trustStorePassword", MARK + "-e");
    }

    @Test
    void aDriverThatQuotesSecretsInAFailedConnectIsCensored() {
        db.fail("connect", () -> {
            SQLException error = new SQLException("cannot use " + allSecrets, "28000", 17, new IOException(allSecrets));
            error.setNextException(new SQLException(allSecrets));
            error.addSuppressed(new IllegalStateException(allSecrets));
            return error;
        });
        SQLException failure = (SQLException) catchThrowable(pool::getConnection);
        log.await("cannot open");

        assertThat(failure.getMessage()).contains("cannot use");
        assertThat(List.of(failure.getSQLState(), failure.getErrorCode())).containsExactly("28000", 17);
        assertThat(trace(failure) + log.everything() + pool.health() + pool + pool.stats())
                .doesNotContain(MARK);
    }

    @Test
    void failedChecksCleanUpsAndClosesAreCensored() throws Exception {
        StubConnection physical = startSingle();
        physical.fail("Connection.rollback", () -> new SQLException(allSecrets));
        physical.fail("Connection.close", () -> new IllegalStateException(allSecrets));
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            execute(connection, "insert");
            assertThat(connection + " " + connection.getMetaData()).doesNotContain(MARK);
        }
        log.await("did not close cleanly");
        db.fail("Connection.isValid", () -> new SQLException(allSecrets)).once();
        awaitStats("it is replaced", stats -> stats.idle() == 1);
        advance(ofSeconds(1));
        pool.getConnection().close();
        log.await("failed its check");
        assertThat(log.everything()).contains("***").doesNotContain(MARK);
    }

    @Test
    void anErrorWithoutSecretsIsKeptAsItIs() {
        pool.setPassword("sa");
        SQLException error = new SQLException("a message about usage", "28000");
        db.fail("connect", () -> error);
        assertThatThrownBy(pool::getConnection).cause().isSameAs(error);
    }

    @ParameterizedTest
    @ValueSource(strings = {"pasword", "jdbcUrl", "spring.datasource.password", "maxSizeSecret", "dataSource"})
    void aBadSettingDoesNotShowWhatMayBeASecret(String key) {
        Properties properties = new Properties();
        properties.setProperty(key, MARK);
        assertThat(trace(catchThrowable(() -> new CisternDataSource(properties))))
                .contains(key)
                .doesNotContain(MARK);
    }

    @Test
    void credentialsPrintNoSecret() {
        assertThat(Credentials.of("app", MARK)
                        .withDriverProperties(Map.of("token", MARK))
                        .toString())
                .contains("app")
                .doesNotContain(MARK);
    }

    private static String trace(Throwable failure) {
        StringWriter text = new StringWriter();
        failure.printStackTrace(new PrintWriter(text, true));
        return text.toString();
    }
}
