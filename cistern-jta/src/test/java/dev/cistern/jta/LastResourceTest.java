package dev.cistern.jta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.testkit.LogCapture;
import dev.cistern.testkit.stub.StubDatabase;
import jakarta.transaction.RollbackException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.transaction.xa.XAException;
import org.junit.jupiter.api.Test;

class LastResourceTest extends UnderManager {
    private final CisternDataSource plain = last(database);

    LastResourceTest() {
        super(Manager.NARAYANA);
    }

    @Test
    void itCommitsBetweenTheOthersPrepareAndCommit() throws Exception {
        List<String> order = new ArrayList<>();
        other.run("XAResource.prepare", () -> order.add("prepare"));
        database.run("Connection.commit", () -> order.add("last"));
        other.run("XAResource.commit", () -> order.add("commit"));
        beginOnBoth();
        tm.commit();
        assertThat(order).containsExactly("prepare", "last", "commit");
        write(plain, "local");
        assertThat(written(database)).containsExactly("a", "local");
        assertThat(written(other)).containsExactly("b");
    }

    @Test
    void itsRefusalRollsTheOthersBack() throws Exception {
        database.fail("Connection.commit", () -> new SQLException("deferred constraint", "23505"));
        beginOnBoth();
        assertBothRollBack();
    }

    @Test
    void anothersRefusalRollsItBack() throws Exception {
        other.fail("XAResource.prepare", () -> new XAException(XAException.XA_RBINTEGRITY));
        beginOnBoth();
        assertBothRollBack();
    }

    @Test
    void aCommitWithNoAnswerIsLoggedAndNamedInNarayanasError() throws Exception {
        database.fail("Connection.commit", () -> new SQLException("link lost", "08006"));
        beginOnBoth();
        try (var log = new LogCapture()) {
            assertThatThrownBy(tm::commit).hasStackTraceContaining("may or may not have happened");
            assertThat(log.messages("may or may not have happened")).isNotEmpty();
        }
    }

    @Test
    void aSecondOneIsRefused() throws Exception {
        CisternDataSource second = last(other);
        tm.begin();
        write(plain, "a");
        assertThatThrownBy(() -> write(second, "b")).hasMessageContaining("only one driver without XA");
        assertThat(second.stats().inUse()).isZero();
        assertThat(written(other)).isEmpty();
    }

    @Test
    void atomikosCannotHaveOne() {
        assertThatThrownBy(() -> Jta.attachAsLastResource(unattached(other.dataSource()), Manager.ATOMIKOS.get()))
                .hasMessageContaining("needs Narayana");
    }

    private CisternDataSource last(StubDatabase stub) {
        CisternDataSource pool = unattached(stub.dataSource());
        Jta.attachAsLastResource(pool, tm);
        return pool;
    }

    private void beginOnBoth() throws Exception {
        tm.begin();
        write(plain, "a");
        run(pool(other), "b");
    }

    private void assertBothRollBack() {
        assertThatThrownBy(tm::commit).isInstanceOf(RollbackException.class);
        assertThat(written(database)).isEmpty();
        assertThat(written(other)).isEmpty();
        assertThat(other.inDoubt()).isEmpty();
    }
}
