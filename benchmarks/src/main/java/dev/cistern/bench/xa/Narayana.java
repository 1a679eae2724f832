package dev.cistern.bench.xa;

import jakarta.transaction.TransactionManager;
import java.nio.file.Path;

/** The JVM's one transaction manager. */
public final class Narayana {
    private Narayana() {}

    /**
     * Starts the manager. Its log is not forced to disk, since the disk's time would hide the pool's, and no test here crashes the JVM.
     *
     * @param recoverySeconds the pause between recovery scans
     */
    public static TransactionManager start(Path log, int recoverySeconds) {
        System.setProperty("ObjectStoreEnvironmentBean.objectStoreDir", log.toString());
        System.setProperty("ObjectStoreEnvironmentBean.objectStoreSync", "false");
        System.setProperty("ObjectStoreEnvironmentBean.transactionSync", "false");
        System.setProperty("CoordinatorEnvironmentBean.transactionStatusManagerEnable", "false");
        System.setProperty("RecoveryEnvironmentBean.periodicRecoveryPeriod", String.valueOf(recoverySeconds));
        System.setProperty("RecoveryEnvironmentBean.recoveryBackoffPeriod", "1");
        System.setProperty("JTAEnvironmentBean.orphanSafetyInterval", "1000");
        return com.arjuna.ats.jta.TransactionManager.transactionManager();
    }
}
