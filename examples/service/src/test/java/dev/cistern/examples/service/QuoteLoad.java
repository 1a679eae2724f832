package dev.cistern.examples.service;

import dev.cistern.testkit.server.PostgresServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Loads the quote endpoint, on a PostgreSQL of its own, under HikariCP and under Cistern's transaction leases. */
public final class QuoteLoad {
    private static final int CLIENTS = 200;
    private static final byte[] REQUEST =
            "GET /products/1/quote HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(StandardCharsets.US_ASCII);

    private QuoteLoad() {}

    /** Takes the seconds to measure each pool for. Cistern is first warmed up for four times as long. */
    public static void main(String[] arguments) throws Exception {
        if (arguments.length > 1 || (arguments.length == 1 && !arguments[0].matches("[1-9]\\d{0,2}"))) {
            System.err.println("Usage: scripts/service --load [SECONDS], with 1 to 999 seconds");
            System.exit(2);
        }
        int seconds = arguments.length == 0 ? 6 : Integer.parseInt(arguments[0]);
        try (PostgresServer server = PostgresServer.launch()) {
            // Cistern goes first and warms the JIT up for both: at HikariCP's rate that would take minutes.
            double cistern = measure(server, "spring.datasource.cistern.lease-mode=transaction", 4 * seconds, seconds);
            double hikari = measure(
                    server, "spring.datasource.type=com.zaxxer.hikari.HikariDataSource", seconds / 2 + 1, seconds);
            System.out.printf(
                    "%d clients, 10 connections, a 20 ms pause, JDK %s%n",
                    CLIENTS, Runtime.version().feature());
            System.out.printf("HikariCP                        %6.0f requests/s%n", hikari);
            System.out.printf("Cistern, leaseMode=transaction  %6.0f requests/s (%.1fx)%n", cistern, cistern / hikari);
        }
    }

    private static double measure(PostgresServer server, String pool, int warmUp, int seconds) throws Exception {
        ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
        try (RunningShop shop = RunningShop.on(
                server,
                pool,
                "cistern.report.enabled=false",
                "logging.level.root=warn",
                "server.tomcat.max-keep-alive-requests=-1")) {
            long from = System.nanoTime() + TimeUnit.SECONDS.toNanos(warmUp);
            long until = from + TimeUnit.SECONDS.toNanos(seconds);
            Callable<Integer> client = () -> quotes(shop.port(), from, until);
            double served = 0;
            for (Future<Integer> quotes : clients.invokeAll(Collections.nCopies(CLIENTS, client))) {
                served += quotes.get();
            }
            return served / seconds;
        } finally {
            clients.shutdownNow();
        }
    }

    /** Counts the quotes that arrive between two times. A bare socket leaves the machine's cores to the service. */
    private static int quotes(int port, long from, long until) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(60_000);
            byte[] buffer = new byte[1024];
            int served = 0;
            while (true) {
                socket.getOutputStream().write(REQUEST);
                readQuote(socket.getInputStream(), buffer);
                long now = System.nanoTime();
                if (now - until >= 0) {
                    return served;
                }
                served += now - from >= 0 ? 1 : 0;
            }
        }
    }

    /** The body ends with its one brace, or if it is chunked with an empty chunk. */
    private static void readQuote(InputStream in, byte[] buffer) throws IOException {
        String reply = "";
        while (!reply.endsWith(reply.contains("chunked") ? "\r\n0\r\n\r\n" : "}")) {
            int length = in.read(buffer);
            if (length < 0) {
                throw new IOException("The service hung up after: " + reply);
            }
            reply += new String(buffer, 0, length, StandardCharsets.US_ASCII);
        }
        if (!reply.contains("{\"cents\":450,\"stock\":100}")) {
            throw new IOException("Not the quote: " + reply);
        }
    }
}
