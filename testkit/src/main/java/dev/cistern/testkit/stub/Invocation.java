package dev.cistern.testkit.stub;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A JDBC method and its arguments. Any of them may be null, since tests walk whole interfaces with blank values. */
record Invocation(Method method, List<@Nullable Object> arguments) {
    String methodName() {
        return method.getName();
    }

    int arity() {
        return arguments.size();
    }

    @Nullable
    Object argument(int index) {
        return arguments.get(index);
    }

    /** The first argument, if it is a text. */
    @Nullable
    String text() {
        return arity() > 0 && argument(0) instanceof String text ? text : null;
    }

    boolean mayThrow(Class<? extends Exception> type) {
        return Arrays.stream(method.getExceptionTypes()).anyMatch(declared -> declared.isAssignableFrom(type));
    }
}
