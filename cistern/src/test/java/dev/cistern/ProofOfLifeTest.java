package dev.cistern;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.testkit.stub.StubConnection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Only a call that reached the server spares a connection its check. */
class ProofOfLifeTest extends PoolFixture {
    static Stream<Use> callsThatMaySendNothing() {
        return Stream.of(
                connection -> connection.prepareStatement("insert").executeBatch(),
                connection -> connection.createStatement().executeLargeBatch(),
                connection -> {
                    connection.setAutoCommit(false);
                    connection.getMetaData().supportsBatchUpdates();
                    connection.commit();
                });
    }

    @ParameterizedTest
    @MethodSource("callsThatMaySendNothing")
    void suchCallsProveNothing(Use use) throws Exception {
        assertThat(callsOfALoanAfter(use)).contains("Connection.isValid");
    }

    @Test
    void aBatchWithRowsDoes() throws Exception {
        assertThat(callsOfALoanAfter(connection -> {
                    PreparedStatement insert = connection.prepareStatement("insert");
                    insert.addBatch();
                    insert.executeBatch();
                }))
                .doesNotContain("Connection.isValid");
    }

    private List<String> callsOfALoanAfter(Use use) throws SQLException {
        StubConnection physical = startSingle();
        advance(ofMillis(400));
        loan(use);
        advance(ofMillis(400));
        return callsOfLoan(physical, PoolFixture::select);
    }
}
