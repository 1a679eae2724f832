package dev.cistern.proofs.ordering;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

@JCStressTest
@Outcome(id = "true, false", expect = ACCEPTABLE, desc = "The loan ends, and the call is refused")
@Outcome(id = "false, true", expect = ACCEPTABLE, desc = "The call starts, and the slot is not passed on")
@Outcome(expect = FORBIDDEN, desc = "Both or neither")
@State
public class CloseAgainstAStartingCall {
    private final SingleSlotPool pool = new SingleSlotPool();

    @Actor
    public void closer(ZZ_Result won) {
        won.r1 = pool.endLoan();
    }

    @Actor
    public void caller(ZZ_Result won) {
        won.r2 = pool.slot.enter(pool.stamp, false);
    }
}
