package dev.cistern.it.replicas;

import dev.cistern.testkit.server.MariaDbServer;
import dev.cistern.testkit.server.ReplicatedServer;

/** A primary and a replica. */
class MariaDbReplicationTest extends ReplicationContract {
    MariaDbReplicationTest() {
        super(1, "select @@port");
    }

    @Override
    ReplicatedServer launchPrimary() {
        return MariaDbServer.launchPrimary();
    }
}
