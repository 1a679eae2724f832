package dev.cistern.bench.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ChartTest {
    private static final String TABLE = """
            | Scenario | Threads | Cistern | A & B | Lead |
            |---|--:|--:|--:|--:|
            | `borrow`: borrow and return | 1 | 1,000 ± 3 | 500.0 | 2x |
            | | 8 | 100 | 200 | 0.5x |
            """;

    @Test
    void theCommittedChartShowsThePublishedTable() throws IOException {
        assertThat(Files.readString(Path.of("..", Chart.IMAGE)))
                .as("the chart; run scripts/chart to draw it anew")
                .isEqualToNormalizingNewlines(Chart.of(Files.readString(Path.of("..", Chart.PAGE))));
    }

    @Test
    void barsShareOneScaleAndTheFastestComesFirst() {
        assertThat(Chart.of(TABLE))
                .containsSubsequence(">Borrow and return, 1 thread<", ">Cistern<", "width=\"490\"", ">1,000<")
                .containsSubsequence(">A &amp; B<", "width=\"245\"", ">500.0<", ">Borrow and return, 8 threads<")
                .containsSubsequence("8 threads<", ">A &amp; B<", "width=\"98\"", ">Cistern<", "width=\"49\"")
                .doesNotContain("Lead");
    }

    @Test
    void aPageThatCannotBeDrawnIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Chart.of("# Empty"))
                .withMessageContaining("no table");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Chart.of(TABLE.replace("200", "n/a")))
                .withMessageContaining("no figure for A & B");
    }
}
