/** An in-memory JDBC driver that records every call, can fail or hang on any of them, and detects double lending. */
@NullMarked
package dev.cistern.testkit.stub;

import org.jspecify.annotations.NullMarked;
