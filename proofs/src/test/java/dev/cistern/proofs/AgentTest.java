package dev.cistern.proofs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.support.ReflectionSupport;

/** A pattern that a rename has made stale would change what the scenarios explore, and none of them would fail. */
class AgentTest {
    private final List<String> classes = classNames();

    @Test
    void everyPatternStillNamesAClass() {
        assertThat(Agent.FOLLOWED).allSatisfy(this::assertNamesAClass);
        assertThat(Agent.SKIPPED).allSatisfy(this::assertNamesAClass);
    }

    @Test
    void theClassesThatTheScenariosRaceOnAreFollowed() {
        List<String> racedOn = List.of(
                "SlotState", "Engine", "Dispatcher", "Loan", "ConnectionHandle", "StatementHandle", "AsyncBorrow");
        for (String simpleName : racedOn) {
            assertThat(classes)
                    .filteredOn(name -> name.endsWith("." + simpleName))
                    .as(simpleName)
                    .singleElement()
                    .matches(Agent::isChosen, "followed");
        }
        assertThat(classes).contains(RacyFields.LOCK_CLASS);
    }

    private void assertNamesAClass(String pattern) {
        assertThat(classes.stream().anyMatch(name -> name.matches(pattern)))
                .as("some class matches %s", pattern)
                .isTrue();
    }

    /** The filter turns every name down, so that no class is loaded. */
    private static List<String> classNames() {
        List<String> names = new ArrayList<>();
        ReflectionSupport.findAllClassesInPackage("dev.cistern", type -> false, name -> {
            names.add(name);
            return false;
        });
        return names;
    }
}
