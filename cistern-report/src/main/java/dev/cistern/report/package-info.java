/** Says where a pool's borrowers spend their time, and how big the pool should be. Start at {@link dev.cistern.report.PoolRecorder}. */
@NullMarked
package dev.cistern.report;

import org.jspecify.annotations.NullMarked;
