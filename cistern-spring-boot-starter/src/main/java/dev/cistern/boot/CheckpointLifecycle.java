package dev.cistern.boot;

import dev.cistern.CisternDataSource;
import dev.cistern.pool.PoolStats;
import java.lang.System.Logger.Level;
import java.util.Collection;
import java.util.List;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;

/** Closes every connection before a checkpoint, which can hold no socket, and lends again after the restore. */
final class CheckpointLifecycle implements Lifecycle {
    private static final System.Logger LOG = System.getLogger("dev.cistern");

    private final ConfigurableApplicationContext context;
    private volatile Collection<CisternDataSource> drained = List.of();
    private volatile boolean running = true;

    CheckpointLifecycle(ConfigurableApplicationContext context) {
        this.context = context;
    }

    @Override
    public void stop() {
        if (context.isClosed()) {
            return; // Beans may still need a connection while they are destroyed.
        }
        running = false;
        drained = Pools.in(context).values();
        for (CisternDataSource pool : drained) {
            PoolStats left = pool.drain(pool.getCloseTimeout());
            if (!left.isDrained()) {
                LOG.log(
                        Level.WARNING,
                        pool + " still has connections after closeTimeout, so a checkpoint may fail: " + left
                                + ", held by " + pool.holders());
            }
        }
    }

    @Override
    public void start() {
        drained.forEach(CisternDataSource::resume);
        drained = List.of();
        running = true;
    }

    @Override
    public boolean isRunning() {
        return running;
    }
}
