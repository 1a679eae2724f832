package dev.cistern.jta;

import com.atomikos.datasource.ResourceException;
import com.atomikos.datasource.ResourceTransaction;
import com.atomikos.datasource.xa.XATransactionalResource;
import com.atomikos.icatch.CompositeTransaction;
import com.atomikos.icatch.SubTxAwareParticipant;
import com.atomikos.icatch.config.Configuration;
import javax.transaction.xa.XAResource;

/** A pool as Atomikos knows it, which enlists nothing that it could not recover. */
final class AtomikosRecovery extends XATransactionalResource {
    /** Atomikos allows 45 bytes, and a number may follow. */
    private static final int LONGEST_NAME = 36;

    private final Recovery recovery;

    private AtomikosRecovery(String name, Recovery recovery) {
        super(name);
        this.recovery = recovery;
    }

    static synchronized Runnable register(String poolName, Recovery recovery) {
        String ascii = poolName.replaceAll("[^\\w.-]", "_");
        String stem = ascii.substring(0, Math.min(ascii.length(), LONGEST_NAME));
        String free = stem;
        for (int n = 2; Configuration.getResource(free) != null; n++) {
            free = stem + "-" + n;
        }
        String name = free;
        Configuration.addResource(new AtomikosRecovery(name, recovery));
        return () -> Configuration.removeResource(name);
    }

    @Override
    protected XAResource refreshXAConnection() {
        return recovery;
    }

    @Override
    public boolean usesXAResource(XAResource resource) {
        return resource instanceof XaBranch branch && branch.isRecoveredBy(recovery);
    }

    @Override
    public ResourceTransaction getResourceTransaction(CompositeTransaction transaction) {
        if (transaction != null && !transaction.isRoot()) {
            // It would ask a second connection to join the first one's branch.
            throw new ResourceException("Nested transactions are not supported; suspend the outer one first");
        }
        ResourceTransaction branch = super.getResourceTransaction(transaction);
        if (transaction != null) {
            // Atomikos refuses a one-phase commit of a branch that nobody has ended. This follows beforeCompletion.
            transaction.addSubTxAwareParticipant(new SubTxAwareParticipant() {
                @Override
                public void committed(CompositeTransaction unused) {
                    branch.suspend();
                }

                @Override
                public void rolledback(CompositeTransaction unused) {}
            });
        }
        return branch;
    }
}
