package dev.cistern.it.session;

import dev.cistern.CisternDataSource;
import dev.cistern.SessionReset;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A pool of one cannot be told from a new driver connection per loan: not by results, errors or committed rows.
 *
 * <p>{@code -Ddifferential.rounds=50} runs fifty times as many scripts, {@code -Ddifferential.seed=N} starts at that
 * script, and {@code -Ddifferential.only=REGEX} picks runs by a name such as {@code H2/MANUAL_COMMIT}.
 */
class DifferentialTest {
    /** What the pool does between loans. */
    private enum Upkeep {
        NONE,
        CHECK,
        RESET;

        void configure(CisternDataSource pool) {
            pool.setMaxSize(1);
            pool.setValidationInterval(this == CHECK ? Duration.ZERO : Duration.ofHours(1));
            pool.setSessionReset(this == RESET ? SessionReset.ALWAYS : SessionReset.AUTO);
        }
    }

    private static final List<Upkeep> UPKEEP_BY_SEED =
            List.of(Upkeep.NONE, Upkeep.CHECK, Upkeep.NONE, Upkeep.CHECK, Upkeep.NONE, Upkeep.NONE, Upkeep.RESET);

    static List<Arguments> runs() {
        String only = ".*(" + System.getProperty("differential.only", "") + ").*";
        long seed = Long.getLong("differential.seed", 0);
        List<Arguments> runs = new ArrayList<>();
        for (int round = Integer.getInteger("differential.rounds", 1); round > 0; round--) {
            for (Sandbox.Driver driver : Sandbox.Driver.values()) {
                for (Defaults defaults : Defaults.values()) {
                    if (defaults.suits(driver) && (driver + "/" + defaults).matches(only)) {
                        runs.add(Arguments.of(driver, defaults, seed));
                        seed += scriptsPerRound(driver);
                    }
                }
            }
        }
        return runs;
    }

    @ParameterizedTest(name = "{0}/{1} from seed {2}")
    @MethodSource("runs")
    void aPoolOfOneActsLikeANewConnectionPerLoan(Sandbox.Driver driver, Defaults defaults, long firstSeed)
            throws SQLException {
        try (Sandbox sandbox = new Sandbox(driver)) {
            Vocabulary vocabulary = new Vocabulary(sandbox);
            for (long seed = firstSeed; seed < firstSeed + scriptsPerRound(driver); seed++) {
                Upkeep upkeep = UPKEEP_BY_SEED.get(Math.floorMod(seed, UPKEEP_BY_SEED.size()));
                new Comparison(sandbox, defaults, upkeep::configure)
                        .assertSame(Script.random(seed, vocabulary, 1), "upkeep " + upkeep + ", seed " + seed);
            }
        }
    }

    private static int scriptsPerRound(Sandbox.Driver driver) {
        return switch (driver) {
            case H2 -> 40;
            case DUCKDB, FIREBIRD -> 2;
            default -> 6;
        };
    }
}
