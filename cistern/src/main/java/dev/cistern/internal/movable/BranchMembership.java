package dev.cistern.internal.movable;

import dev.cistern.internal.handle.BorrowedSession;
import dev.cistern.internal.handle.BranchLoan;
import dev.cistern.internal.session.BorrowerSettings;
import dev.cistern.internal.session.SessionProperty;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Keeps one handle's settings and session state true as it moves in and out of connections that transactions own. */
final class BranchMembership implements BranchLoan.Heir {
    private final ConnectionBinding binding;

    /** The one connection that the handle can use, since it has left something there that cannot be made again. */
    private volatile @Nullable BorrowedSession home;

    private boolean isHeir;

    BranchMembership(ConnectionBinding binding) {
        this.binding = binding;
    }

    static void requireNoLocalWork(BorrowedSession own) throws SQLException {
        if (own.hasLocalWork()) {
            throw new SQLException(
                    "A connection with a local transaction open cannot join a global one; commit or roll back first",
                    "25000");
        }
    }

    /** Notes a setting that a handle has just made. */
    static void changed(BorrowedSession physical, SessionProperty property, Object value) {
        BranchLoan enlistment = physical.enlistment();
        if (enlistment != null) {
            enlistment.noteSettings(inForce(enlistment).with(property, value));
        }
    }

    /** Readies the connection of the next call, which other handles may have used since this one's last. */
    void use(BorrowedSession physical, @Nullable BorrowedSession own) throws SQLException {
        if (physical != home) {
            requireFreeToMove();
        }
        BranchLoan enlistment = physical.enlistment();
        if (enlistment == null) {
            return;
        }
        if (own != null) {
            requireNoLocalWork(own);
        }
        if (physical == home) {
            claim(enlistment);
        }
        BorrowerSettings inForce = enlistment.settings();
        BorrowerSettings wanted = binding.wanted.values;
        if (inForce == null) {
            // This handle brought the connection.
            enlistment.noteSettings(wanted);
        } else if (!inForce.isSameButForAutoCommit(wanted)) {
            impose(physical, enlistment);
        }
    }

    void requireFreeToMove() throws SQLException {
        if (home != null) {
            throw new SQLException(
                    "This handle has session state (from SET, a temporary table, unwrap or the like) on a connection that"
                            + " is not the current transaction's, or that has been lost. Use a new handle",
                    "25000");
        }
    }

    void tieTo(BorrowedSession physical) {
        home = physical;
        BranchLoan enlistment = physical.enlistment();
        if (enlistment != null) {
            claim(enlistment);
        }
    }

    /** Under manual commit some drivers' getters and setters begin a transaction, which would bar the way to a branch. */
    <R> R beforeJoining(BorrowedSession physical, MovableSettings.SessionCall<R> call) throws SQLException {
        Connection connection = physical.connection();
        if (physical.enlistment() != null
                || physical.isInTransaction()
                || connection.getAutoCommit()
                || !binding.isInGlobalTransaction()) {
            return call.on(physical);
        }
        connection.setAutoCommit(true);
        try {
            return call.on(physical);
        } finally {
            if (physical.isOn()) {
                connection.setAutoCommit(false);
            }
        }
    }

    @Override
    public boolean isWaiting() {
        return !binding.isOver();
    }

    @Override
    public void inherit(BorrowedSession physical, BranchLoan from) {
        Boolean chosen = binding.wanted.autoCommit();
        try {
            physical.connection().setAutoCommit(true);
            impose(physical, from);
            physical.connection().setAutoCommit(chosen != null ? chosen : from.defaultAutoCommit());
        } catch (SQLException | RuntimeException e) {
            // Its home stays the loan that has ended, so its next call fails.
            physical.giveBack();
            return;
        }
        isHeir = false;
        binding.inherit(physical);
        home = physical;
    }

    private void claim(BranchLoan enlistment) {
        if (!isHeir) {
            isHeir = true;
            enlistment.addHeir(this);
        }
    }

    private static BorrowerSettings inForce(BranchLoan branch) {
        return Objects.requireNonNullElse(branch.settings(), BorrowerSettings.baseline(true));
    }

    /** Sends this handle's settings where they differ from those in force in the branch, and notes each there. */
    private void impose(BorrowedSession physical, BranchLoan branch) throws SQLException {
        for (SessionProperty property : SessionProperty.values()) {
            Object wanted = binding.wanted.values.get(property);
            boolean isFixed = physical.enlistment() != null
                    && (property == SessionProperty.ISOLATION || property == SessionProperty.READ_ONLY);
            if (property == SessionProperty.CLIENT_INFO
                    || Objects.equals(wanted, inForce(branch).get(property))
                    || (wanted == null && isFixed)) {
                continue;
            }
            if (wanted == null) {
                physical.restore(property);
            } else if (!isFixed) {
                property.write(physical.connection(), wanted);
            } else if (!wanted.equals(property.read(physical.connection()))) {
                throw new SQLException(
                        "This handle wants " + property + " " + wanted
                                + ", but another has begun the transaction's branch with a different value",
                        "25001");
            }
            branch.noteSettings(inForce(branch).with(property, wanted));
        }
    }
}
