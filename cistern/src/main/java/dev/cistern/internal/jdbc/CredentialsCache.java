package dev.cistern.internal.jdbc;

import dev.cistern.Credentials;
import dev.cistern.CredentialsProvider;
import dev.cistern.internal.engine.Clock;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;

/** Shares one fetch from the user's provider among all attempts to connect, holding no lock while it runs. */
final class CredentialsCache {
    private record Fetched(Credentials credentials, long refreshAtMillis) {}

    /** After this an attempt stops waiting for another's fetch, which may hang for ever, and makes its own. */
    private static final long PATIENCE_MILLIS = 1000;

    private final CredentialsProvider provider;
    private final Clock clock;
    private final AtomicReference<CompletableFuture<Fetched>> latest = new AtomicReference<>(stale());

    CredentialsCache(CredentialsProvider provider, Clock clock) {
        this.provider = provider;
        this.clock = clock;
    }

    Credentials get() throws Exception {
        while (true) {
            CompletableFuture<Fetched> seen = Objects.requireNonNull(latest.get());
            boolean underWay = !seen.isDone();
            try {
                Fetched fetched = seen.get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
                if (underWay || clock.wallMillis() < fetched.refreshAtMillis()) {
                    return fetched.credentials();
                }
            } catch (ExecutionException | TimeoutException e) {
                // Whoever made that fetch reports it. This attempt makes its own.
            }
            CompletableFuture<Fetched> own = new CompletableFuture<>();
            if (latest.compareAndSet(seen, own)) {
                return fetchInto(own);
            }
        }
    }

    /** Drops these credentials, unless another attempt has already replaced them. */
    @SuppressWarnings("ReferenceEquality") // An equal value that was fetched later is not stale.
    void rejected(Credentials credentials) {
        CompletableFuture<Fetched> seen = Objects.requireNonNull(latest.get());
        if (seen.isDone() && !seen.isCompletedExceptionally() && seen.join().credentials() == credentials) {
            latest.compareAndSet(seen, stale());
        }
    }

    void clear() {
        latest.set(stale());
    }

    private Credentials fetchInto(CompletableFuture<Fetched> future) throws Exception {
        try {
            Credentials credentials =
                    Objects.requireNonNull(provider.fetch(), "The credentials provider returned null");
            Instant end = credentials.expiresAt();
            long now = clock.wallMillis();
            future.complete(new Fetched(credentials, end == null ? Long.MAX_VALUE : now + (millis(end) - now) / 2));
            return credentials;
        } catch (Exception | Error e) {
            future.completeExceptionally(e);
            throw e;
        }
    }

    /** Epoch milliseconds, for an instant as late as {@link Instant#MAX} too. */
    static long millis(Instant instant) {
        return instant.getEpochSecond() > Integer.MAX_VALUE * 4L ? Long.MAX_VALUE / 4 : instant.toEpochMilli();
    }

    private static CompletableFuture<Fetched> stale() {
        return CompletableFuture.failedFuture(new IllegalStateException("not fetched"));
    }
}
