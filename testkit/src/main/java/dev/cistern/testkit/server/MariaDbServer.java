package dev.cistern.testkit.server;

import dev.cistern.testkit.net.Loopback;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A throwaway MariaDB server. */
public final class MariaDbServer extends MySqlFamilyServer {
    private static final List<Path> DEBIAN_FOLDERS = List.of(Path.of("/usr/sbin"), Path.of("/usr/bin"));
    private static final List<String> STORAGE_SETTINGS = List.of("--innodb-log-file-size=16M", "--debug-no-sync");

    private static @Nullable MariaDbServer shared;

    private final Path installer;
    private final Path daemon;

    private MariaDbServer(
            Path installer, Path daemon, boolean tls, boolean logsChanges, @Nullable MariaDbServer source) {
        super(tls, logsChanges, source);
        this.installer = installer;
        this.daemon = daemon;
    }

    /** Starts a server for the caller alone. Without MariaDB the test is skipped, or fails when {@code CI=true}. */
    public static MariaDbServer launch() {
        return launch(false, false, null);
    }

    /** As {@link #launch()}, also offering TLS with a self-signed certificate. */
    public static MariaDbServer launchWithTls() {
        return launch(true, false, null);
    }

    /** As {@link #launch()}, with the binary log that {@link #launchReplica} needs. */
    public static MariaDbServer launchPrimary() {
        return launch(false, true, null);
    }

    private static MariaDbServer launch(boolean tls, boolean logsChanges, @Nullable MariaDbServer source) {
        var server = new MariaDbServer(program("mariadb-install-db"), program("mariadbd"), tls, logsChanges, source);
        server.install();
        return server;
    }

    /** This JVM's common server, launched at first use. Leave it running, and its settings as they were. */
    public static synchronized MariaDbServer shared() {
        if (shared == null) shared = launch();
        return shared;
    }

    @Override
    public String url(int port, String database) {
        return "jdbc:mariadb://" + Loopback.HOST + ":" + port + "/" + database;
    }

    @Override
    public MariaDbServer launchReplica() {
        requirePrimary();
        return launch(false, true, this);
    }

    @Override
    public void promote() throws SQLException {
        execute("stop slave", "reset slave all", "set global read_only = false");
    }

    @Override
    public void follow(ReplicatedServer primary) throws SQLException {
        Login admin = primary.adminLogin();
        String change =
                "change master to master_host = %s, master_port = %d, master_user = %s, master_password = %s, master_use_gtid = slave_pos"
                        .formatted(
                                quoted(Loopback.HOST), primary.port(), quoted(admin.user()), quoted(admin.password()));
        executeIn("mysql", "stop slave", change, "start slave");
    }

    @Override
    public void setApplying(boolean applying) throws SQLException {
        execute((applying ? "start" : "stop") + " slave sql_thread");
    }

    @Override
    void createDataFolder() {
        List<String> arguments = storageArguments();
        arguments.addAll(STORAGE_SETTINGS);
        arguments.addAll(List.of("--skip-test-db", "--auth-root-authentication-method=socket"));
        folder.spawn(installer, arguments).awaitSuccess();
    }

    @Override
    ChildProcess spawnServer() {
        List<String> arguments = serverArguments();
        arguments.addAll(STORAGE_SETTINGS);
        if (logsChanges) arguments.add("--log-slave-updates");
        return folder.spawn(daemon, arguments);
    }

    private static Path program(String name) {
        return Programs.require(name, DEBIAN_FOLDERS, "mariadb-server");
    }
}
