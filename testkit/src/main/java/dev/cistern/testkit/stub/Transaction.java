package dev.cistern.testkit.stub;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** The transaction state of one session. */
final class Transaction {
    private static final Pattern BEGIN = Pattern.compile("(begin|start\\s+transaction)\\b.*", Pattern.DOTALL);
    private static final Pattern COMMIT = Pattern.compile("commit(\\s+(work|transaction))?\\s*;?");
    private static final Pattern ROLLBACK = Pattern.compile("rollback(\\s+(work|transaction))?\\s*;?");

    private final StubDatabase database;
    private final List<String> pending = new ArrayList<>();
    private final List<Mark> savepoints = new ArrayList<>();
    private boolean autoCommit = true;
    private boolean open;

    private record Mark(Object savepoint, int writesBefore) {}

    Transaction(StubDatabase database) {
        this.database = database;
    }

    static String normalized(String sql) {
        return sql.strip().toLowerCase(Locale.ROOT);
    }

    /** Returns the update count. */
    synchronized int execute(String sql) {
        String text = normalized(sql);
        if (BEGIN.matcher(text).matches()) {
            open = true;
        } else if (COMMIT.matcher(text).matches()) {
            commit();
        } else if (ROLLBACK.matcher(text).matches()) {
            rollback();
        } else {
            open |= !autoCommit;
            if (text.matches("(?s)(/\\*.*?\\*/ *)?(select|set).*")) return 0;
            pending.add(sql);
            if (!open) commit();
            return 1;
        }
        return 0;
    }

    synchronized boolean autoCommit() {
        return autoCommit;
    }

    synchronized void setAutoCommit(boolean on) {
        if (on && !autoCommit) commit();
        autoCommit = on;
    }

    synchronized void commit() {
        database.commit(pending);
        end();
    }

    synchronized void rollback() {
        end();
    }

    synchronized void mark(Object savepoint) {
        open |= !autoCommit;
        savepoints.add(new Mark(savepoint, pending.size()));
    }

    synchronized void rollbackTo(Object savepoint) throws SQLException {
        for (int i = 0; i < savepoints.size(); i++) {
            Mark mark = savepoints.get(i);
            if (mark.savepoint().equals(savepoint)) {
                pending.subList(mark.writesBefore(), pending.size()).clear();
                savepoints.subList(i + 1, savepoints.size()).clear();
                return;
            }
        }
        throw new SQLException("No such savepoint in this transaction", "3B001");
    }

    synchronized boolean isOpen() {
        return open;
    }

    synchronized List<String> pending() {
        return List.copyOf(pending);
    }

    private void end() {
        pending.clear();
        savepoints.clear();
        open = false;
    }
}
