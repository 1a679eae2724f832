package dev.cistern.it.session;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;

/** A sequence of calls. Each step names its borrower, so that several can take turns. */
record Script(List<Step> steps) {
    record Step(int borrower, Call call) {}

    private static final int PHASES = 4;
    private static final int STEPS_PER_PHASE = 40;

    /**
     * Each phase draws on a few calls only. Values then come up again, which is when the pool defers them, and some
     * loans get by without the calls that make it stop deferring.
     */
    static Script random(long seed, Vocabulary vocabulary, int borrowers) {
        RandomGenerator random = new SplittableRandom(seed);
        List<Step> steps = new ArrayList<>();
        for (int phase = 0; phase < PHASES; phase++) {
            List<Call> calls = vocabulary.sample(random);
            for (int i = 0; i < STEPS_PER_PHASE; i++) {
                steps.add(new Step(random.nextInt(borrowers), calls.get(random.nextInt(calls.size()))));
            }
        }
        return new Script(steps);
    }

    Script first(int count) {
        return new Script(steps.subList(0, count));
    }

    /**
     * Drops runs of steps, ever shorter, until no single step can go.
     *
     * @param failingPart gives a script up to the step at which it fails, or null if it passes
     */
    Script shrink(UnaryOperator<Script> failingPart) {
        Script smallest = this;
        int run = Math.max(1, steps.size() / 2);
        while (true) {
            Script before = smallest;
            for (int from = 0; from < smallest.steps.size(); ) {
                Script failing = failingPart.apply(smallest.without(from, run));
                if (failing == null) {
                    from += run;
                } else {
                    smallest = failing;
                }
            }
            if (run == 1 && smallest.equals(before)) {
                return smallest;
            }
            run = Math.max(1, Math.min(run, smallest.steps.size()) / 2);
        }
    }

    private Script without(int from, int count) {
        List<Step> rest = new ArrayList<>(steps);
        rest.subList(from, Math.min(from + count, rest.size())).clear();
        return new Script(rest);
    }
}
