package dev.cistern.internal.dialect.mysql;

import dev.cistern.internal.dialect.CommandWatch;
import dev.cistern.internal.dialect.PrivateField;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * MariaDB's driver counts the bytes of the command that it is writing, and sets that count to zero before each command. So
 * a negative count is a mark that does no harm, and that any command wipes out, whether or not it then succeeds.
 *
 * <p>An own call holds the driver's lock from its look at the mark until it has put the mark back. Otherwise another thread
 * could slip a command in just before or after the handle's, and have it pass for that one.
 */
final class MariaDbCommandWatch implements CommandWatch {
    private static final Long MARK = -1L;

    private final Object client;
    private final Lock lock;
    private volatile boolean on;

    /** The thread that is in an own call. Written under the driver's lock. */
    private volatile @Nullable Thread caller;

    /** Whether a mark has ever been left. Guarded by the driver's lock. */
    private boolean hasMarked;

    /** Until a command has been seen to wipe a mark out, a mark that remains proves nothing. Guarded likewise. */
    private boolean markIsProven;

    private MariaDbCommandWatch(Object client, Lock lock) {
        this.client = client;
        this.lock = lock;
    }

    /** Null for another driver, a wrapper, or a client that may change its server. */
    static @Nullable CommandWatch of(Connection raw) throws SQLException {
        Object client = MySqlDialect.singleHostClient(raw);
        return client != null && PrivateField.MARIADB_LOCK.read(client) instanceof Lock lock
                ? new MariaDbCommandWatch(client, lock)
                : null;
    }

    @Override
    public void start() {
        if (lock.tryLock()) {
            try {
                on = mark();
            } finally {
                lock.unlock();
            }
        }
    }

    @Override
    public void stop() {
        on = false;
    }

    @Override
    public boolean sawOnlyOwnCalls() {
        if (!on || !lock.tryLock()) {
            return false;
        }
        try {
            return markIsProven && isMarked();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void beginOwnCall() {
        if (!on || Thread.currentThread().equals(caller)) {
            return;
        }
        if (lock.tryLock()) {
            caller = Thread.currentThread();
            if (isMarked()) {
                return;
            }
        }
        stop();
    }

    @Override
    public void endOwnCall() {
        if (Thread.currentThread().equals(caller)) {
            try {
                if (on && !mark()) {
                    stop();
                }
            } finally {
                caller = null;
                lock.unlock();
            }
        }
    }

    private boolean mark() {
        markIsProven = markIsProven || (hasMarked && !isMarked());
        Object writer = PrivateField.MARIADB_WRITER.read(client);
        hasMarked = writer != null && PrivateField.MARIADB_COMMAND_LENGTH.write(writer, MARK);
        return hasMarked;
    }

    /** The writer is looked up each time, because a server may redirect the client, which then has another. */
    private boolean isMarked() {
        Object writer = PrivateField.MARIADB_WRITER.read(client);
        return writer != null && MARK.equals(PrivateField.MARIADB_COMMAND_LENGTH.read(writer));
    }
}
