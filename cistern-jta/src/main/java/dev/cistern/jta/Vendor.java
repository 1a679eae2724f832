package dev.cistern.jta;

import jakarta.transaction.TransactionManager;
import java.lang.System.Logger.Level;
import java.util.Objects;

/** Whose manager it is. A vendor's classes are loaded only when its manager is in use. */
enum Vendor {
    NARAYANA,
    ATOMIKOS,
    OTHER;

    static final System.Logger LOG = System.getLogger("dev.cistern");

    static Vendor of(TransactionManager manager) {
        Class<?> type = Objects.requireNonNull(manager, "manager").getClass();
        for (; type != null; type = type.getSuperclass()) {
            if (type.getName().startsWith("com.arjuna.")) {
                return NARAYANA;
            } else if (type.getName().startsWith("com.atomikos.")) {
                return ATOMIKOS;
            }
        }
        return OTHER;
    }

    /** Gives the way to undo it. */
    Runnable register(String poolName, Recovery recovery) {
        return switch (this) {
            case NARAYANA -> NarayanaRecovery.register(poolName, recovery);
            case ATOMIKOS -> AtomikosRecovery.register(poolName, recovery);
            case OTHER -> unregistered(poolName, "its transaction manager is neither Narayana nor Atomikos");
        };
    }

    static Runnable unregistered(String poolName, String because) {
        LOG.log(
                Level.WARNING,
                () -> "Pool '" + poolName + "' has not registered for crash recovery, because " + because
                        + ". Give the manager the XAResource that Jta.attach returns");
        return () -> {};
    }
}
