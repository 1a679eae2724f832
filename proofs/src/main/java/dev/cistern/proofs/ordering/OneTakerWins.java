package dev.cistern.proofs.ordering;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

@JCStressTest
@Outcome(
        id = {"true, false", "false, true"},
        expect = ACCEPTABLE,
        desc = "One borrower gets the slot")
@Outcome(expect = FORBIDDEN, desc = "Both or neither")
@State
public class OneTakerWins {
    private final SingleSlotPool pool = SingleSlotPool.idle();

    @Actor
    public void one(ZZ_Result took) {
        took.r1 = pool.tryBorrow();
    }

    @Actor
    public void other(ZZ_Result took) {
        took.r2 = pool.tryBorrow();
    }
}
