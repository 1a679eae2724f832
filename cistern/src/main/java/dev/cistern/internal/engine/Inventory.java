package dev.cistern.internal.engine;

import dev.cistern.pool.CloseCause;
import dev.cistern.pool.PoolStats;
import dev.cistern.pool.ReserveStats;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * An engine's groups, its waiters and its totals. Guarded by the engine's lock, except that the volatile fields and
 * {@link #slots} may be read without it.
 */
final class Inventory<T> {
    final KeyGroup<T> main = new KeyGroup<>(null);
    final Map<Object, KeyGroup<T>> keyed = new ConcurrentHashMap<>();

    /** The groups that have waiters, the longest unserved first. */
    final Set<KeyGroup<T>> groupsWithWaiters = new LinkedHashSet<>();

    /** The waiters of all groups. */
    final LinkedQueue<Waiter<T>> queue = new LinkedQueue<>();

    /** The asynchronous waiters, by deadline. They have no thread of their own, so the keeper times them out. */
    final NavigableSet<Waiter<T>> asyncWaiters = new TreeSet<>((one, other) -> {
        int byDeadline = Long.compare(one.policy.deadline(), other.policy.deadline());
        return byDeadline != 0 ? byDeadline : Long.compare(one.ticket, other.ticket);
    });

    /** The number of waiters that have ever joined, which is the next waiter's ticket. */
    long tickets;

    volatile @Nullable Waiter<T> oldest;
    volatile PoolMode mode = PoolMode.OPEN;

    SplittableRandom random = new SplittableRandom();

    long opened;
    long timeouts;
    long leaks;
    private long loansOfRetired;
    private final Map<CloseCause, Long> closed = new EnumMap<>(CloseCause.class);

    private final Capacity<T> capacity;

    Inventory(Capacity<T> capacity) {
        this.capacity = capacity;
    }

    KeyGroup<T> group(@Nullable Object key) {
        return key == null ? main : keyedGroup(key);
    }

    /** Avoids {@code computeIfAbsent}, whose placeholder an {@link Error} could leave in the map. */
    private KeyGroup<T> keyedGroup(Object key) {
        KeyGroup<T> group = keyed.get(key);
        if (group == null) {
            group = new KeyGroup<>(key);
            keyed.put(key, group);
        }
        return group;
    }

    List<KeyGroup<T>> groups() {
        List<KeyGroup<T>> groups = new ArrayList<>();
        groups.add(main);
        groups.addAll(keyed.values());
        return groups;
    }

    /** The slots of all groups, oldest first, as a snapshot that the caller must not change. */
    List<Slot<T>> slots() {
        return capacity.slots();
    }

    int inUse() {
        int count = 0;
        for (Slot<T> slot : slots()) {
            count += slot.isInUse() ? 1 : 0;
        }
        return count;
    }

    boolean hasMoreIdleThan(int maxIdle) {
        return capacity.live() > maxIdle && capacity.live() - inUse() > maxIdle;
    }

    void add(Slot<T> slot) {
        capacity.addLive(slot);
        slot.group.add(slot);
    }

    void remove(Slot<T> slot) {
        long loans = slot.loans();
        capacity.removeLive(slot);
        loansOfRetired += loans;
        slot.group.remove(slot);
    }

    /** Works out the groups' slots and waiters again, from the pool's own lists. */
    void rebuild() {
        groups().forEach(KeyGroup::clear);
        groupsWithWaiters.clear();
        asyncWaiters.clear();
        for (Slot<T> slot : slots()) {
            slot.group.add(slot);
        }
        queue.toList().forEach(this::index);
        oldest = queue.first();
    }

    void countClosed(CloseCause cause) {
        closed.put(cause, closed.getOrDefault(cause, 0L) + 1);
    }

    int waiting() {
        return queue.size();
    }

    void enqueue(Waiter<T> waiter) {
        waiter.ticket = tickets++;
        queue.add(waiter.inQueue);
        index(waiter);
        if (oldest == null) {
            oldest = waiter;
        }
    }

    private void index(Waiter<T> waiter) {
        joinGroup(waiter);
        if (waiter.thread == null) {
            asyncWaiters.add(waiter);
        }
    }

    /** Puts a waiter in its group's queue, where it is served from, unless it is there already. */
    void joinGroup(Waiter<T> waiter) {
        // The group may have been dropped as unused while the waiter was held back.
        KeyGroup<T> group = group(waiter.group.key);
        waiter.group = group;
        if (group.waiters.isEmpty()) {
            groupsWithWaiters.add(group);
        }
        group.waiters.add(waiter.inGroup);
    }

    void leaveGroup(Waiter<T> waiter) {
        KeyGroup<T> group = waiter.group;
        group.waiters.remove(waiter.inGroup);
        if (group.waiters.isEmpty()) {
            groupsWithWaiters.remove(group);
            group.needsRoom = false;
        }
    }

    void dequeue(Waiter<T> waiter) {
        queue.remove(waiter.inQueue);
        leaveGroup(waiter);
        if (waiter.thread == null) {
            asyncWaiters.remove(waiter);
        }
        if (waiter.place != null) {
            waiter.place.leave();
            waiter.place = null;
        }
        if (oldest == waiter) {
            oldest = queue.first();
        }
    }

    long loans() {
        long loans = loansOfRetired;
        for (Slot<T> slot : slots()) {
            loans += slot.loans();
        }
        return loans;
    }

    PoolStats stats(ReserveStats reserve) {
        long borrows = loans();
        int inUse = inUse();
        return new PoolStats(
                capacity.live(),
                capacity.live() - inUse,
                inUse,
                capacity.opening(),
                capacity.closing(),
                capacity.hung(),
                waiting(),
                borrows,
                timeouts,
                leaks,
                opened,
                closed,
                reserve);
    }
}
