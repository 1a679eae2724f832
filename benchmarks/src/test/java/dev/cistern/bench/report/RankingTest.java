package dev.cistern.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RankingTest {
    private static final Metric RATE = Metric.higherIsBetter("ops/s", 0);
    private static final Metric WAIT = Metric.lowerIsBetter("ms wait", 1);
    private static final Outcome HUNG = new Outcome.Failed("did not finish");
    private static final Map<String, Outcome> OUTCOMES =
            Map.of("Ours", measured(6000, 5), "Fast", measured(3000, 100), "Fair", measured(1000, 4), "Hung", HUNG);

    @Test
    void ranksInTheMetricsDirectionWithFailuresLast() {
        assertThat(new Ranking("Ours", RATE, OUTCOMES).rows())
                .extracting(Map.Entry::getKey)
                .containsExactly("Ours", "Fast", "Fair", "Hung");
        assertThat(new Ranking("Ours", WAIT, OUTCOMES).rows())
                .extracting(Map.Entry::getKey)
                .containsExactly("Fair", "Ours", "Fast", "Hung");
    }

    @Test
    void theBestPeerIsNeitherTheSubjectNorAFailure() {
        assertThat(new Ranking("Ours", RATE, OUTCOMES).bestPeer()).contains("Fast");
        assertThat(new Ranking("Ours", RATE, Map.of("Ours", measured(1, 1), "Hung", HUNG)).bestPeer())
                .isEmpty();
    }

    @Test
    void aRatioAboveOneAlwaysFavoursTheSubject() {
        var ranking = new Ranking("Ours", RATE, OUTCOMES);

        assertThat(ranking.advantageOver("Fast", RATE)).hasValue(2);
        assertThat(ranking.advantageOver("Fast", WAIT)).hasValue(20);
        assertThat(ranking.advantageOver("Fair", WAIT)).hasValue(0.8);
    }

    @Test
    void thereIsNoRatioToZeroOrToAMissingFigure() {
        var ranking = new Ranking("Ours", RATE, Map.of("Ours", measured(1, 1), "Zero", measured(0, 0), "Hung", HUNG));

        assertThat(ranking.advantageOver("Zero", RATE)).isEmpty();
        assertThat(ranking.advantageOver("Zero", WAIT)).isEmpty();
        assertThat(ranking.advantageOver("Hung", RATE)).isEmpty();
        assertThat(new Ranking("Absent", RATE, OUTCOMES).advantageOver("Fast", RATE))
                .isEmpty();
    }

    @Test
    void theVerdictComparesEveryMetricWithTheSamePeer() {
        var table = new Table("Title", "Method.", List.of(RATE, WAIT), List.of());

        assertThat(table.render(new Ranking("Ours", RATE, OUTCOMES), "Machine"))
                .contains("| Fair | 1,000 | 4.0 | 6.00x | 0.80x |", "| Hung | did not finish |  |  |  |")
                .contains("Fast: 6,000 against 3,000 ops/s (**2.00x**); 5.0 against 100.0 ms wait (**20.00x**).");
    }

    @Test
    void aFigureOverTheTimeLimitSaysSoAndRanksBehindEveryOther() {
        var outcomes =
                Map.of("Ours", measured(1, 500), "Slow", measured(1, Metric.OVER_THE_LIMIT), "Fast", measured(1, 1));

        assertThat(new Table("Title", "Method.", List.of(WAIT), List.of())
                        .render(new Ranking("Ours", WAIT, outcomes), "Machine"))
                .containsSubsequence(
                        "| Fast | 1.0 | 1/500 |", "| Ours | 500.0 |", "| Slow | over the time limit | - |");
    }

    private static Outcome measured(double rate, double wait) {
        return new Outcome.Measured(Map.of(RATE, rate, WAIT, wait));
    }
}
