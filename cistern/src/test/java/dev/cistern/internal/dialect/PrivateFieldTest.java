package dev.cistern.internal.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

class PrivateFieldTest {
    private static final class Executor {
        private short deallocateEpoch = 4;
    }

    @Test
    void aFieldThatIsThereIsReadAndWritten() {
        Executor executor = new Executor();

        assertThat(PrivateField.PGJDBC_PLAN_EPOCH.increment(executor)).isTrue();
        assertThat(executor.deallocateEpoch).isEqualTo((short) 5);
        assertThat(PrivateField.PGJDBC_PLAN_EPOCH.read(executor)).isEqualTo((short) 5);
    }

    @Test
    void aMissingFieldIsLoggedOnce() {
        Logger logger = Logger.getLogger("dev.cistern");
        List<String> messages = new ArrayList<>();
        logger.setFilter(entry -> !entry.getMessage().contains("field") || !messages.add(entry.getMessage()));
        try {
            assertThat(PrivateField.MARIADB_SOCKET.read("no client")).isNull();
            assertThat(PrivateField.MARIADB_SOCKET.increment("no client")).isFalse();
        } finally {
            logger.setFilter(null);
        }

        assertThat(messages).singleElement().asString().contains("java.lang.String.socket");
    }
}
