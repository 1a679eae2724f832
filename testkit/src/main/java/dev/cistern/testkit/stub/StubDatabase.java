package dev.cistern.testkit.stub;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import javax.sql.ConnectionPoolDataSource;
import javax.sql.DataSource;
import javax.sql.XADataSource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** An in-memory stand-in for a database server, with an account of every connection made to it. */
public final class StubDatabase extends FaultTarget implements AutoCloseable {
    private static final AtomicInteger NUMBERS = new AtomicInteger();

    private final String url = StubDriver.PREFIX + NUMBERS.incrementAndGet();
    private final Map<String, String> passwords = new ConcurrentHashMap<>();
    private final List<StubConnection> connections = new ArrayList<>();
    private final List<String> committed = new ArrayList<>();
    private final List<String> violations = new ArrayList<>();
    private volatile boolean recording = true;
    private int connectAttempts;
    private int connecting;
    private int closed;

    /** The writes of each prepared branch. */
    final Map<Xid, List<String>> prepared = new ConcurrentHashMap<>();

    private int mostOpenAtOnce;

    public StubDatabase() {
        StubDriver.register(url, this);
    }

    /** A URL for this database alone. Anything appended after {@code ?} or {@code ;} is ignored. */
    public String url() {
        return url;
    }

    public DataSource dataSource() {
        return new StubSource.Plain(this);
    }

    public ConnectionPoolDataSource connectionPoolDataSource() {
        return new StubSource.Pooled(this);
    }

    public XADataSource xaDataSource() {
        return new StubSource.Xa(this);
    }

    /** The branches that have been prepared and not finished. They outlive their connections. */
    public List<Xid> inDoubt() {
        return List.copyOf(prepared.keySet());
    }

    /** Adds a user or changes a password. Once any user exists, other logins fail with SQLState 28P01. */
    public void addUser(String user, String password) {
        passwords.put(user, password);
    }

    /** Whether connections record their calls. Stress tests switch it off to save memory. */
    public void recordCalls(boolean on) {
        recording = on;
    }

    /** Every connection ever opened, in order. */
    public synchronized List<StubConnection> connections() {
        return List.copyOf(connections);
    }

    /** Finds the physical connection behind a handle by running {@code select connection_id()} on it. */
    public StubConnection behind(Connection handle) throws SQLException {
        try (Statement statement = handle.createStatement();
                ResultSet row = statement.executeQuery(StatementStub.ID_QUERY)) {
            row.next();
            return connection(row.getInt(1));
        }
    }

    public synchronized int connectAttempts() {
        return connectAttempts;
    }

    public synchronized int opened() {
        return connections.size();
    }

    /** The connections whose {@code close} or {@code abort} has finished. A killed one still needs that call. */
    public synchronized int closed() {
        return closed;
    }

    public synchronized int openNow() {
        return opened() - closed;
    }

    /** The peak of {@link #openNow}, which includes closes in progress, plus connects in progress. */
    public synchronized int mostOpenAtOnce() {
        return mostOpenAtOnce;
    }

    /** The SQL texts of committed writes, in order. */
    public synchronized List<String> committed() {
        return List.copyOf(committed);
    }

    /** Each sign of double lending so far; see {@link StubConnection#claim}. */
    public synchronized List<String> violations() {
        return List.copyOf(violations);
    }

    /** Releases every gate and withdraws the URL. The account stays readable. */
    @Override
    public void close() {
        StubDriver.unregister(url);
        removeDetours();
        connections().forEach(StubConnection::removeDetours);
    }

    <T> @Nullable T connect(Properties properties, Class<T> type, Function<StubConnection, T> view)
            throws SQLException {
        beginConnect();
        boolean admitted = false;
        try {
            takeDetours("connect");
            Fault replacement = takeReplacement("connect");
            if (replacement != null) return type.cast(replacement.apply());
            authenticate(properties);
            StubConnection connection = admit(properties);
            admitted = true;
            return view.apply(connection);
        } catch (Throwable failure) {
            throw StubDatabase.<SQLException>unchanged(failure);
        } finally {
            if (!admitted) endConnect();
        }
    }

    boolean isRecording() {
        return recording;
    }

    synchronized void countClose() {
        closed++;
    }

    synchronized void commit(List<String> writes) {
        committed.addAll(writes);
    }

    synchronized void report(String violation) {
        violations.add(violation);
    }

    private synchronized StubConnection connection(int id) {
        return connections.get(id - 1);
    }

    private synchronized void beginConnect() {
        connectAttempts++;
        connecting++;
        mostOpenAtOnce = Math.max(mostOpenAtOnce, connecting + openNow());
    }

    private synchronized void endConnect() {
        connecting--;
    }

    private synchronized StubConnection admit(Properties properties) {
        var connection = new StubConnection(this, connections.size() + 1, properties);
        connections.add(connection);
        endConnect();
        return connection;
    }

    private void authenticate(Properties properties) throws SQLException {
        if (passwords.isEmpty()) return;
        String user = properties.getProperty("user", "");
        String expected = passwords.get(user);
        if (expected == null || !expected.equals(properties.getProperty("password"))) {
            throw new SQLException("password authentication failed for user \"" + user + "\"", "28P01");
        }
    }

    @SuppressWarnings("unchecked") // Real drivers can throw anything too, whatever they declare.
    private static <E extends Throwable> RuntimeException unchanged(Throwable failure) throws E {
        throw (E) failure;
    }
}
