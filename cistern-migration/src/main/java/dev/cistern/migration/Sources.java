package dev.cistern.migration;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.CommonDataSource;
import org.jspecify.annotations.Nullable;

/** Makes or finds the data source that a peer's settings name. */
final class Sources {
    /** What a bean's setter may take, the best first. */
    private static final List<Class<?>> TYPES = List.of(
            String.class,
            int.class,
            Integer.class,
            long.class,
            Long.class,
            short.class,
            boolean.class,
            Boolean.class,
            char[].class,
            String[].class,
            int[].class);

    private Sources() {}

    static Deferred lookUp(Value name) {
        String text = name.text();
        if (text.matches("(?s)(?!java:)[^/:]+:.*")) {
            throw new Refusal(name.key(), "use a local name, such as java:comp/env/jdbc/source, not a URL");
        }
        return context -> {
            try {
                return asSource(name, find(text, context));
            } catch (NamingException e) {
                throw new Refusal(name.key(), "JNDI does not give '" + text + "' (" + e + ")");
            }
        };
    }

    static Deferred bean(Value className, Map<String, Value> properties) {
        return context -> {
            CommonDataSource source = asSource(className, Adapters.instance(className));
            properties.forEach((name, value) -> set(source, name, value));
            return source;
        };
    }

    /** Tomcat JDBC tries the context of its own resource first. */
    @SuppressWarnings("BanJNDI") // The name is from the pool's own configuration, and is not a remote URL.
    private static Object find(String name, @Nullable Context context) throws NamingException {
        try {
            return context == null ? InitialContext.doLookup(name) : context.lookup(name);
        } catch (NamingException e) {
            if (context == null) {
                throw e;
            }
            return InitialContext.doLookup(name);
        }
    }

    private static CommonDataSource asSource(Value setting, Object found) {
        if (found instanceof CommonDataSource source) {
            return source;
        }
        throw new Refusal(setting.key(), "a " + found.getClass().getName() + " is not a data source");
    }

    private static void set(Object bean, String name, Value value) {
        Method setter = Arrays.stream(bean.getClass().getMethods())
                .filter(method -> method.getName().equalsIgnoreCase("set" + Keys.fold(name)))
                .filter(method -> method.getParameterCount() == 1)
                .filter(method -> value.isText()
                        ? TYPES.contains(method.getParameterTypes()[0])
                        : method.getParameterTypes()[0].isInstance(value.raw()))
                .min(Comparator.comparingInt(method -> TYPES.indexOf(method.getParameterTypes()[0])))
                .orElseThrow(() -> new Refusal(value.key(), bean.getClass().getName() + " has no such property"));
        try {
            setter.invoke(bean, value.isText() ? convert(name, value, setter.getParameterTypes()[0]) : value.raw());
        } catch (ReflectiveOperationException | NumberFormatException e) {
            // Not kept as the cause: it may quote a URL or a password.
            Throwable cause = e.getCause() == null ? e : e.getCause();
            throw new Refusal(
                    value.key(),
                    bean.getClass().getName() + " does not take its value ("
                            + cause.getClass().getName() + ")");
        }
    }

    private static Object convert(String name, Value value, Class<?> type) {
        String text = Secrecy.isSecretName(name) ? value.raw().toString() : value.text();
        return switch (type.getSimpleName()) {
            case "int", "Integer" -> value.number();
            case "long", "Long" -> Long.valueOf(text);
            case "short" -> Short.valueOf(text);
            case "boolean", "Boolean" -> value.flag();
            case "char[]" -> text.toCharArray();
            case "String[]" -> text.split("\\s*,\\s*", -1);
            case "int[]" ->
                Arrays.stream(text.split("\\s*,\\s*", -1))
                        .mapToInt(Integer::parseInt)
                        .toArray();
            default -> text;
        };
    }
}
