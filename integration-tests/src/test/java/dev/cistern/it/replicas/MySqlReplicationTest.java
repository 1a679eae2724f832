package dev.cistern.it.replicas;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.CisternDataSource;
import dev.cistern.testkit.server.MySqlServer;
import dev.cistern.testkit.server.ReplicatedServer;
import java.time.Duration;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** A primary and a replica. */
class MySqlReplicationTest extends ReplicationContract {
    MySqlReplicationTest() {
        super(1, "select @@port");
    }

    @Override
    ReplicatedServer launchPrimary() {
        return MySqlServer.launchPrimary();
    }

    /** Lag is not measured on MySQL, so no replica is known to be within a limit. */
    @Order(3)
    @Test
    @Override
    void aReplicaIsLeftOutWhileItLags() {
        try (CisternDataSource pool =
                builder().maxReplicaLag(Duration.ofSeconds(1)).build()) {
            assertThat(pool.health().detail()).contains("is a replica");
            assertThat(port(pool, true)).isEqualTo(primary.port());
        }
    }
}
