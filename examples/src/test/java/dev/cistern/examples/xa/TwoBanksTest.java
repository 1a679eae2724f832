package dev.cistern.examples.xa;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class TwoBanksTest {
    @Test
    void theSecondTransferIsUndoneInBothBanks() throws Exception {
        var printed = new ByteArrayOutputStream();
        TwoBanks.run(Path.of("target", "xa-log"), new PrintStream(printed, true, UTF_8));
        assertThat(printed.toString(UTF_8).lines())
                .containsExactly(
                        "Transfer of 70 committed: north has 30, south has 170",
                        "Transfer of 70 rolled back: north has 30, south has 170");
    }
}
