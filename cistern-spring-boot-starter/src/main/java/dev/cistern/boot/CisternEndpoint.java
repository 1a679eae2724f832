package dev.cistern.boot;

import dev.cistern.CisternDataSource;
import dev.cistern.ResetStats;
import dev.cistern.pool.LoanReport;
import dev.cistern.pool.PoolStats;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;

/** Shows who holds each pool's connections, and who waits for one. */
@Endpoint(id = "cistern")
public final class CisternEndpoint {
    /** Every pool, by bean name. */
    public record Overview(Map<String, Pool> pools) implements OperationResponseBody {}

    /** One pool. */
    public record Pool(
            String name,
            int minSize,
            int maxSize,
            PoolStats stats,
            List<Holder> holders,
            List<Waiter> waiters,
            ResetStats sessionResets)
            implements OperationResponseBody {
        /** A pool that has reset no session. */
        public Pool(
                String name, int minSize, int maxSize, PoolStats stats, List<Holder> holders, List<Waiter> waiters) {
            this(name, minSize, maxSize, stats, holders, waiters, ResetStats.EMPTY);
        }
    }

    /** See {@link LoanReport}. */
    public record Holder(long connection, String thread, long heldMillis, String where, List<String> borrowedAt) {}

    /** A borrower in the queue. */
    public record Waiter(String thread, long waitedMillis) {}

    private final ListableBeanFactory beans;

    CisternEndpoint(ListableBeanFactory beans) {
        this.beans = beans;
    }

    @ReadOperation
    public Overview pools() {
        Map<String, Pool> pools = new LinkedHashMap<>();
        Pools.in(beans).forEach((bean, pool) -> pools.put(bean, describe(pool)));
        return new Overview(pools);
    }

    /** Null, which is a 404 over HTTP, if no pool has this bean name. */
    @ReadOperation
    public @Nullable Pool pool(@Selector String bean) {
        CisternDataSource pool = Pools.in(beans).get(bean);
        return pool == null ? null : describe(pool);
    }

    private static Pool describe(CisternDataSource pool) {
        return new Pool(
                String.valueOf(pool.getName()),
                pool.getMinSize(),
                pool.getMaxSize(),
                pool.stats(),
                pool.holders().stream().map(CisternEndpoint::describe).toList(),
                pool.waiters().stream()
                        .map(waiter ->
                                new Waiter(waiter.borrower(), waiter.waited().toMillis()))
                        .toList(),
                pool.resetStats());
    }

    private static Holder describe(LoanReport loan) {
        List<String> stack = loan.borrowedAt().stream().map(String::valueOf).toList();
        return new Holder(loan.id(), loan.holder(), loan.held().toMillis(), loan.where(), stack);
    }
}
