package dev.cistern.bench.pools;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** A started pool with the means to stop it, for which the pools share no interface. */
public record OpenPool(DataSource dataSource, Shutdown shutdown) implements AutoCloseable {
    /** Stops a pool. */
    public interface Shutdown {
        void run() throws SQLException;
    }

    /** Borrows this many connections and keeps them. */
    public List<Connection> hold(int count) throws SQLException {
        List<Connection> held = new ArrayList<>();
        while (held.size() < count) {
            held.add(dataSource.getConnection());
        }
        return held;
    }

    /** Borrows this many connections at once and returns them, so that the pool has opened them all. */
    public void fill(int count) throws SQLException {
        giveBack(hold(count));
    }

    public static void giveBack(List<Connection> held) throws SQLException {
        for (Connection connection : held) {
            connection.close();
        }
    }

    @Override
    public void close() throws SQLException {
        shutdown.run();
    }
}
