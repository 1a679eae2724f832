package dev.cistern.internal.engine;

import dev.cistern.pool.CloseCause;
import dev.cistern.pool.PoolStats;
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
 * Everything that an engine has, and everyone who wants something of it. Guarded by the engine's lock, but for the
 * volatile fields, which may be read without it.
 *
 * <pre>
 * I1  A slot has one owner at a time: a borrower or the pool. A stamp of an ended loan opens nothing.
 * I2  live + opening + closing &lt;= maxSize, except while a smaller maxSize waits for loans to end.
 *     Calls that were written off are outside that sum, and hung &lt;= hungLimit.
 * I3  No slot that a waiter could use stays idle for over a turn. A returner makes its slot idle and then looks for a
 *     waiter; whoever changes the queue then looks for idle slots. So one of the two sees the other.
 * I4  No driver, hook, listener or logger runs under the lock, or on the keeper.
 * I5  A waiter leaves the queue exactly once, under the lock, with a slot or a reason.
 * I6  Every resource that was opened is closed exactly once, by the closer.
 * I7  An Error at any point, on any thread, loses nothing for good. Under the lock, the next change begins with a
 *     Repair. Outside it, the handler stores a mark, which takes no call, and the keeper acts on that.
 * </pre>
 */
final class Inventory<T> {
    enum Mode {
        OPEN,
        PAUSED,
        CLOSED
    }

    final Group<T> main = new Group<>(null);
    final Map<Object, Group<T>> keyed = new ConcurrentHashMap<>();

    /** The groups that have waiters, the longest unserved first. */
    final Set<Group<T>> needy = new LinkedHashSet<>();

    private volatile List<Slot<T>> slots = List.of();

    /** The waiters of all groups. */
    final Line<Waiter<T>> queue = new Line<>();

    /** The waiters that have no thread to notice their deadline, soonest first. */
    final NavigableSet<Waiter<T>> timed = new TreeSet<>((one, other) -> one.deadline != other.deadline
            ? Long.compare(one.deadline, other.deadline)
            : Long.compare(one.ticket, other.ticket));

    /** The number of waiters so far. */
    long tickets;

    volatile @Nullable Waiter<T> oldest;
    volatile Mode mode = Mode.OPEN;

    SplittableRandom random = new SplittableRandom();

    int live;
    int opening;
    int closing;

    /** The calls that have been written off. */
    final Line<Object> hung = new Line<>();

    long opened;
    long timeouts;
    long leaks;
    private long loansOfRetired;
    private final Map<CloseCause, Long> closed = new EnumMap<>(CloseCause.class);

    Group<T> group(@Nullable Object key) {
        return key == null ? main : keyedGroup(key);
    }

    /** Not computeIfAbsent, whose placeholder an Error could leave in the map. */
    private Group<T> keyedGroup(Object key) {
        Group<T> group = keyed.get(key);
        if (group == null) {
            group = new Group<>(key);
            keyed.put(key, group);
        }
        return group;
    }

    List<Group<T>> groups() {
        List<Group<T>> groups = new ArrayList<>();
        groups.add(main);
        groups.addAll(keyed.values());
        return groups;
    }

    /** The slots of all groups, oldest first, as a snapshot that the caller must not change. */
    List<Slot<T>> slots() {
        return slots;
    }

    int used() {
        return live + opening + closing;
    }

    int inUse() {
        int count = 0;
        for (Slot<T> slot : slots()) {
            count += slot.isInUse() ? 1 : 0;
        }
        return count;
    }

    void add(Slot<T> slot) {
        List<Slot<T>> grown = new ArrayList<>(slots);
        grown.add(slot);
        slots = grown;
        live++;
        slot.group.add(slot);
    }

    void remove(Slot<T> slot) {
        List<Slot<T>> shrunk = new ArrayList<>(slots);
        shrunk.remove(slot);
        loansOfRetired += slot.loans();
        slots = shrunk;
        live--;
        slot.group.remove(slot);
    }

    /** Works out the groups' slots and waiters again, from the pool's own lists. */
    void rebuild() {
        groups().forEach(Group::clear);
        needy.clear();
        timed.clear();
        live = slots.size();
        for (Slot<T> slot : slots) {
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
        if (waiter.group.waiters.isEmpty()) {
            needy.add(waiter.group);
        }
        waiter.group.waiters.add(waiter.inGroup);
        if (waiter.thread == null) {
            timed.add(waiter);
        }
    }

    void dequeue(Waiter<T> waiter) {
        Group<T> group = waiter.group;
        queue.remove(waiter.inQueue);
        group.waiters.remove(waiter.inGroup);
        if (waiter.thread == null) {
            timed.remove(waiter);
        }
        if (group.waiters.isEmpty()) {
            needy.remove(group);
            group.needsRoom = false;
        }
        if (oldest == waiter) {
            oldest = queue.first();
        }
    }

    long loans() {
        long loans = loansOfRetired;
        for (Slot<T> slot : slots) {
            loans += slot.loans();
        }
        return loans;
    }

    PoolStats stats() {
        long borrows = loans();
        int inUse = inUse();
        return new PoolStats(
                live,
                live - inUse,
                inUse,
                opening,
                closing,
                hung.size(),
                waiting(),
                borrows,
                timeouts,
                leaks,
                opened,
                closed);
    }
}
