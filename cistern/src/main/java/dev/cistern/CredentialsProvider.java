package dev.cistern;

/** A source of credentials that change, such as a vault or a cloud's token service. */
@FunctionalInterface
public interface CredentialsProvider {
    /**
     * Fetches the current credentials. The pool keeps them until they are halfway to expiry, the server rejects them or
     * the pool resumes from a pause. It calls this on its own threads, so blocking delays no borrower past its timeout.
     */
    Credentials fetch() throws Exception;
}
