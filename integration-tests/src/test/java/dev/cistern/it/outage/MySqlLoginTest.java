package dev.cistern.it.outage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.it.RealDriver;
import dev.cistern.pool.FailureReason;
import dev.cistern.testkit.server.MySqlServer;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways in which only a MySQL server refuses a login. None passes with time, so no borrower is kept waiting. */
@ParameterizedClass
@EnumSource(names = {"MARIADB", "MYSQL"})
class MySqlLoginTest {
    @Parameter
    RealDriver driver;

    private Rig rig;

    @BeforeEach
    void createRig() throws SQLException {
        rig = new Rig(driver, MySqlServer.shared());
        rig.pool.setUrl(rig.pool.getUrl() + (driver == RealDriver.MYSQL ? "?sslMode=REQUIRED" : "?sslMode=trust"));
    }

    @AfterEach
    void closeRig() {
        if (rig != null) {
            rig.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"account lock", "password expire", "require x509"})
    void anAccountThatMayNotLogIn(String change) throws SQLException {
        rig.server.execute("alter user " + rig.login.user() + " " + change);
        assertRefusedAtOnce(FailureReason.REJECTED_LOGIN);
    }

    @Test
    void anAccountThatFailedLoginsHaveBlocked() throws SQLException {
        rig.server.execute("alter user " + rig.login.user() + " failed_login_attempts 1 password_lock_time 1");
        rig.pool.setPassword("wrong");
        assertRefusedAtOnce(FailureReason.REJECTED_LOGIN);
    }

    @Test
    void aPasswordThatCannotBeSentWithoutTls() {
        turnTlsOff();
        assertRefusedAtOnce(FailureReason.REJECTED_LOGIN);
    }

    @Test
    void aServerThatRequiresTls() throws SQLException {
        turnTlsOff();
        rig.pool.addDriverProperty("allowPublicKeyRetrieval", "true");
        rig.server.execute("set global require_secure_transport = on");
        try {
            assertRefusedAtOnce(FailureReason.MISCONFIGURED);
        } finally {
            rig.server.execute("set global require_secure_transport = off");
        }
    }

    private void turnTlsOff() {
        rig.pool.setUrl(rig.pool.getUrl().replace("REQUIRED", "DISABLED").replace("trust", "disable"));
    }

    private void assertRefusedAtOnce(FailureReason reason) {
        rig.assertBorrowFails(Rig.PATIENCE, reason);
        assertThat(rig.pool.stats().timeouts()).isZero();
    }
}
