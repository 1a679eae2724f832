package dev.cistern.proofs.ordering;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.cistern.proofs.ordering.SingleSlotPool.Resource;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

@JCStressTest
@Outcome(id = "-1, -1", expect = ACCEPTABLE, desc = "Still on loan")
@Outcome(id = "1, 1", expect = ACCEPTABLE, desc = "Borrowed, with all that was written before the return")
@Outcome(expect = FORBIDDEN, desc = "Borrowed, with a write missing")
@State
public class WritesReachTheNextBorrower {
    private final SingleSlotPool pool = new SingleSlotPool();

    @Actor
    public void returner() {
        Resource resource = pool.slot.item();
        resource.first = 1;
        resource.second = 1;
        pool.endLoan();
    }

    @Actor
    public void borrower(II_Result seen) {
        Resource resource = pool.slot.item();
        // An early read, which a compiler may reuse unless borrowing is a barrier.
        seen.r1 = resource.first;
        boolean borrowed = pool.tryBorrow();
        seen.r1 = borrowed ? resource.first : -1;
        seen.r2 = borrowed ? resource.second : -1;
    }
}
