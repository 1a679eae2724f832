package dev.cistern.testkit.server;

import java.util.List;

class PostgresServerTest extends DatabaseServerContract {
    @Override
    DatabaseServer shared() {
        return PostgresServer.shared();
    }

    @Override
    DatabaseServer launch() {
        return PostgresServer.launch();
    }

    @Override
    List<String> twoPhaseCommit() {
        return List.of("begin", "insert into t values (2)", "prepare transaction 'x'", "commit prepared 'x'");
    }
}
