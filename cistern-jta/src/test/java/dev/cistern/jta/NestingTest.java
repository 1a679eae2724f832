package dev.cistern.jta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.CisternDataSource;
import dev.cistern.TransientBorrowException;
import dev.cistern.pool.FailureReason;
import jakarta.transaction.Transaction;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Suspended transactions that hold the whole pool. */
@ParameterizedClass
@EnumSource(Manager.class)
class NestingTest extends UnderManager {
    NestingTest(Manager manager) {
        super(manager);
    }

    @Test
    void oneBorrowerFailsEarlyAndTheOtherGoesOn() throws Exception {
        CisternDataSource pool = pool(database);
        pool.setMaxSize(2);
        pool.setAcquireTimeout(Duration.ofHours(1));
        manager.ready();
        CyclicBarrier bothHold = new CyclicBarrier(2);
        List<FailureReason> failures = new CopyOnWriteArrayList<>();
        Action nested = () -> {
            tm.begin();
            write(pool, "outer");
            bothHold.await();
            Transaction outer = tm.suspend();
            tm.begin();
            try {
                write(pool, "inner");
                tm.commit();
            } catch (TransientBorrowException e) {
                failures.add(e.reason());
                tm.rollback();
            }
            tm.resume(outer);
            tm.commit();
        };
        for (Future<Boolean> thread : List.of(elsewhere(nested), elsewhere(nested))) {
            thread.get(30, TimeUnit.SECONDS);
        }
        assertThat(failures).containsExactly(FailureReason.DEADLOCK);
        assertThat(written(database)).containsExactlyInAnyOrder("outer", "outer", "inner");
    }
}
