package dev.cistern.testkit.server;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/**
 * A real server with its own temporary folder and loopback port. Every login needs a password. Application users are
 * unprivileged, but may create tables in the default database and in any from {@link #createDatabase}.
 */
public interface DatabaseServer extends AutoCloseable {
    int port();

    /** The default database. */
    String database();

    default String url() {
        return url(port());
    }

    /** The default database through another loopback port, such as a proxy's. */
    default String url(int port) {
        return url(port, database());
    }

    /** A URL with no parameters, so that a caller can append {@code ?name=value}. */
    String url(int port, String database);

    /** The default application user. */
    String user();

    String password();

    /** A new connection of the default application user to the default database. */
    default Connection connect() throws SQLException {
        return DriverManager.getConnection(url(), user(), password());
    }

    Login adminLogin();

    /** A new connection of the administrator to the default database. */
    default Connection admin() throws SQLException {
        return DriverManager.getConnection(
                url(), adminLogin().user(), adminLogin().password());
    }

    /** Runs statements as the administrator, in the default database. */
    void execute(String... statements) throws SQLException;

    /** Creates an empty database and returns its name. */
    String createDatabase() throws SQLException;

    /** Creates an application user with a name of its own, whose sessions a test can count and kill undisturbed. */
    Login createUser() throws SQLException;

    Login createUser(String user, String password) throws SQLException;

    void changePassword(String user, String password) throws SQLException;

    /** The user's sessions. The server drops one a moment after its client has closed it. */
    int sessionCount(String user) throws SQLException;

    /** As {@link #sessionCount(String)}, for a caller that asks often and so keeps an {@link #admin} connection. */
    int sessionCount(Connection admin, String user) throws SQLException;

    /** How often the server has refused this user's password since it last started. */
    int failedLogins(String user);

    /** Makes it refuse or accept application users' writes, in open sessions too. Not for a shared server. */
    void setReadOnly(boolean readOnly) throws SQLException;

    /** Ends the user's sessions, waits until they are gone, and returns how many there were. */
    int killSessions(String user) throws SQLException;

    /** Starts it again on the same port and data, unless it is running, and returns once it accepts logins. */
    void start();

    /** Shuts down in good order, without waiting for clients. */
    void stop();

    /** Crashes it, so that the next start has to recover. Committed and prepared transactions survive. */
    void kill();

    default void restart() {
        stop();
        start();
    }

    /** Ends the server and removes its folder. This also happens when the JVM exits. */
    @Override
    void close();
}
