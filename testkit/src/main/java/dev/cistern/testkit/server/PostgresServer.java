package dev.cistern.testkit.server;

import dev.cistern.testkit.Await;
import dev.cistern.testkit.net.Loopback;
import java.io.File;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A throwaway PostgreSQL server. */
public final class PostgresServer extends LocalServer {
    private static final String PASSWORD_FILE = "admin-password";
    private static final List<String> SETTINGS = List.of(
            "--listen_addresses=" + Loopback.HOST,
            "--unix_socket_directories=",
            "--max_connections=400",
            "--max_prepared_transactions=100",
            "--shared_buffers=32MB",
            "--dynamic_shared_memory_type=mmap",
            "--fsync=off",
            "--full_page_writes=off");

    private static @Nullable PostgresServer shared;

    private final Path initdb;

    private PostgresServer(Path initdb, boolean tls, @Nullable PostgresServer source) {
        super("postgres", tls, source);
        this.initdb = initdb;
    }

    /** Starts a server for the caller alone. Without PostgreSQL the test is skipped, or fails when {@code CI=true}. */
    public static PostgresServer launch() {
        return launch(false);
    }

    /** As {@link #launch()}, also offering TLS with a self-signed certificate. */
    public static PostgresServer launchWithTls() {
        return launch(true);
    }

    private static PostgresServer launch(boolean tls) {
        var server = new PostgresServer(Programs.require("initdb", debianFolders(), "postgresql"), tls, null);
        server.install();
        return server;
    }

    /** This JVM's common server, launched at first use. Leave it running, and its settings as they were. */
    public static synchronized PostgresServer shared() {
        if (shared == null) shared = launch();
        return shared;
    }

    @Override
    public String url(int port, String database) {
        return "jdbc:postgresql://" + Loopback.HOST + ":" + port + "/" + database;
    }

    @Override
    public void setReadOnly(boolean readOnly) throws SQLException {
        execute("alter system set default_transaction_read_only = " + readOnly, "select pg_reload_conf()");
        // The server signals its open sessions before it starts a new one with the new setting.
        Await.until("the server has reloaded its settings", () -> startsSessionsReadOnly() == readOnly);
    }

    @Override
    public PostgresServer launchReplica() throws SQLException {
        // Each copy ends a log segment, which earlier standbys may still need. They inherit both settings.
        execute(
                "alter system set wal_keep_size = '256MB'",
                "alter system set wal_retrieve_retry_interval = '100ms'",
                "select pg_reload_conf()");
        var replica = new PostgresServer(initdb, false, this);
        replica.install();
        return replica;
    }

    @Override
    public void promote() {
        folder.spawn(
                        initdb.resolveSibling("pg_ctl"),
                        List.of("promote", "--wait", "--pgdata=" + folder.resolve("data")))
                .awaitSuccess();
    }

    @Override
    public void follow(ReplicatedServer primary) throws SQLException {
        execute(
                "alter system set primary_conninfo = " + quoted(connectionText(primary), "'"),
                "select pg_reload_conf()");
    }

    @Override
    public void setApplying(boolean applying) throws SQLException {
        execute(applying ? "select pg_wal_replay_resume()" : "select pg_wal_replay_pause()");
    }

    /** The copy has the users, and knows its primary. */
    @Override
    void beginReplicating(LocalServer primary) {}

    private static String connectionText(DatabaseServer server) {
        Login admin = server.adminLogin();
        return "host=%s port=%d user=%s password=%s"
                .formatted(Loopback.HOST, server.port(), admin.user(), admin.password());
    }

    private boolean startsSessionsReadOnly() {
        try (Connection connection = admin();
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("show default_transaction_read_only")) {
            return row.next() && row.getBoolean(1);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    String failedLoginMessage(String user) {
        return "password authentication failed for user " + quoted(user, "\"");
    }

    @Override
    void createDataFolder() {
        if (source != null) {
            List<String> copy = List.of(
                    "--pgdata=" + folder.resolve("data"),
                    "--dbname=" + connectionText(source),
                    "--write-recovery-conf",
                    "--checkpoint=fast",
                    "--no-manifest",
                    "--no-sync");
            folder.spawn(initdb.resolveSibling("pg_basebackup"), copy).awaitSuccess();
            return;
        }
        folder.write(PASSWORD_FILE, adminLogin().password());
        List<String> arguments = List.of(
                "--pgdata=" + folder.resolve("data"),
                "--username=" + adminLogin().user(),
                "--pwfile=" + folder.resolve(PASSWORD_FILE),
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",
                "--no-sync");
        folder.spawn(initdb, arguments).awaitSuccess();
    }

    @Override
    ChildProcess spawnServer() {
        List<String> arguments =
                new ArrayList<>(List.of("-D", folder.resolve("data").toString(), "--port=" + port()));
        arguments.addAll(SETTINGS);
        if (tls) {
            arguments.add("--ssl=on");
            arguments.add("--ssl_key_file=" + folder.resolve(TLS_KEY));
            arguments.add("--ssl_cert_file=" + folder.resolve(TLS_CERTIFICATE));
        }
        return folder.spawn(initdb.resolveSibling("postgres"), arguments);
    }

    @Override
    String readyMessage() {
        return "ready to accept";
    }

    @Override
    void signalStop(ChildProcess server) {
        signal("INT", server);
    }

    /** PostgreSQL's own crash. SIGKILL would leave back ends and shared memory behind to block the next start. */
    @Override
    void signalCrash(ChildProcess server) {
        signal("QUIT", server);
    }

    @Override
    void createDefaultDatabase() throws SQLException {
        // Every later database copies the template, and so this grant.
        executeIn("template1", "grant all on schema public to public", "create database " + database());
    }

    @Override
    List<String> createUserSql(String user, String password) {
        return List.of("create user " + quoted(user, "\"") + " password " + quoted(password, "'"));
    }

    @Override
    String changePasswordSql(String user, String password) {
        return "alter user " + quoted(user, "\"") + " password " + quoted(password, "'");
    }

    @Override
    String sessionsSql() {
        return "select pid from pg_stat_activity"
                + " where usename = ? and backend_type = 'client backend' and pid <> pg_backend_pid()";
    }

    @Override
    void killSession(Statement statement, long id) throws SQLException {
        statement.execute("select pg_terminate_backend(" + id + ")");
    }

    private void signal(String name, ChildProcess server) {
        folder.spawn(initdb.resolveSibling("pg_ctl"), List.of("kill", name, Long.toString(server.pid())))
                .awaitExit();
    }

    private static String quoted(String text, String quote) {
        return quote + text.replace(quote, quote + quote) + quote;
    }

    /** Debian keeps each version's programs off the search path. The newest comes first. */
    private static List<Path> debianFolders() {
        String[] versions = new File("/usr/lib/postgresql").list((parent, name) -> name.matches("\\d+"));
        return Stream.of(versions == null ? new String[0] : versions)
                .sorted(Comparator.comparing(Integer::valueOf, Comparator.<Integer>reverseOrder()))
                .map(version -> Path.of("/usr/lib/postgresql", version, "bin"))
                .toList();
    }
}
