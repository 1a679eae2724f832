package dev.cistern.internal.dialect;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reaches a driver's own methods by name, since the pool is not compiled against any driver. */
final class DriverApi {
    /** Some of these calls are made in every transaction, and looking for a class that is not there is slow. */
    private static final ByClass<Optional<Class<?>>> TYPES = new ByClass<>();

    private static final ByClass<Method> METHODS = new ByClass<>();

    /** Each map is held by a driver's class and has only the JDK's types in it, so it pins no class loader. */
    private static final class ByClass<V> extends ClassValue<Map<String, V>> {
        @Override
        protected Map<String, V> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    }

    private DriverApi() {}

    /** The connection as the named driver type, or null if it is not one. */
    static @Nullable Object as(Connection raw, String typeName) {
        if (raw instanceof SharedConnection shared) {
            return as(shared.target, typeName);
        }
        Class<?> type = TYPES.get(raw.getClass())
                .computeIfAbsent(typeName, name -> load(name, loaderOf(raw)))
                .orElse(null);
        try {
            return type == null ? null : type.isInstance(raw) ? raw : raw.isWrapperFor(type) ? raw.unwrap(type) : null;
        } catch (SQLException e) {
            return null;
        }
    }

    /** Follows a chain of methods without arguments. Null if the target is, or this driver version lacks one. */
    static @Nullable Object call(@Nullable Object target, String... methods) throws SQLException {
        try {
            return follow(target, methods);
        } catch (ReflectiveOperationException e) {
            return null;
        }
    }

    /** As {@link #call}, for a call that has to happen. */
    static void require(Object target, String... methods) throws SQLException {
        try {
            follow(target, methods);
        } catch (ReflectiveOperationException e) {
            throw new SQLFeatureNotSupportedException("This driver version has no " + String.join(".", methods), e);
        }
    }

    /** Calls a setter that has to be there. */
    static void set(Object target, String method, int value) throws SQLException {
        try {
            target.getClass().getMethod(method, int.class).invoke(target, value);
        } catch (ReflectiveOperationException e) {
            throw new SQLFeatureNotSupportedException("This driver version has no " + method, e);
        }
    }

    /** A private field. Null if the target is, this driver version lacks it, or the driver's module is not open to us. */
    static @Nullable Object field(@Nullable Object target, String name) {
        if (target == null) {
            return null;
        }
        try {
            Field field = target.getClass().getDeclaredField(name);
            return field.trySetAccessible() ? field.get(target) : null;
        } catch (ReflectiveOperationException e) {
            return null;
        }
    }

    /** Adds one to a private {@code short}. False if it is not there, or not open to us. */
    static boolean increment(Object target, String name) {
        try {
            Field field = target.getClass().getDeclaredField(name);
            field.setAccessible(true);
            field.setShort(target, (short) (field.getShort(target) + 1));
            return true;
        } catch (ReflectiveOperationException | RuntimeException e) {
            return false;
        }
    }

    private static @Nullable Object follow(@Nullable Object target, String... methods)
            throws SQLException, ReflectiveOperationException {
        Object value = target;
        try {
            for (int i = 0; i < methods.length && value != null; i++) {
                value = method(value.getClass(), methods[i]).invoke(value);
            }
            return value;
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof SQLException failure ? failure : new SQLException(e.getCause());
        }
    }

    private static Method method(Class<?> type, String name) throws NoSuchMethodException {
        Map<String, Method> known = METHODS.get(type);
        Method method = known.get(name);
        if (method == null) {
            method = type.getMethod(name);
            known.put(name, method);
        }
        return method;
    }

    private static Optional<Class<?>> load(String name, ClassLoader loader) {
        try {
            return Optional.of(Class.forName(name, false, loader));
        } catch (ClassNotFoundException e) {
            return Optional.empty();
        }
    }

    private static ClassLoader loaderOf(Connection raw) {
        ClassLoader loader = raw.getClass().getClassLoader();
        return loader != null ? loader : ClassLoader.getSystemClassLoader();
    }
}
