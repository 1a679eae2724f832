package dev.cistern.testkit.stub;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A test's view of one physical connection. Nothing here counts as a call to the driver.
 *
 * <p>Any SQL that does not start with {@code select} or {@code set}, and is not transaction control, is a write. As on
 * Oracle, {@code close} commits pending writes; {@code abort} does not.
 */
public final class StubConnection extends FaultTarget {
    final StubDatabase database;
    final Transaction transaction;
    final DoubleLendingDetector detector;
    final Attributes settings = Attributes.ofNewSession();
    final Set<StatementStub> statements = ConcurrentHashMap.newKeySet();

    private final int id;
    private final Properties properties = new Properties();
    private final Connection connection;
    private final List<Call> calls = Collections.synchronizedList(new ArrayList<>());
    private final AtomicBoolean disposed = new AtomicBoolean();
    private volatile boolean killed;
    private volatile boolean killNoticed;

    StubConnection(StubDatabase database, int id, Properties properties) {
        this.database = database;
        this.id = id;
        properties.stringPropertyNames().forEach(key -> this.properties.put(key, properties.getProperty(key)));
        this.properties.putAll(properties);
        transaction = new Transaction(database);
        detector = new DoubleLendingDetector(violation -> database.report("connection " + id + ": " + violation));
        connection = (Connection) new ConnectionStub(this).proxy();
    }

    /** Counts from 1 in each database. */
    public int id() {
        return id;
    }

    public @Nullable String user() {
        return properties.getProperty("user");
    }

    /** The properties as they were given to connect. */
    public Properties properties() {
        return (Properties) properties.clone();
    }

    public Connection connection() {
        return connection;
    }

    /** The names of the calls to this connection and to everything made from it, in order. */
    public List<String> calls() {
        return callDetails().stream().map(Call::name).toList();
    }

    public List<Call> callDetails() {
        return List.copyOf(calls);
    }

    /** The SQL text of each {@code execute} call of any kind, in order. */
    public List<String> executedSql() {
        return callDetails().stream()
                .filter(call -> call.name().contains(".execute"))
                .map(Call::sql)
                .filter(Objects::nonNull)
                .toList();
    }

    public void clearCalls() {
        calls.clear();
    }

    public boolean isClosed() {
        return disposed.get() || killNoticed;
    }

    /**
     * Ends the session on the server's side, unknown to the driver. From now on {@code isValid} is false, and a call
     * that needs the network throws SQLState 08006 and makes {@code isClosed} true.
     */
    public void kill() {
        killed = true;
        transaction.rollback();
    }

    public int openStatements() {
        return statements.size();
    }

    public boolean inTransaction() {
        return transaction.isOpen();
    }

    /** The SQL texts of the writes that are neither committed nor rolled back. */
    public List<String> pending() {
        return transaction.pending();
    }

    /**
     * Marks the start of a loan to this thread. Until {@link #unclaim}, a second claim, or {@code close} or {@code
     * isValid} from another thread, is a violation. Two threads inside calls at once always are, except for {@code
     * abort}, {@code cancel} and {@code isClosed}, and calls that start after the connection was closed or aborted.
     */
    public void claim() {
        detector.claim();
    }

    public void unclaim() {
        detector.unclaim();
    }

    @Override
    public String toString() {
        return "stub connection " + id;
    }

    void record(Call call) {
        calls.add(call);
    }

    boolean isAlive() {
        return !killed && !isClosed();
    }

    boolean isDisposed() {
        return disposed.get();
    }

    void useNetwork() throws SQLException {
        if (!killed) return;
        killNoticed = true;
        throw new SQLException("An I/O error occurred while sending to the server", "08006");
    }

    void close() {
        if (isAlive()) transaction.commit();
        abort();
    }

    void abort() {
        if (!disposed.compareAndSet(false, true)) return;
        transaction.rollback();
        statements.clear();
        database.countClose();
    }
}
