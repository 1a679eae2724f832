/** Network faults on the loopback interface. */
@NullMarked
package dev.cistern.testkit.net;

import org.jspecify.annotations.NullMarked;
