package dev.cistern.report;

import dev.cistern.report.Measurements.Cost;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Time by name, for a bounded number of names. The cheap ones are folded together to make room for new ones. */
final class Ledger {
    static final String OTHERS = "(all others)";
    static final int CAPACITY = 256;
    private static final int LISTED = 20;

    private static final class Account {
        final LongAdder count = new LongAdder();
        final LongAdder nanos = new LongAdder();
        final LongAccumulator min = new LongAccumulator(Math::min, Long.MAX_VALUE);
        final LongAccumulator max = new LongAccumulator(Math::max, 0);

        void absorb(Account other) {
            count.add(other.count.sum());
            nanos.add(other.nanos.sum());
            min.accumulate(other.min.get());
            max.accumulate(other.max.get());
        }

        Cost cost(String name) {
            return new Cost(
                    Words.oneLine(name),
                    count.sum(),
                    Durations.millis(nanos.sum()),
                    Durations.millis(Math.min(min.get(), max.get())),
                    Durations.millis(max.get()));
        }
    }

    private record Standing(String name, Account account, long nanos) {}

    private final Map<String, Account> accounts = new ConcurrentHashMap<>();
    private final Account others = new Account();

    /** A failure may be quick for having done nothing, so only a success can set the best time. */
    void add(String name, long times, long nanosEach, boolean succeeded) {
        Account account = accounts.get(name);
        if (account == null) {
            account = accounts.size() < CAPACITY ? accounts.computeIfAbsent(name, unused -> new Account()) : others;
        }
        account.count.add(times);
        account.nanos.add(times * nanosEach);
        account.max.accumulate(nanosEach);
        if (succeeded) {
            account.min.accumulate(nanosEach);
        }
    }

    /** An addition that races with the folding of its cheap account may go uncounted. */
    void makeRoom() {
        if (accounts.size() >= CAPACITY) {
            ranked().skip(CAPACITY / 2).forEach(cheap -> {
                accounts.remove(cheap.name());
                others.absorb(cheap.account());
            });
        }
    }

    List<Cost> costliest() {
        List<Standing> ranked = ranked().toList();
        Account rest = new Account();
        rest.absorb(others);
        ranked.stream().skip(LISTED).forEach(standing -> rest.absorb(standing.account()));
        return Stream.concat(
                        ranked.stream().limit(LISTED).map(top -> top.account().cost(top.name())),
                        Stream.of(rest.cost(OTHERS)))
                .filter(cost -> cost.count() > 0)
                .toList();
    }

    private Stream<Standing> ranked() {
        return accounts.entrySet().stream()
                .map(entry -> new Standing(
                        entry.getKey(), entry.getValue(), entry.getValue().nanos.sum()))
                .sorted(Comparator.comparingLong(Standing::nanos).reversed());
    }
}
