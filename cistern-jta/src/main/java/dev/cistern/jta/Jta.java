package dev.cistern.jta;

import dev.cistern.CisternDataSource;
import dev.cistern.Credentials;
import dev.cistern.internal.spi.CoordinatedPool;
import jakarta.transaction.TransactionManager;
import java.sql.SQLException;
import java.util.Objects;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * Has a pool's connections take part in a transaction manager's transactions. A connection joins the calling thread's
 * transaction at its first statement, and outside a transaction it works as usual.
 *
 * <p>Each method throws {@link IllegalStateException} if the pool has started or already has a manager.
 */
public final class Jta {
    private Jta() {}

    /**
     * Attaches a pool whose {@code dataSource} is an {@code XADataSource}. Crash recovery is registered at once with
     * Narayana or Atomikos, until the pool closes.
     *
     * @return the resource for recovery, which any other manager has to be given
     * @throws IllegalArgumentException if the pool has a {@code url} or another kind of data source
     */
    public static XAResource attach(CisternDataSource pool, TransactionManager manager) {
        return attachXa(pool, manager, null);
    }

    /**
     * As {@link #attach(CisternDataSource, TransactionManager)}, with a login of its own for recovery. It must be allowed
     * to finish the branches of every user that borrows from the pool.
     */
    public static XAResource attach(CisternDataSource pool, TransactionManager manager, Credentials recoveryLogin) {
        return attachXa(pool, manager, Objects.requireNonNull(recoveryLogin, "recoveryLogin"));
    }

    /**
     * Attaches a pool on a driver without XA. It commits once every other resource has prepared, and a transaction can
     * have only one such. A crash between that commit and the manager's log write leaves this database committed and the
     * others rolled back.
     *
     * @throws IllegalArgumentException unless the manager is Narayana
     */
    public static void attachAsLastResource(CisternDataSource pool, TransactionManager manager) {
        if (Vendor.of(manager) != Vendor.NARAYANA) {
            throw new IllegalArgumentException("A last resource needs Narayana, since a "
                    + manager.getClass().getName() + " cannot be told to commit it after the others have prepared");
        }
        insideOf(pool).coordinate(new JtaCoordinator(manager, null));
    }

    private static XAResource attachXa(
            CisternDataSource pool, TransactionManager manager, @Nullable Credentials recoveryLogin) {
        Vendor vendor = Vendor.of(manager);
        CoordinatedPool inside = insideOf(pool);
        Recovery recovery = new Recovery(inside, recoveryLogin);
        JtaCoordinator coordinator = new JtaCoordinator(manager, recovery);
        inside.coordinate(coordinator);
        coordinator.onClose(vendor.register(Objects.requireNonNullElse(pool.getName(), "unnamed"), recovery));
        return recovery;
    }

    private static CoordinatedPool insideOf(CisternDataSource pool) {
        try {
            return pool.unwrap(CoordinatedPool.class);
        } catch (SQLException e) {
            throw new IllegalStateException("cistern and cistern-jta must have the same version", e);
        }
    }
}
