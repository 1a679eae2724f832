package dev.cistern.internal.handle;

import dev.cistern.internal.delegate.Call;
import dev.cistern.internal.delegate.DelegatingArray;
import dev.cistern.internal.delegate.DelegatingBlob;
import dev.cistern.internal.delegate.DelegatingClob;
import dev.cistern.internal.delegate.DelegatingRef;
import dev.cistern.internal.delegate.DelegatingSQLXML;
import dev.cistern.internal.delegate.DelegatingStruct;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.NClob;
import java.sql.Ref;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Struct;
import javax.xml.transform.Result;
import javax.xml.transform.Source;
import org.jspecify.annotations.Nullable;

/** A {@link GuardedValue} for each JDBC type. Once the loan has ended, {@code free} leaves the session alone. */
public final class GuardedValues {
    private GuardedValues() {}

    /** A guarded {@link Blob}. */
    public static final class GuardedBlob extends GuardedValue<Blob> implements DelegatingBlob {
        GuardedBlob(ConnectionHandle loan, Blob target, boolean readsFromMemory) {
            super(loan, target, readsFromMemory);
        }

        @Override
        public void free() throws SQLException {
            if (loan.isOn()) {
                DelegatingBlob.super.free();
            }
        }
    }

    /** A guarded {@link Clob}. */
    public static class GuardedClob extends GuardedValue<Clob> implements DelegatingClob {
        GuardedClob(ConnectionHandle loan, Clob target, boolean readsFromMemory) {
            super(loan, target, readsFromMemory);
        }

        @Override
        public void free() throws SQLException {
            if (loan.isOn()) {
                DelegatingClob.super.free();
            }
        }
    }

    /** A guarded {@link NClob}. */
    public static final class GuardedNClob extends GuardedClob implements NClob {
        GuardedNClob(ConnectionHandle loan, NClob target, boolean readsFromMemory) {
            super(loan, target, readsFromMemory);
        }
    }

    /** A guarded {@link Array}. */
    public static final class GuardedArray extends GuardedValue<Array> implements DelegatingArray {
        GuardedArray(ConnectionHandle loan, Array target, boolean readsFromMemory) {
            super(loan, target, readsFromMemory);
        }

        @Override
        public void free() throws SQLException {
            if (loan.isOn()) {
                DelegatingArray.super.free();
            }
        }
    }

    /** A guarded {@link SQLXML}. */
    public static final class GuardedSQLXML extends GuardedValue<SQLXML> implements DelegatingSQLXML {
        GuardedSQLXML(ConnectionHandle loan, SQLXML target, boolean readsFromMemory) {
            super(loan, target, readsFromMemory);
        }

        @Override
        public void free() throws SQLException {
            if (loan.isOn()) {
                DelegatingSQLXML.super.free();
            }
        }

        @Override
        public <T extends Source> T getSource(@Nullable Class<T> type) throws SQLException {
            return use(Call.WORK, () -> unguardable(target().getSource(type)));
        }

        @Override
        public <T extends Result> T setResult(@Nullable Class<T> type) throws SQLException {
            return use(Call.WRITE, () -> unguardable(target().setResult(type)));
        }
    }

    /** A guarded {@link Ref}. */
    public static final class GuardedRef extends GuardedValue<Ref> implements DelegatingRef {
        GuardedRef(ConnectionHandle loan, Ref target, boolean readsFromMemory) {
            super(loan, target, readsFromMemory);
        }
    }

    /** A guarded {@link Struct}. */
    public static final class GuardedStruct extends GuardedValue<Struct> implements DelegatingStruct {
        GuardedStruct(ConnectionHandle loan, Struct target, boolean readsFromMemory) {
            super(loan, target, readsFromMemory);
        }
    }
}
