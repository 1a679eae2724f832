package dev.cistern.jta;

import javax.transaction.xa.XAResource;

/** What all of our resources answer alike. */
abstract class Resource implements XAResource {
    /** By identity: a manager asks equal resources to join one branch, which most servers refuse. */
    @Override
    public final boolean isSameRM(XAResource other) {
        return other == this;
    }

    @Override
    public final int getTransactionTimeout() {
        return 0;
    }

    /** Declined: a driver that ended a branch by itself would do so without the fence. */
    @Override
    public final boolean setTransactionTimeout(int seconds) {
        return false;
    }
}
