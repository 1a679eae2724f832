package dev.cistern.testkit.stub;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One call that reached the driver.
 *
 * @param name the interface that the object was created as, a dot, and the method
 * @param sql the text passed to this call, or the text that its statement was prepared with
 */
public record Call(
        String name,
        List<@Nullable Object> arguments,
        @Nullable String sql,
        Thread thread) {}
