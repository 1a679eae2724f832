package dev.cistern;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.pool.CloseCause;
import org.junit.jupiter.api.Test;

/** Resets that an application would not expect are logged once, with the place and without the data. */
class ResetWarningTest extends PoolFixture {
    private static final String UNUSED = "was all that its loan ran";

    @Test
    void aLoanThatOnlyPreparesIsWarnedOfOncePerText() throws Exception {
        startSinglePosingAs("PostgreSQL");
        for (int i = 0; i < 3; i++) {
            String tenant = "'secret" + i + "'";
            loan(connection -> execute(connection, "set app.tenant = " + tenant));
        }
        loan(connection -> execute(connection, "create temp table t (i int)"));

        log.await("create temp table");
        assertThat(log.messages(UNUSED))
                .hasSize(2)
                .first()
                .asString()
                .contains("set app.tenant = ?", "PoolFixture.loan", "initSql");
        assertThat(log.everything()).doesNotContain("secret");
    }

    @Test
    void aLoanThatUsesWhatItSetIsNot() throws Exception {
        startSinglePosingAs("PostgreSQL");
        loan(connection -> {
            execute(connection, "set app.used = 1");
            select(connection);
        });
        loan(connection -> {
            select(connection);
            execute(connection, "set app.restored = 1");
        });
        loan(connection -> execute(connection, "set app.last = 1"));

        log.await("app.last");
        assertThat(log.messages(UNUSED)).hasSize(1);
    }

    @Test
    void aResetThatCostsALoginIsWarnedOfOnce() throws Exception {
        startSingle();
        for (int i = 0; i < 3; i++) {
            loan(connection -> {
                execute(connection, "set tenant = 'secret'");
                select(connection);
            });
        }

        assertThat(closedSoFar()).containsEntry(CloseCause.NOT_RESET, 3L);
        awaitWorkers();
        assertThat(log.messages("costs a login")).singleElement().asString().contains("set tenant = ?");
    }
}
