package dev.cistern.bench.measure;

import java.time.Duration;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Measures several things in short turns. The order rotates, so that a drift in the machine's speed favours none. */
public final class RotatingRounds {
    /** Runs one turn of the thing with this index, and returns its figure. */
    public interface Turn<E extends Exception> {
        double run(int thing) throws E;
    }

    private RotatingRounds() {}

    /** Runs until both the number of rounds and the time are reached. Gives each thing's figures, in order of rounds. */
    public static <E extends Exception> double[][] run(int things, int fewestRounds, Duration length, Turn<E> turn)
            throws E {
        List<DoubleStream.Builder> figures =
                Stream.generate(DoubleStream::builder).limit(things).toList();
        long end = System.nanoTime() + length.toNanos();
        for (int round = 0; round < fewestRounds || System.nanoTime() - end < 0; round++) {
            for (int place = 0; place < things; place++) {
                int thing = (round + place) % things;
                figures.get(thing).add(turn.run(thing));
            }
        }
        return figures.stream().map(each -> each.build().toArray()).toArray(double[][]::new);
    }
}
