package dev.cistern.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TargetTableTest {
    private static final Metric READS = Metric.higherIsBetter("reads", 0);
    private static final Metric ERRORS = Metric.atMost(1, "errors", 0);

    @Test
    void aFigureOverItsTargetOrAbsentIsMarkedAsMissed() {
        Map<String, Outcome> runs = new LinkedHashMap<>();
        runs.put("at", new Outcome.Measured(Map.of(READS, 9.0, ERRORS, 1.0)));
        runs.put("over", new Outcome.Measured(Map.of(READS, 8.0, ERRORS, 2.0)));
        runs.put("dead", new Outcome.Failed("did not finish"));

        assertThat(TargetTable.render(List.of(READS, ERRORS), runs)).isEqualTo("""
                | Figure | Target | at | over | dead |
                |---|--:|--:|--:|--:|
                | reads |  | 9 | 8 | - |
                | errors | <= 1 | 1 | 2 **missed** | - **missed** |

                dead: did not finish
                """);
    }
}
