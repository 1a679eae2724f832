package dev.cistern.internal.delegate;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * The hooks through which a generated interface forwards. A method calls {@link #begin}, the same method of {@link
 * #target}, and then {@link #end}. The methods that a borrower calls for each row or parameter skip the first and the last.
 */
public interface Delegate<T> {
    /** The object that takes the present call. */
    T target() throws SQLException;

    /** Starts a call, and says whether {@link #end} must follow it. If this throws, the call is not made. */
    boolean begin(Call call) throws SQLException;

    /** Ends a call. The failure is what the target threw, or null, and it reaches the caller afterwards. */
    default void end(Call call, @Nullable Throwable failure) throws SQLException {}

    /** Gives what the target should get for an argument that may be a LOB, an array or the like. */
    default <V> @Nullable V argument(@Nullable V given) throws SQLException {
        return given;
    }

    /** Gives what the caller should get for an answer that may be a result set, a stream, a LOB or the like. */
    default <V> @Nullable V result(@Nullable V answer) {
        return answer;
    }
}
