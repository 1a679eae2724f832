package dev.cistern.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class CallSiteTableTest {
    private final CallSiteTable table = new CallSiteTable();

    @Test
    void aFloodOfSitesPushesOutOnlyThoseThatHaveStoppedBorrowing() {
        CallSite busy = table.at(line(1));
        CallSite idle = table.at(line(2));

        for (int i = 0; i < CallSiteTable.MOST_SITES; i++) {
            table.at(line(10 + i));
            assertThat(table.at(line(1))).isSameAs(busy);
        }

        assertThat(table.at(line(2))).isNotSameAs(idle);
    }

    @Test
    void aFloodOfQuickSitesPushesOutNeitherASlowOneNorOneOnTrial() {
        CallSite slow = table.at(line(1));
        slow.judged(CallSite.Pace.SLOW, 0);
        CallSite onTrial = table.at(line(2));
        CallSite quick = table.at(line(3));
        quick.judged(CallSite.Pace.QUICK, 0);

        for (int i = 0; i < 10_000; i++) {
            table.at(line(10 + i)).judged(CallSite.Pace.QUICK, 0);
        }

        assertThat(table.at(line(1))).isSameAs(slow);
        assertThat(table.at(line(2))).isSameAs(onTrial);
        assertThat(table.at(line(3))).isNotSameAs(quick);
    }

    @Test
    void slowSitesThatHaveStoppedBorrowingLeaveHalfOfTheTableToQuickOnes() {
        for (int i = 0; i < CallSiteTable.MOST_SITES; i++) {
            table.at(line(1000 + i)).judged(CallSite.Pace.SLOW, 0);
        }
        for (int i = 0; i < CallSiteTable.MOST_SITES / 2; i++) {
            table.at(line(i)).judged(CallSite.Pace.QUICK, 0);
        }

        for (int i = 0; i < CallSiteTable.MOST_SITES / 2; i++) {
            assertThat(table.at(line(i)).pace).isEqualTo(CallSite.Pace.QUICK);
        }
    }

    private static List<StackTraceElement> line(int number) {
        return List.of(new StackTraceElement("shop.Till", "sell", "Till.java", number));
    }
}
