package dev.cistern.jta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cistern.CisternDataSource;
import dev.cistern.Credentials;
import dev.cistern.testkit.Await;
import jakarta.transaction.RollbackException;
import java.sql.Connection;
import java.time.Duration;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Connections that fail while their transaction completes, and the resource that repairs that. */
@ParameterizedClass
@EnumSource(Manager.class)
class CompletionFailureTest extends UnderManager {
    private final CisternDataSource pool = unattached(database.xaDataSource());
    private final XAResource recovery = Jta.attach(pool, tm);
    private final CisternDataSource second = pool(other);

    CompletionFailureTest(Manager manager) {
        super(manager);
    }

    @ParameterizedTest
    @ValueSource(strings = {"XAResource.end", "XAResource.prepare"})
    void aFailureBeforeTheDecisionRollsBothBack(String step) throws Exception {
        database.fail(step, XAException::new).once();
        beginOnBoth();
        assertThat(catchThrowable(tm::commit)).isNotNull();
        assertThat(written(database)).isEmpty();
        assertThat(written(other)).isEmpty();
        assertThat(other.inDoubt()).isEmpty();
        Await.until("it is closed", database.connections().get(0)::isClosed);
    }

    @Test
    void aLostCommitIsLeftForRecovery() throws Exception {
        var fault = database.fail("XAResource.commit", XAException::new);
        beginOnBoth();
        assertThat(catchThrowable(tm::commit) instanceof RollbackException).isFalse();
        Await.until("it is closed", () -> database.connections().get(0).isClosed());
        assertThat(database.connections().get(0).calls()).doesNotContain("Connection.rollback", "XAResource.rollback");
        assertThat(written(other)).containsExactly("b");

        Xid xid = recovery.recover(XAResource.TMSTARTRSCAN)[0];
        recovery.recover(XAResource.TMENDRSCAN);
        assertThatThrownBy(() -> recovery.commit(xid, false)).matches(e -> hasCode(e, XAException.XAER_RMFAIL));
        fault.remove();
        if (manager == Manager.NARAYANA) {
            recovery.commit(xid, false);
        }
        // Atomikos keeps asking the branch itself.
        Await.until("it is committed", () -> !written(database).isEmpty());
        assertThat(written(database)).containsExactly("a");
    }

    @Test
    void aOnePhaseCommitWithNoAnswerIsNotCalledARollback() throws Exception {
        database.fail("XAResource.commit", () -> new XAException(XAException.XAER_RMERR));
        tm.begin();
        write(pool, "a");
        assertThat(catchThrowable(tm::commit)).isNotNull().isNotInstanceOf(RollbackException.class);
    }

    @Test
    void aReadOnlyVoteReturnsTheConnection() throws Exception {
        database.answer("XAResource.prepare", XAResource.XA_RDONLY);
        beginOnBoth();
        tm.commit();
        assertThat(xaCalls(database)).containsExactly("start", "end", "prepare");
        assertThat(pool.stats().idle()).isEqualTo(1);
    }

    @Test
    void closingThePoolCutsABranchOffAndTheTransactionRollsBack() throws Exception {
        pool.setCloseTimeout(Duration.ofMillis(1));
        beginOnBoth();
        pool.close();
        Await.until("it is closed", () -> database.openNow() == 0);
        assertThat(database.connections().get(0).calls()).doesNotContain("Connection.rollback");
        assertThatThrownBy(tm::commit).isInstanceOf(RollbackException.class);
        assertThat(written(database)).isEmpty();
        assertThat(written(other)).isEmpty();
    }

    @Test
    void recoveryPassesAnExhaustedPoolFollowsThePasswordAndLeaksNothing() throws Exception {
        pool.setMaxSize(1);
        pool.setUsername("app");
        try (Connection only = pool.getConnection()) {
            for (int scan = 0; scan < 100; scan++) {
                database.addUser("app", "password-" + scan);
                assertThatThrownBy(() -> recovery.recover(XAResource.TMSTARTRSCAN))
                        .matches(e -> hasCode(e, XAException.XAER_RMFAIL));
                pool.setPassword("password-" + scan);
                assertThat(recovery.recover(XAResource.TMSTARTRSCAN)).isEmpty();
            }
            assertThat(only.isClosed()).isFalse();
            assertThat(database.openNow()).isEqualTo(1);
        }
    }

    @Test
    void recoveryCanHaveItsOwnLogin() throws Exception {
        XAResource asAdmin = Jta.attach(unattached(other.xaDataSource()), tm, Credentials.of("admin", "secret"));
        asAdmin.recover(XAResource.TMSTARTRSCAN);
        assertThat(other.connections().get(0).user()).isEqualTo("admin");
    }

    private void beginOnBoth() throws Exception {
        tm.begin();
        write(pool, "a");
        write(second, "b");
    }

    private static boolean hasCode(Throwable error, int code) {
        return error instanceof XAException xa && xa.errorCode == code;
    }
}
