package dev.cistern.jta;

import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper;
import javax.transaction.xa.XAResource;

/** Shows a pool's database to Narayana's recovery scans. */
final class NarayanaRecovery implements XAResourceRecoveryHelper {
    private final Recovery recovery;
    private volatile boolean withdrawn;

    private NarayanaRecovery(Recovery recovery) {
        this.recovery = recovery;
    }

    static Runnable register(String poolName, Recovery recovery) {
        XARecoveryModule module = XARecoveryModule.getRegisteredXARecoveryModule();
        if (module == null) {
            return Vendor.unregistered(poolName, "Narayana's recovery manager has no XARecoveryModule");
        }
        NarayanaRecovery helper = new NarayanaRecovery(recovery);
        module.addXAResourceRecoveryHelper(helper);
        return () -> {
            helper.withdrawn = true;
            // Removal waits for a scan to end, which closing a pool should not.
            Thread remover =
                    new Thread(() -> module.removeXAResourceRecoveryHelper(helper), "cistern-" + poolName + "-detach");
            remover.setDaemon(true);
            remover.start();
        };
    }

    @Override
    public boolean initialise(String unused) {
        return true;
    }

    @Override
    public XAResource[] getXAResources() {
        return withdrawn ? new XAResource[0] : new XAResource[] {recovery};
    }
}
