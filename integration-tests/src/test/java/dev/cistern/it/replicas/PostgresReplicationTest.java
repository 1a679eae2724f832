package dev.cistern.it.replicas;

import dev.cistern.testkit.server.PostgresServer;
import dev.cistern.testkit.server.ReplicatedServer;

/** A primary and two streaming standbys. */
class PostgresReplicationTest extends ReplicationContract {
    PostgresReplicationTest() {
        super(2, "select inet_server_port()");
    }

    @Override
    ReplicatedServer launchPrimary() {
        return PostgresServer.launch();
    }
}
