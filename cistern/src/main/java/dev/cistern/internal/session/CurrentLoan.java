package dev.cistern.internal.session;

import dev.cistern.internal.engine.Slot;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A loan, as the code that follows its SQL sees it. The connection handle implements it. */
public interface CurrentLoan {
    Slot<Session> slot();

    /** The value that the slot's state word has for as long as this loan lasts. */
    long stamp();

    /** Throws if the loan has ended. */
    void requireOn() throws SQLException;

    /** Makes a call of the pool's own in the borrower's session, under the borrower's settings. */
    <R extends @Nullable Object> R call(SqlCall<R> call) throws SQLException;

    /** Whether harmless SQL has run since this was last cleared. The loan keeps it, so that a quick return need not. */
    boolean ranPlainSql();

    void ranPlainSql(boolean ran);
}
