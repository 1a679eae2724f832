package dev.cistern.proofs;

/** How a scenario's own thread talks to the scheduler. That thread runs only while no other can. */
final class Conductor {
    /** While false, a thread runs until it blocks, so that setting up and auditing use up no preemptions. */
    boolean racing;

    /** Returns once every other thread has ended, is parked with no wake-up pending, or spins in vain. */
    void awaitRest() {
        for (int turnsForSpinners = 0; turnsForSpinners < 4; turnsForSpinners++) {
            giveWay();
        }
    }

    /** {@link StepByStep} acts on the call itself. */
    void giveWay() {}
}
