package dev.cistern.jta;

import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.atomikos.icatch.jta.UserTransactionManager;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionManager;
import java.nio.file.Path;
import java.util.UUID;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The two real managers. Each is a singleton of its JVM, configured through system properties before its first use. */
@SuppressWarnings("ImmutableEnumChecker") // It stands for a singleton.
enum Manager {
    NARAYANA,
    ATOMIKOS;

    private static final Logger ATOMIKOS_LOG = Logger.getLogger("com.atomikos");

    private TransactionManager instance;

    /** For a JVM in which nothing recovers unless a test asks. */
    synchronized TransactionManager get() {
        return instance != null ? instance : start(Path.of("target", "tx-" + UUID.randomUUID()), 120, false);
    }

    synchronized TransactionManager start(Path log, int longestSeconds, boolean recovers) {
        instance = this == NARAYANA ? narayana(log, recovers) : atomikos(log, longestSeconds, recovers);
        return instance;
    }

    /** Follows the attaching of the pools. Atomikos would otherwise start at the first transaction. */
    void ready() throws SystemException {
        if (instance instanceof UserTransactionManager atomikos) {
            atomikos.init();
        }
    }

    private static TransactionManager narayana(Path log, boolean recovers) {
        System.setProperty("ObjectStoreEnvironmentBean.objectStoreDir", log.toString());
        System.setProperty("CoordinatorEnvironmentBean.transactionStatusManagerEnable", "false");
        System.setProperty("RecoveryEnvironmentBean.periodicRecoveryPeriod", "1");
        System.setProperty("RecoveryEnvironmentBean.recoveryBackoffPeriod", "1");
        System.setProperty("JTAEnvironmentBean.orphanSafetyInterval", "500");
        if (!recovers) {
            RecoveryManager.delayRecoveryManagerThread();
        }
        return com.arjuna.ats.jta.TransactionManager.transactionManager();
    }

    private static TransactionManager atomikos(Path log, int longestSeconds, boolean recovers) {
        // It reports each retry of a hazard, several times a second.
        ATOMIKOS_LOG.setLevel(Level.OFF);
        String prefix = "com.atomikos.icatch.";
        System.setProperty(prefix + "log_base_dir", log.toString());
        System.setProperty(prefix + "tm_unique_name", "test");
        System.setProperty(prefix + "registered", "true");
        System.setProperty(prefix + "max_timeout", longestSeconds + "000");
        System.setProperty(prefix + "default_jta_timeout", longestSeconds + "000");
        System.setProperty(prefix + "recovery_delay", recovers ? "500" : "3600000");
        System.setProperty(prefix + "oltp_max_retries", "1");
        System.setProperty(prefix + "oltp_retry_interval", "50");
        System.setProperty(prefix + "throw_on_heuristic", "true");
        return new UserTransactionManager();
    }
}
