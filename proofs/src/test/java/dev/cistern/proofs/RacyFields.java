package dev.cistern.proofs;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.jetbrains.lincheck.descriptors.FieldDescriptor;

/**
 * Learns which of the pool's fields can be raced on: those that some thread writes, and some thread touches without a
 * lock. A preemption before any other access has the effect of one before the next racy access.
 */
final class RacyFields {
    private static final class Usage {
        boolean written;
        boolean touchedWithoutLock;
    }

    /** By name alone, because an access names the class that it went through and not the one that declares the field. */
    private final Map<String, Usage> usages = new HashMap<>();

    private final List<ReentrantLock> locks = new ArrayList<>();

    void newSchedule() {
        locks.clear();
    }

    void noteLock(ReentrantLock lock) {
        if (!locks.contains(lock)) {
            locks.add(lock);
        }
    }

    /** Says whether the field is racy, as far as is known. */
    boolean noteAccess(FieldDescriptor field, boolean writes) {
        if (field.isFinal() || field.isStatic()) {
            return false;
        }
        String owner = field.getClassName();
        if (!owner.startsWith("dev.cistern.internal.") && !owner.equals(StillClock.class.getName())) {
            return false;
        }
        Usage usage = usages.computeIfAbsent(field.getFieldName(), unused -> new Usage());
        usage.written |= writes;
        usage.touchedWithoutLock = usage.touchedWithoutLock || !holdsALock();
        return usage.written && usage.touchedWithoutLock;
    }

    private boolean holdsALock() {
        for (ReentrantLock lock : locks) {
            if (lock.isHeldByCurrentThread()) {
                return true;
            }
        }
        return false;
    }
}
