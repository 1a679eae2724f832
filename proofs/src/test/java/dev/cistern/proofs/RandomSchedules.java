package dev.cistern.proofs;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.jetbrains.kotlinx.lincheck.runner.Runner;

/**
 * Tells Lincheck which thread to run next. Its own search goes by depth and counts each hand-over to a worker as a level,
 * so it would spend a run on a pool's first connect.
 */
final class RandomSchedules extends StepByStep {
    private static final int NONE = -1;

    final Trace trace = new Trace();

    private final Conductor conductor;
    private final Random seeds;
    private Priorities priorities = new Priorities(0, 0);
    private int expectedSteps;

    RandomSchedules(Runner runner, Conductor conductor, long seed) {
        super(runner);
        this.conductor = conductor;
        this.seeds = new Random(seed);
    }

    /** In the races of the last schedule. */
    int steps() {
        return priorities.steps();
    }

    @Override
    protected void initializeInvocation() {
        super.initializeInvocation();
        expectedSteps = Math.max(steps(), (3 * expectedSteps + steps()) / 4);
        priorities = new Priorities(seeds.nextLong(), expectedSteps);
        trace.clear();
    }

    @Override
    boolean yieldsBeforeStep(int thread) {
        if (thread == CONDUCTOR) {
            return !availableThreads(thread).isEmpty();
        }
        if (!conductor.racing) {
            return false;
        }
        priorities.step(thread);
        List<Integer> others = runnableBesides(thread);
        return !others.isEmpty() && priorities.outranks(priorities.highest(others), thread);
    }

    /** Asked when a thread is preempted, blocks, ends, or has spun for too long. */
    @Override
    protected int chooseThread(int thread) {
        if (thread == NONE) {
            return CONDUCTOR;
        }
        List<Integer> available = availableThreads(thread);
        if (available.isEmpty()) {
            return NONE;
        }
        List<Integer> others = runnableBesides(thread);
        int next = priorities.highest(others.isEmpty() ? available : others);
        if (getThreadScheduler().isLiveLocked(next)) {
            priorities.drop(next);
        }
        if (conductor.racing && thread != CONDUCTOR) {
            trace.noteSwitch();
        }
        return next;
    }

    private List<Integer> runnableBesides(int thread) {
        List<Integer> others = new ArrayList<>(switchableThreads(thread));
        others.remove((Integer) CONDUCTOR);
        return others;
    }
}
