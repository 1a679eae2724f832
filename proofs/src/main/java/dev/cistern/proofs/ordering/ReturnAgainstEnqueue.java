package dev.cistern.proofs.ordering;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.cistern.internal.engine.Engine;
import dev.cistern.internal.engine.Refusal;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** Each side publishes and then looks, so at least one sees the other. */
@JCStressTest
@Outcome(id = "true, false", expect = ACCEPTABLE, desc = "The borrower found the slot")
@Outcome(id = "true, true", expect = ACCEPTABLE, desc = "The returner found the borrower")
@Outcome(expect = FORBIDDEN, desc = "The borrower would sleep beside an idle slot")
@State
public class ReturnAgainstEnqueue {
    private final SingleSlotPool pool = new SingleSlotPool();
    private final StartLine arriving = new StartLine();
    private final StartLine returned = new StartLine();

    @Actor
    public void returner() {
        arriving.await();
        pool.endLoan();
        returned.open();
    }

    @Actor
    public void borrower(ZZ_Result result) {
        result.r2 = false;
        arriving.open();
        try {
            // Its first park lasts until the return is over. A second would never be ended, so it leaves instead.
            pool.engine.acquire(null, Engine.DEFAULT_TIMEOUT, () -> {
                returned.await();
                boolean isFirstPark = !result.r2;
                result.r2 = true;
                return isFirstPark;
            });
            result.r1 = true;
        } catch (Refusal left) {
            result.r1 = false;
        }
    }
}
