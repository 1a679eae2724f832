package dev.cistern.testkit.server;

import dev.cistern.testkit.net.Loopback;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/**
 * A throwaway MySQL server, 8.4 or later. Debian has none, so {@value #HOME} names the folder that holds
 * {@code bin/mysqld}. Without that variable the calling test is skipped. Like any MySQL server it offers TLS.
 */
public final class MySqlServer extends MySqlFamilyServer {
    public static final String HOME = "CISTERN_MYSQL_HOME";

    private static @Nullable MySqlServer shared;

    private final Path daemon;

    private MySqlServer(Path daemon, boolean logsChanges, @Nullable MySqlServer source) {
        super(false, logsChanges, source);
        this.daemon = daemon;
    }

    public static boolean isAvailable() {
        return !System.getenv().getOrDefault(HOME, "").isEmpty();
    }

    /** Starts a server for the caller alone. */
    public static MySqlServer launch() {
        return launch(false, null);
    }

    /** As {@link #launch()}, with the binary log that {@link #launchReplica} needs. */
    public static MySqlServer launchPrimary() {
        return launch(true, null);
    }

    private static MySqlServer launch(boolean logsChanges, @Nullable MySqlServer source) {
        if (!isAvailable()) throw new TestAbortedException("Set " + HOME + " to test against a MySQL server");
        Path daemon = Path.of(System.getenv(HOME), "bin", "mysqld").toAbsolutePath();
        if (!Files.isExecutable(daemon)) throw new IllegalStateException(HOME + " is set, but there is no " + daemon);
        var server = new MySqlServer(daemon, logsChanges, source);
        server.install();
        return server;
    }

    /** This JVM's common server, launched at first use. Leave it running, and its settings as they were. */
    public static synchronized MySqlServer shared() {
        if (shared == null) shared = launch();
        return shared;
    }

    @Override
    public String url(int port, String database) {
        return "jdbc:mysql://" + Loopback.HOST + ":" + port + "/" + database;
    }

    @Override
    public MySqlServer launchReplica() {
        requirePrimary();
        return launch(true, this);
    }

    @Override
    public void promote() throws SQLException {
        execute("stop replica", "reset replica all", "set global read_only = false");
    }

    @Override
    public void follow(ReplicatedServer primary) throws SQLException {
        Login admin = primary.adminLogin();
        String change =
                """
                change replication source to source_host = %s, source_port = %d, source_user = %s,
                source_password = %s, source_auto_position = 1, source_ssl = 1""".formatted(quoted(Loopback.HOST), primary.port(), quoted(admin.user()), quoted(admin.password()));
        executeIn("mysql", "stop replica", change, "start replica");
    }

    @Override
    public void setApplying(boolean applying) throws SQLException {
        execute((applying ? "start" : "stop") + " replica sql_thread");
    }

    @Override
    void createDataFolder() {
        List<String> arguments = storageArguments();
        arguments.addAll(List.of("--innodb-redo-log-capacity=16M", "--initialize"));
        folder.spawn(daemon, arguments).awaitSuccess();
    }

    @Override
    ChildProcess spawnServer() {
        List<String> arguments = serverArguments();
        // Refused logins are logged only at this verbosity. The X protocol would listen on a fixed port.
        arguments.addAll(List.of("--innodb-redo-log-capacity=16M", "--log-error-verbosity=3", "--mysqlx=OFF"));
        arguments.addAll(
                logsChanges
                        ? List.of("--gtid-mode=ON", "--enforce-gtid-consistency", "--sync-binlog=0")
                        : List.of("--skip-log-bin"));
        return folder.spawn(daemon, arguments);
    }
}
