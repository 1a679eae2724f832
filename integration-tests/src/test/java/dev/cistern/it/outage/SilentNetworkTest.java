package dev.cistern.it.outage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.it.RealDriver;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Future;

class SilentNetworkTest extends SilentNetworkContract {
    @Override
    Rig rig(RealDriver driver) throws SQLException {
        return new Rig(driver);
    }

    @OnEveryDriver
    void whileEveryConnectHangsFewAreTriedAndThenTheWaitersAreServed(RealDriver driver) throws Exception {
        try (Rig rig = rig(driver)) {
            rig.proxy.stallNew();
            List<Future<List<SQLException>>> clients = rig.startClients(2 * Rig.SIZE, 1);
            rig.proxy.awaitStalled(2);
            rig.proxy.acceptNew();
            assertThat(rig.proxy.stalled()).isLessThan(Rig.SIZE);

            for (Future<List<SQLException>> client : clients) {
                assertThat(Rig.outcome(client)).isEmpty();
            }
            rig.assertRecovers();
        }
    }
}
