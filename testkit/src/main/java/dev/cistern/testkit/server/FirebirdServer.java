package dev.cistern.testkit.server;

import dev.cistern.testkit.Await;
import dev.cistern.testkit.net.Loopback;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A throwaway Firebird server, with a user list of its own. It is stopped when the JVM exits. */
public final class FirebirdServer {
    public static final String USER = "sysdba";
    public static final String PASSWORD = "firebird-secret";

    private static final int PORT_ATTEMPTS = 5;

    private static final String SETTINGS = """
            RemoteBindAddress = %s
            RemoteServicePort = %d
            SecurityDatabase = %s/users.fdb
            DatabaseAccess = Restrict %3$s
            """;

    private static @Nullable FirebirdServer shared;

    private final AtomicInteger databases = new AtomicInteger();
    private final ServerFolder folder;
    private final int port;

    private FirebirdServer(ServerFolder folder, int port) {
        this.folder = folder;
        this.port = port;
    }

    /** Without Firebird the test is skipped, or fails when {@code CI=true}. */
    public static synchronized FirebirdServer shared() {
        if (shared == null) shared = launch();
        return shared;
    }

    /** The URL of a new database, which the first login creates. */
    public String newDatabaseUrl() {
        return "jdbc:firebirdsql://%s:%d/%s?createDatabaseIfNotExist=true"
                .formatted(Loopback.HOST, port, folder.resolve("db" + databases.incrementAndGet() + ".fdb"));
    }

    private static FirebirdServer launch() {
        Path program = Programs.require("firebird", List.of(Path.of("/usr/sbin")), "firebird3.0-server");
        Path isql = Programs.require("isql-fb", List.of(Path.of("/usr/bin")), "firebird3.0-utils");
        var folder = new ServerFolder("firebird");
        String root = folder.resolve("").toString();
        var environment = Map.of("FIREBIRD", root, "FIREBIRD_LOCK", root, "FIREBIRD_TMP", root);
        try {
            folder.write("firebird.conf", SETTINGS.formatted(Loopback.HOST, 0, root));
            folder.write(
                    "users.sql",
                    "create database '%s/users.fdb';%ncreate user %s password '%s';%ncommit;%n"
                            .formatted(root, USER, PASSWORD));
            folder.spawn(isql, List.of("-quiet", "-bail", "-user", USER, "-input", "users.sql"), environment)
                    .awaitSuccess();
            // Another program can take a free port before Firebird binds it.
            for (int attempt = 1; ; attempt++) {
                int port = Loopback.freePort();
                folder.write("firebird.conf", SETTINGS.formatted(Loopback.HOST, port, root));
                ChildProcess process = folder.spawn(program, List.of(), environment);
                Await.until("Firebird listens", () -> !process.isAlive() || Loopback.accepts(port));
                if (process.isAlive()) {
                    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(process, folder)));
                    return new FirebirdServer(folder, port);
                }
                if (attempt == PORT_ATTEMPTS) throw process.failure();
            }
        } catch (RuntimeException e) {
            folder.delete();
            throw e;
        }
    }

    private static void stop(ChildProcess process, ServerFolder folder) {
        process.kill();
        process.awaitExit();
        folder.delete();
    }
}
