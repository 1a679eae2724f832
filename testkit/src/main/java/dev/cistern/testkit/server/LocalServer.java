package dev.cistern.testkit.server;

import dev.cistern.testkit.Await;
import dev.cistern.testkit.net.Loopback;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The life cycle and administration that both servers share. Subclasses supply the commands and the SQL. */
abstract class LocalServer implements ReplicatedServer {
    /** Names the default user and the default database, and starts the names of generated ones. */
    static final String APP = "app";

    static final String TLS_KEY = "tls-key.pem";
    static final String TLS_CERTIFICATE = "tls-certificate.pem";

    private static final int PORT_ATTEMPTS = 5;

    final ServerFolder folder;
    final boolean tls;

    /** The server that this one began as a replica of. */
    final @Nullable LocalServer source;

    private final Login admin;
    private final Login application;
    private final AtomicInteger names = new AtomicInteger();
    private final Thread closeAtExit = new Thread(this::dispose, "close-database-server");
    private volatile int port;
    private @Nullable ChildProcess process;
    private boolean closed;

    LocalServer(String packageAccount, boolean tls, @Nullable LocalServer source) {
        this.tls = tls;
        this.source = source;
        admin = source != null ? source.admin : new Login("admin", newPassword());
        application = source != null ? source.application : new Login(APP, newPassword());
        folder = new ServerFolder(packageAccount);
    }

    abstract void createDataFolder();

    abstract ChildProcess spawnServer();

    abstract String readyMessage();

    abstract void signalStop(ChildProcess server);

    abstract void signalCrash(ChildProcess server);

    abstract void createDefaultDatabase() throws SQLException;

    /** Returns once the application user can log in. */
    abstract void beginReplicating(LocalServer primary) throws SQLException;

    abstract List<String> createUserSql(String user, String password);

    abstract String changePasswordSql(String user, String password);

    /** Selects the ids of a user's sessions, other than the asking one. The user is its one parameter. */
    abstract String sessionsSql();

    abstract void killSession(Statement statement, long id) throws SQLException;

    /** What the server logs when it refuses this user's password. */
    abstract String failedLoginMessage(String user);

    final synchronized void install() {
        boolean ready = false;
        try {
            Runtime.getRuntime().addShutdownHook(closeAtExit);
            createDataFolder();
            if (tls) createCertificate();
            startOnFreePort();
            if (source == null) {
                createDefaultDatabase();
                createUser(user(), password());
            } else {
                beginReplicating(source);
            }
            ready = true;
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot set up " + this, e);
        } finally {
            if (!ready) close();
        }
    }

    @Override
    public int port() {
        return port;
    }

    @Override
    public String database() {
        return APP;
    }

    @Override
    public String user() {
        return application.user();
    }

    @Override
    public String password() {
        return application.password();
    }

    @Override
    public Login adminLogin() {
        return admin;
    }

    @Override
    public void execute(String... statements) throws SQLException {
        executeIn(database(), statements);
    }

    final void executeIn(String database, String... statements) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url(port, database), admin.user(), admin.password());
                Statement statement = connection.createStatement()) {
            for (String sql : statements) statement.execute(sql);
        }
    }

    @Override
    public String createDatabase() throws SQLException {
        String name = newName();
        execute("create database " + name);
        return name;
    }

    @Override
    public Login createUser() throws SQLException {
        return createUser(newName(), newPassword());
    }

    @Override
    public Login createUser(String user, String password) throws SQLException {
        execute(createUserSql(user, password).toArray(String[]::new));
        return new Login(user, password);
    }

    @Override
    public void changePassword(String user, String password) throws SQLException {
        execute(changePasswordSql(user, password));
    }

    @Override
    public int sessionCount(String user) throws SQLException {
        try (Connection connection = admin()) {
            return sessionCount(connection, user);
        }
    }

    @Override
    public int sessionCount(Connection admin, String user) throws SQLException {
        return sessions(admin, user).size();
    }

    @Override
    public synchronized int failedLogins(String user) {
        String message = failedLoginMessage(user);
        return (int) Objects.requireNonNull(process)
                .output()
                .lines()
                .filter(line -> line.contains(message))
                .count();
    }

    @Override
    public int killSessions(String user) throws SQLException {
        try (Connection connection = admin();
                Statement statement = connection.createStatement()) {
            Set<Long> victims = sessions(connection, user);
            for (long id : victims) killSession(statement, id);
            Await.until("the sessions of " + user + " are gone", () -> {
                try {
                    return Collections.disjoint(victims, sessions(connection, user));
                } catch (SQLException e) {
                    throw new IllegalStateException(e);
                }
            });
            return victims.size();
        }
    }

    @Override
    public synchronized void start() {
        if (closed) throw new IllegalStateException(this + " is closed");
        if (process != null && process.isAlive()) return;
        process = spawnServer();
        if (!process.awaitOutput(readyMessage())) throw process.failure();
    }

    @Override
    public void stop() {
        end(this::signalStop);
    }

    @Override
    public void kill() {
        end(this::signalCrash);
    }

    @Override
    public void close() {
        dispose();
        try {
            Runtime.getRuntime().removeShutdownHook(closeAtExit);
        } catch (IllegalStateException ignored) {
            // The JVM is exiting, and the hook will find nothing left to do.
        }
    }

    @Override
    public String toString() {
        return getClass().getSimpleName();
    }

    private synchronized void dispose() {
        if (closed) return;
        closed = true;
        try {
            kill();
        } finally {
            folder.delete();
        }
    }

    private synchronized void end(Consumer<ChildProcess> signal) {
        if (process == null || !process.isAlive()) return;
        signal.accept(process);
        process.awaitExit();
    }

    private void createCertificate() {
        String request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=%s -keyout %s -out %s"
                .formatted(Loopback.HOST, TLS_KEY, TLS_CERTIFICATE);
        folder.spawn(Programs.require("openssl", List.of(), "openssl"), List.of(request.split(" ", -1)))
                .awaitSuccess();
    }

    /** Another program can take a free port before the server binds it. */
    private void startOnFreePort() {
        for (int attempt = 1; ; attempt++) {
            port = Loopback.freePort();
            process = spawnServer();
            if (process.awaitOutput(readyMessage())) return;
            if (attempt == PORT_ATTEMPTS || !process.output().contains("already in use")) throw process.failure();
        }
    }

    private Set<Long> sessions(Connection connection, String user) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement(sessionsSql())) {
            query.setString(1, user);
            Set<Long> ids = new HashSet<>();
            try (ResultSet rows = query.executeQuery()) {
                while (rows.next()) ids.add(rows.getLong(1));
            }
            return ids;
        }
    }

    private String newName() {
        return APP + "_" + names.incrementAndGet();
    }

    private static String newPassword() {
        return UUID.randomUUID().toString().replace("-", ""); // MySQL replicates with 32 characters at most.
    }
}
