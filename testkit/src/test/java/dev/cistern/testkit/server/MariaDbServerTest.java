package dev.cistern.testkit.server;

import java.util.List;

class MariaDbServerTest extends DatabaseServerContract {
    @Override
    DatabaseServer shared() {
        return MariaDbServer.shared();
    }

    @Override
    DatabaseServer launch() {
        return MariaDbServer.launch();
    }

    @Override
    List<String> twoPhaseCommit() {
        return List.of("xa start 'x'", "insert into t values (2)", "xa end 'x'", "xa prepare 'x'", "xa commit 'x'");
    }
}
