package dev.cistern.bench.pools;

import dev.cistern.pool.Lease;
import dev.cistern.pool.Lifecycle;
import dev.cistern.pool.Pool;
import org.apache.commons.pool2.BasePooledObjectFactory;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.DefaultPooledObject;
import org.apache.commons.pool2.impl.GenericObjectPool;
import org.openjdk.jmh.infra.Blackhole;

/** The pools of plain objects. Each is given its maximum size, keeps its other defaults, and ends with its JVM. */
public enum ObjectContender {
    CISTERN(Contender.CISTERN.title()) {
        @Override
        public Cycle open(int maxSize) {
            Pool<Object> pool =
                    Pool.builder(new PlainLifecycle()).maxSize(maxSize).build();
            return blackhole -> {
                try (Lease<Object> lease = pool.acquire()) {
                    // Without this, escape analysis could drop a lease that a caller who passes it on pays for.
                    blackhole.consume(lease);
                    blackhole.consume(lease.get());
                }
            };
        }
    },
    COMMONS_POOL("Commons Pool 2") {
        @Override
        public Cycle open(int maxSize) {
            var pool = new GenericObjectPool<>(new PlainFactory());
            pool.setMaxTotal(maxSize);
            return blackhole -> {
                Object borrowed = pool.borrowObject();
                blackhole.consume(borrowed);
                pool.returnObject(borrowed);
            };
        }
    },
    STORMPOT("Stormpot") {
        @Override
        public Cycle open(int maxSize) throws ReflectiveOperationException {
            return new StormpotCycle(maxSize);
        }
    };

    /** Borrows an object, shows it to the blackhole and returns it. */
    public interface Cycle {
        void run(Blackhole blackhole) throws Throwable;
    }

    private final String title;

    ObjectContender(String title) {
        this.title = title;
    }

    public String title() {
        return title;
    }

    public abstract Cycle open(int maxSize) throws Exception;

    private static final class PlainLifecycle implements Lifecycle<Object> {
        @Override
        public Object open() {
            return new Object();
        }

        @Override
        public boolean check(Object resource) {
            return true;
        }

        @Override
        public void close(Object resource) {}
    }

    private static final class PlainFactory extends BasePooledObjectFactory<Object> {
        @Override
        public Object create() {
            return new Object();
        }

        @Override
        public PooledObject<Object> wrap(Object object) {
            return new DefaultPooledObject<>(object);
        }
    }
}
