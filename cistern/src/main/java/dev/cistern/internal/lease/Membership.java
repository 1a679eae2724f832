package dev.cistern.internal.lease;

import dev.cistern.internal.jdbc.Enlistment;
import dev.cistern.internal.jdbc.Physical;
import dev.cistern.internal.jdbc.SessionProperty;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps one handle's settings and session state true as it moves in and out of connections that transactions own. */
final class Membership implements Enlistment.Heir {
    private final Tenancy tenancy;

    /** The one connection that the handle can use, since it has left something there that cannot be made again. */
    private volatile @Nullable Physical home;

    private boolean isHeir;

    Membership(Tenancy tenancy) {
        this.tenancy = tenancy;
    }

    static void requireNoLocalWork(Physical own) throws SQLException {
        // What was done through a driver's own object is unseen, and starting a branch could commit it.
        boolean unseen = (own.isUnwrapped() || own.hasEscaped()) && own.mayHaveUnseenWork();
        if (own.hasWork() || unseen) {
            throw new SQLException(
                    "A connection with a local transaction open cannot join a global one; commit or roll back first",
                    "25000");
        }
    }

    /** Notes a setting that a handle has just made. */
    static void changed(Physical physical, SessionProperty property, Object value) {
        Enlistment enlistment = physical.enlistment();
        if (enlistment != null) {
            enlistment.noteSettings(WantedSettings.with(enlistment.settings(), property, value));
        }
    }

    /** Readies the connection of the next call, which other handles may have used since this one's last. */
    void use(Physical physical, @Nullable Physical own) throws SQLException {
        if (physical != home) {
            requireFreeToMove();
        }
        Enlistment enlistment = physical.enlistment();
        if (enlistment == null) {
            return;
        }
        if (own != null) {
            requireNoLocalWork(own);
        }
        if (physical == home) {
            claim(enlistment);
        }
        Map<SessionProperty, Object> inForce = enlistment.settings();
        Map<SessionProperty, Object> wanted = tenancy.wanted.values;
        if (inForce == null) {
            // This handle brought the connection.
            enlistment.noteSettings(wanted);
        } else if (!inForce.equals(wanted)) {
            Map<SessionProperty, Object> settings = WantedSettings.copy(inForce);
            try {
                impose(physical, settings);
            } finally {
                enlistment.noteSettings(settings);
            }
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

    void tieTo(Physical physical) {
        home = physical;
        Enlistment enlistment = physical.enlistment();
        if (enlistment != null) {
            claim(enlistment);
        }
    }

    /** Under manual commit some drivers' getters and setters begin a transaction, which would bar the way to a branch. */
    <R> R beforeJoining(Physical physical, VirtualSettings.Call<R> call) throws SQLException {
        Connection connection = physical.connection();
        if (physical.enlistment() != null
                || physical.hasWork()
                || connection.getAutoCommit()
                || !tenancy.isInGlobalTransaction()) {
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
        return !tenancy.isOver();
    }

    @Override
    public void inherit(Physical physical, Enlistment from) {
        Boolean chosen = tenancy.wanted.autoCommit;
        try {
            physical.connection().setAutoCommit(true);
            impose(physical, WantedSettings.copy(from.settings()));
            physical.connection().setAutoCommit(chosen != null ? chosen : from.defaultAutoCommit());
        } catch (SQLException | RuntimeException e) {
            // Its home stays the loan that has ended, so its next call fails.
            physical.giveBack();
            return;
        }
        isHeir = false;
        tenancy.inherit(physical);
        home = physical;
    }

    private void claim(Enlistment enlistment) {
        if (!isHeir) {
            isHeir = true;
            enlistment.addHeir(this);
        }
    }

    /** Sends this handle's settings where they differ from those in force, and keeps that map up to date. */
    private void impose(Physical physical, Map<SessionProperty, Object> inForce) throws SQLException {
        for (SessionProperty property : SessionProperty.values()) {
            Object wanted = tenancy.wanted.values.get(property);
            boolean isFixed = physical.enlistment() != null
                    && (property == SessionProperty.ISOLATION || property == SessionProperty.READ_ONLY);
            if (wanted == null) {
                if (!isFixed && inForce.containsKey(property)) {
                    physical.restore(property);
                    inForce.remove(property);
                }
            } else if (!wanted.equals(inForce.get(property))) {
                if (!isFixed) {
                    property.write(physical.connection(), wanted);
                } else if (!wanted.equals(property.read(physical.connection()))) {
                    throw new SQLException(
                            "This handle wants " + property + " " + wanted
                                    + ", but another has begun the transaction's branch with a different value",
                            "25001");
                }
                inForce.put(property, wanted);
            }
        }
    }
}
