package dev.cistern.testkit.stub;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.ResultSet;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/** What every stub JDBC object does with a call: record it, watch for double lending, apply faults, then answer. */
class JdbcStub implements InvocationHandler {
    private static final Set<String> ALLOWED_WHEN_CLOSED = Set.of("close", "isClosed", "isValid", "abort", "free");

    final StubConnection session;
    private final @Nullable JdbcStub parent;
    private final Class<?> type;
    private final Object proxy;
    private volatile boolean closed;

    JdbcStub(StubConnection session, @Nullable JdbcStub parent, Class<?> type) {
        this.session = session;
        this.parent = parent;
        this.type = type;
        proxy = Proxy.newProxyInstance(JdbcStub.class.getClassLoader(), new Class<?>[] {type}, this);
    }

    final Object proxy() {
        return proxy;
    }

    @Override
    public final @Nullable Object invoke(Object self, Method method, @Nullable Object @Nullable [] arguments)
            throws Throwable {
        var call = new Invocation(
                method, arguments == null ? List.of() : Collections.unmodifiableList(Arrays.asList(arguments)));
        if (method.getDeclaringClass() == Object.class) return answerAsObject(call);
        String name = type.getSimpleName() + "." + call.methodName();
        if (session.database.isRecording()) {
            session.record(new Call(name, call.arguments(), sqlOf(call), Thread.currentThread()));
        }
        boolean entered = !session.isDisposed() && session.detector.enter(name, call.methodName());
        try {
            return answerWithFaults(name, call);
        } catch (SQLException failure) {
            failed(failure);
            throw asDeclared(call, failure);
        } finally {
            if (entered) session.detector.leave();
        }
    }

    /** Carries the call out. Null stands for the harmless default of the return type. */
    @Nullable
    Object answer(Invocation call) throws SQLException {
        return switch (call.methodName()) {
            case "close" -> {
                close();
                yield null;
            }
            case "isClosed" -> isClosed();
            case "getConnection" -> root().proxy();
            case "isWrapperFor" -> unwrapped(call) != null;
            case "unwrap" -> {
                Object target = unwrapped(call);
                if (target == null) throw new SQLException("Not a wrapper for " + call.argument(0));
                yield target;
            }
            default -> null;
        };
    }

    boolean usesNetwork(Invocation call) {
        return call.method().getReturnType() == ResultSet.class;
    }

    @Nullable
    String sqlOf(Invocation call) {
        return null;
    }

    void failed(SQLException failure) {
        if (parent != null) parent.failed(failure);
    }

    void close() {
        closed = true;
    }

    final boolean isClosed() {
        return closed || (parent == null ? session.isClosed() : parent.isClosed());
    }

    private JdbcStub root() {
        return parent == null ? this : parent.root();
    }

    private @Nullable Object answerWithFaults(String name, Invocation call) throws Throwable {
        session.takeDetours(name);
        session.database.takeDetours(name);
        Fault replacement = session.takeReplacement(name);
        if (replacement == null) replacement = session.database.takeReplacement(name);
        if (replacement != null) return replacement.apply();

        if (usesNetwork(call)) session.useNetwork();
        if (isClosed()
                && !ALLOWED_WHEN_CLOSED.contains(call.methodName())
                && call.mayThrow(SQLClientInfoException.class)) {
            throw root().isClosed()
                    ? new SQLException("This connection has been closed", "08003")
                    : new SQLException("This " + type.getSimpleName() + " has been closed", "55000");
        }
        Object answer = answer(call);
        return answer != null ? answer : Defaults.of(call.method().getReturnType(), this);
    }

    private @Nullable Object unwrapped(Invocation call) {
        if (!(call.argument(0) instanceof Class<?> wanted)) return null;
        return wanted.isInstance(proxy) ? proxy : wanted.isInstance(session) ? session : null;
    }

    @SuppressWarnings("ReferenceEquality") // This is the proxy's own equals.
    private Object answerAsObject(Invocation call) {
        return switch (call.methodName()) {
            case "equals" -> call.argument(0) == proxy;
            case "hashCode" -> System.identityHashCode(proxy);
            default -> type.getSimpleName() + " of " + session;
        };
    }

    /** {@code setClientInfo} declares only a subclass of SQLException. */
    private static Exception asDeclared(Invocation call, SQLException failure) {
        if (call.mayThrow(XAException.class)) return XaResourceStub.translate(failure);
        if (call.mayThrow(failure.getClass()) || !call.mayThrow(SQLClientInfoException.class)) return failure;
        return new SQLClientInfoException(
                failure.getMessage(), failure.getSQLState(), failure.getErrorCode(), Map.of(), failure);
    }
}
