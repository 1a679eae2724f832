package dev.cistern.examples.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.examples.service.RunningShop.Reply;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.server.PostgresServer;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(180)
class ShopTest {
    private static final String POOL = "/actuator/cistern/dataSource";

    @Test
    void sellsOnH2AndShowsWhoHoldsAConnection() {
        try (RunningShop shop = new RunningShop("shop.pause=300ms")) {
            assertThat(shop.get("/products").body()).contains("Bucket", "Rope", "Pump");
            sellOneAndRefuseTooMany(shop);
            assertThat(shop.post("/products/3/sales?quantity=1")).isEqualTo(new Reply(200, "{\"sold\":2,\"stock\":1}"));
            assertThat(shop.post("/products/3/sales?quantity=0").status()).isEqualTo(400);
            assertThat(shop.get("/products/9/quote").status()).isEqualTo(404);
            assertThat(shop.get("/actuator/cistern").body()).contains("\"dataSource\"", "\"maxSize\":10");
            assertThat(shop.get("/actuator/cistern/absent").status()).isEqualTo(404);
            assertThat(shop.get("/actuator/metrics/jdbc.connections.max").body())
                    .contains("\"value\":10.0");

            Await.until("a quote is seen holding a connection", () -> showsAHolderDuringAQuote(shop));

            assertThat(shop.get(POOL + "/report.json").body()).startsWith("{\"findings\":");
            assertThat(shop.get(POOL + "/report.txt").body()).contains("insert into sale");
            assertThat(shop.get(POOL + "/report.html").body()).containsIgnoringCase("<!doctype html>");
            assertThat(shop.get(POOL + "/report.pdf").status()).isEqualTo(404);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"session", "transaction"})
    void recoversFromARestartOfPostgres(String leaseMode) {
        try (PostgresServer server = PostgresServer.launch();
                RunningShop shop = RunningShop.on(
                        server,
                        "spring.datasource.cistern.lease-mode=" + leaseMode,
                        "spring.datasource.cistern.fail-fast=true")) {
            sellOneAndRefuseTooMany(shop);

            server.stop();
            assertThat(shop.get("/products/3/quote").status()).isEqualTo(500);
            Await.until(
                    "health says so",
                    () -> shop.get("/actuator/health/db").body().contains("UNREACHABLE"));
            assertThat(shop.get("/actuator/health").status()).isEqualTo(503);

            server.start();
            Await.until("health is back", () -> shop.get("/actuator/health").status() == 200);
            assertThat(shop.get("/products/3/quote")).isEqualTo(new Reply(200, "{\"cents\":18900,\"stock\":2}"));
            assertThat(shop.post("/products/3/sales?quantity=2")).isEqualTo(new Reply(200, "{\"sold\":3,\"stock\":0}"));
            Await.until(
                    "every connection is returned", () -> shop.get(POOL).body().contains("\"inUse\":0"));
        }
    }

    private static boolean showsAHolderDuringAQuote(RunningShop shop) {
        CompletableFuture<Reply> quote = CompletableFuture.supplyAsync(() -> shop.get("/products/1/quote"));
        boolean seen = false;
        while (!seen && !quote.isDone()) {
            seen = shop.get(POOL).body().contains("\"heldMillis\"");
        }
        assertThat(quote.join()).isEqualTo(new Reply(200, "{\"cents\":450,\"stock\":100}"));
        return seen;
    }

    /** A later tally shows whether the refused sale's row, which MyBatis had written, was rolled back. */
    private static void sellOneAndRefuseTooMany(RunningShop shop) {
        assertThat(shop.post("/products/3/sales?quantity=1")).isEqualTo(new Reply(200, "{\"sold\":1,\"stock\":2}"));
        assertThat(shop.post("/products/3/sales?quantity=5").status()).isEqualTo(409);
    }
}
