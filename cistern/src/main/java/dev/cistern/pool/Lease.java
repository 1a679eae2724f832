package dev.cistern.pool;

import dev.cistern.internal.engine.Engine;
import dev.cistern.internal.engine.Slot;
import org.jspecify.annotations.Nullable;

/**
 * The sole right to one resource of a {@link Pool}, until {@link #close}.
 *
 * @param <T> the resource
 */
public final class Lease<T> implements AutoCloseable {
    private final Engine<T> engine;
    private final Slot<T> slot;
    private final long stamp;
    private @Nullable Object token;

    private Lease(Engine<T> engine, Slot<T> slot, long stamp, Object token) {
        this.engine = engine;
        this.slot = slot;
        this.stamp = stamp;
        this.token = token;
    }

    static <T> Lease<T> of(Engine<T> engine, Slot<T> slot) {
        long stamp = slot.ownStamp();
        Object token = slot.takeToken();
        return new Lease<>(engine, slot, stamp, token);
    }

    /**
     * The resource. Do not keep it past {@link #close}.
     *
     * @throws IllegalStateException if the lease has ended
     */
    public T get() {
        if (!slot.isLentAs(stamp)) {
            CloseCause cause = slot.revokedBecause(stamp);
            throw new IllegalStateException("The lease has ended" + (cause == null ? "" : " (" + cause + ")"));
        }
        slot.heldBy(Thread.currentThread());
        return slot.item();
    }

    /** Ends the lease and closes the resource as broken. The pool's other resources are checked before their next loan. */
    public void invalidate() {
        try {
            if (slot.isLentAs(stamp)) {
                engine.suspectAll();
                engine.revoke(slot, stamp, CloseCause.BROKEN);
            }
        } catch (Error e) {
            // Without its token, a later close cannot put the broken resource back.
            if (token != null) {
                token = null;
                slot.unfinishedReturn = stamp;
            }
            throw e;
        }
    }

    /** Gives the resource back. Writes made before this call are visible to its next borrower. Later calls do nothing. */
    @Override
    public void close() {
        Object held = token;
        token = null;
        try {
            if (held != null && !engine.tryRelease(slot, stamp, held) && engine.beginReturn(slot, stamp, held)) {
                engine.finishReturn(slot, false);
            }
        } catch (Error e) {
            slot.unfinishedReturn = stamp;
            throw e;
        }
    }
}
