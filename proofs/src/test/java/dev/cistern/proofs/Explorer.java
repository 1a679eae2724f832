package dev.cistern.proofs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.internal.config.Settings;
import dev.cistern.testkit.LogCapture;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.logging.Logger;
import org.jetbrains.kotlinx.lincheck.runner.CompletedInvocationResult;
import org.jetbrains.kotlinx.lincheck.runner.InvocationResult;
import org.jetbrains.kotlinx.lincheck.runner.LambdaRunnerKt;
import org.jetbrains.kotlinx.lincheck.util.ExceptionResult;

/** Plays a scenario on the real pool, with all its threads under Lincheck's control, in many seeded schedules. */
final class Explorer implements Runnable {
    interface Scenario {
        void play(Stage stage) throws Exception;
    }

    private static final int SCHEDULES = Integer.getInteger("proofs.schedules", 150);
    private static final long SEED = Long.getLong("proofs.seed", 1);
    private static final Logger POOL_LOG = Logger.getLogger("dev.cistern");

    private static boolean installed;

    private final Conductor conductor = new Conductor();
    private final Settings settings;
    private final Scenario scenario;

    private Explorer(Settings settings, Scenario scenario) {
        this.settings = settings;
        this.scenario = scenario;
    }

    static void explore(Settings settings, Scenario scenario) throws SQLException {
        if (!installed) {
            install();
            installed = true;
        }
        new Explorer(settings, scenario).search();
        assertThat(Agent.NOT_REWRITTEN)
                .as("classes that Lincheck could not follow")
                .isEmpty();
    }

    /** One schedule. */
    @Override
    public void run() {
        conductor.racing = false;
        try {
            Stage stage = new Stage(settings, conductor);
            scenario.play(stage);
            stage.audit();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    private void search() {
        var runner = LambdaRunnerKt.LambdaRunner(StepByStep.REAL_MILLIS_PER_SCHEDULE, (Runnable) () -> run());
        try (var schedules = new RandomSchedules(runner, conductor, SEED)) {
            runner.initializeStrategy(schedules);
            long steps = 0;
            for (int number = 1; number <= SCHEDULES; number++) {
                Throwable failure = failureOfNext(schedules);
                if (failure != null) {
                    throw new AssertionError(
                            "%s%nin schedule %d of seed %d:%n%s"
                                    .formatted(failure.getMessage(), number, SEED, schedules.trace),
                            failure);
                }
                steps += schedules.steps();
            }
            System.out.printf("%d schedules of seed %d, with %d steps in races%n", SCHEDULES, SEED, steps);
        }
    }

    private static Throwable failureOfNext(RandomSchedules schedules) {
        InvocationResult result;
        try (var log = new LogCapture()) {
            result = schedules.runInvocation();
            if (!log.messages("housekeeping failed").isEmpty()) {
                return new AssertionError(log.everything());
            }
        }
        if (schedules.uncaught() != null) {
            return schedules.uncaught();
        }
        if (!(result instanceof CompletedInvocationResult completed)) {
            return new AssertionError(
                    "the schedule did not complete: " + result.getClass().getSimpleName());
        }
        return completed
                                .getResults()
                                .getParallelResultsWithClock()
                                .get(0)
                                .get(0)
                                .getResult()
                        instanceof ExceptionResult thrown
                ? thrown.getThrowable()
                : null;
    }

    private static void install() throws SQLException {
        // What only a JVM's first pool does would make the first schedule unlike the rest.
        Stage first = new Stage(Stage.poolOf(1), new Conductor());
        try (Connection connection = first.pool.getConnection()) {
            connection.prepareStatement("update accounts").execute();
        } finally {
            first.pool.close();
        }
        POOL_LOG.setUseParentHandlers(false);
        Agent.install();
    }
}
