package dev.cistern.proofs.ordering;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.cistern.pool.CloseCause;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZZ_Result;

@JCStressTest
@Outcome(id = "true, false, true", expect = ACCEPTABLE, desc = "Borrowed, and to be closed at its return")
@Outcome(id = "false, true, false", expect = ACCEPTABLE, desc = "Closed")
@Outcome(expect = FORBIDDEN, desc = "Closed under its borrower, or never")
@State
public class TakeAgainstRetire {
    private final SingleSlotPool pool = SingleSlotPool.idle();
    private final StartLine line = new StartLine();

    @Actor
    public void borrower(ZZZ_Result result) {
        line.await();
        result.r1 = pool.tryBorrow();
    }

    @Actor
    public void retirer(ZZZ_Result result) {
        line.open();
        pool.engine.closeWhenFree(pool.slot, CloseCause.EVICTED);
        result.r2 = pool.slot.item().closed;
        result.r3 = pool.slot.isMarkedForClose();
    }
}
