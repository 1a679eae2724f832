package dev.cistern.bench.pools;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Proxy;
import java.time.Duration;
import org.openjdk.jmh.infra.Blackhole;

/**
 * Stormpot is built for Java 21, so code for Java 17 can reach it only by name. The measured calls go through constant
 * method handles, which the compiler inlines as it does direct calls.
 */
final class StormpotCycle implements ObjectContender.Cycle {
    private static final MethodHandle CLAIM = handle("Pool", "claim", type("Poolable"), type("Timeout"));
    private static final MethodHandle RELEASE = handle("Poolable", "release", void.class);

    private final Object pool;
    private final Object timeout;

    StormpotCycle(int size) throws ReflectiveOperationException {
        Object builder = type("Pool").getMethod("from", type("Allocator")).invoke(null, allocator());
        type("PoolBuilder").getMethod("setSize", long.class).invoke(builder, size);
        pool = type("PoolBuilder").getMethod("build").invoke(builder);
        timeout = type("Timeout").getConstructor(Duration.class).newInstance(Duration.ofSeconds(30));
    }

    @Override
    public void run(Blackhole blackhole) throws Throwable {
        Object claimed = (Object) CLAIM.invokeExact(pool, timeout);
        blackhole.consume(claimed);
        RELEASE.invokeExact(claimed);
    }

    private static Object allocator() throws NoSuchMethodException {
        Constructor<?> poolable = type("BasePoolable").getConstructor(type("Slot"));
        Class<?> allocator = type("Allocator");
        return Proxy.newProxyInstance(
                allocator.getClassLoader(),
                new Class<?>[] {allocator},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "allocate" -> poolable.newInstance(arguments);
                    case "deallocate" -> null;
                    default -> method.invoke(poolable, arguments);
                });
    }

    private static MethodHandle handle(String owner, String name, Class<?> result, Class<?>... parameters) {
        try {
            MethodHandle exact =
                    MethodHandles.publicLookup().findVirtual(type(owner), name, methodType(result, parameters));
            return exact.asType(exact.type().erase());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Class<?> type(String name) {
        try {
            return Class.forName("stormpot." + name);
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
    }
}
