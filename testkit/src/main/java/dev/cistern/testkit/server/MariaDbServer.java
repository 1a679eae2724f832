package dev.cistern.testkit.server;

import dev.cistern.testkit.Await;
import dev.cistern.testkit.net.Loopback;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A throwaway MariaDB server. */
public final class MariaDbServer extends LocalServer {
    private static final String INIT_FILE = "init.sql";
    private static final int NO_SUCH_THREAD = 1094;
    private static final List<Path> DEBIAN_FOLDERS = List.of(Path.of("/usr/sbin"), Path.of("/usr/bin"));
    private static final List<String> STORAGE_SETTINGS = List.of(
            "--innodb-buffer-pool-size=32M",
            "--innodb-log-file-size=16M",
            "--innodb-flush-method=nosync",
            "--innodb-flush-log-at-trx-commit=2", // Written at each commit, so commits survive kill().
            "--innodb-doublewrite=0",
            "--innodb-use-native-aio=0",
            "--debug-no-sync");

    private static @Nullable MariaDbServer shared;

    private final Path installer;
    private final Path daemon;
    private final boolean logsChanges;

    private MariaDbServer(
            Path installer, Path daemon, boolean tls, boolean logsChanges, @Nullable MariaDbServer source) {
        super("mysql", tls, source);
        this.logsChanges = logsChanges;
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

    /** As {@link #url(int)}, for MySQL's driver. */
    public String mysqlUrl(int port) {
        return url(port).replace("jdbc:mariadb:", "jdbc:mysql:");
    }

    @Override
    public void setReadOnly(boolean readOnly) throws SQLException {
        execute("set global read_only = " + readOnly);
    }

    @Override
    public MariaDbServer launchReplica() {
        if (!logsChanges) throw new IllegalStateException("Only a server from launchPrimary() can have replicas");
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

    /** It starts empty, and replays the primary's whole log. */
    @Override
    void beginReplicating(LocalServer primary) throws SQLException {
        follow(primary);
        Await.until("the application user has reached the replica", () -> {
            try {
                connect().close();
                return true;
            } catch (SQLException notYet) {
                return false;
            }
        });
    }

    @Override
    String failedLoginMessage(String user) {
        return "Access denied for user " + quoted(user);
    }

    @Override
    void createDataFolder() {
        folder.spawn(installer, arguments("--skip-test-db", "--auth-root-authentication-method=socket"))
                .awaitSuccess();
        String admin = account(adminLogin().user());
        folder.write(
                INIT_FILE,
                "set sql_log_bin = 0;\ncreate user if not exists " + admin + " identified by "
                        + quoted(adminLogin().password()) + ";\n" + "grant all on *.* to " + admin
                        + " with grant option;\n");
    }

    @Override
    ChildProcess spawnServer() {
        List<String> arguments = arguments(
                "--bind-address=" + Loopback.HOST,
                "--port=" + port(),
                "--socket=" + folder.resolve("socket"),
                "--pid-file=" + folder.resolve("pid"),
                "--init-file=" + folder.resolve(INIT_FILE),
                "--character-set-server=utf8mb4",
                "--max-connections=400",
                "--back-log=400");
        if (logsChanges) {
            arguments.addAll(
                    List.of("--log-bin=changes", "--relay-log=relay", "--log-slave-updates", "--server-id=" + port()));
        }
        if (source != null) {
            arguments.add("--read-only");
        }
        if (tls) {
            arguments.add("--ssl-key=" + folder.resolve(TLS_KEY));
            arguments.add("--ssl-cert=" + folder.resolve(TLS_CERTIFICATE));
        }
        return folder.spawn(daemon, arguments);
    }

    @Override
    String readyMessage() {
        return "ready for connections";
    }

    @Override
    void signalStop(ChildProcess server) {
        server.terminate();
    }

    @Override
    void signalCrash(ChildProcess server) {
        server.kill();
    }

    @Override
    void createDefaultDatabase() throws SQLException {
        executeIn("mysql", "create database " + database());
    }

    @Override
    List<String> createUserSql(String user, String password) {
        return List.of(
                "create user " + account(user) + " identified by " + quoted(password),
                "grant all on `" + APP + "%`.* to " + account(user));
    }

    @Override
    String changePasswordSql(String user, String password) {
        return "alter user " + account(user) + " identified by " + quoted(password);
    }

    @Override
    String sessionsSql() {
        return "select id from information_schema.processlist where user = ? and id <> connection_id()";
    }

    @Override
    void killSession(Statement statement, long id) throws SQLException {
        try {
            statement.execute("kill connection " + id);
        } catch (SQLException e) {
            if (e.getErrorCode() != NO_SUCH_THREAD) throw e;
        }
    }

    private List<String> arguments(String... particular) {
        // --no-defaults has to come first. It keeps the machine's own configuration out.
        List<String> arguments =
                new ArrayList<>(List.of("--no-defaults", "--datadir=" + folder.resolve("data"), "--skip-name-resolve"));
        arguments.addAll(STORAGE_SETTINGS);
        arguments.addAll(List.of(particular));
        return arguments;
    }

    private static Path program(String name) {
        return Programs.require(name, DEBIAN_FOLDERS, "mariadb-server");
    }

    private static String account(String user) {
        return quoted(user) + "@'%'";
    }

    private static String quoted(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }
}
