/** Throwaway PostgreSQL and MariaDB servers, run from the programs that Debian's packages install. */
@NullMarked
package dev.cistern.testkit.server;

import org.jspecify.annotations.NullMarked;
