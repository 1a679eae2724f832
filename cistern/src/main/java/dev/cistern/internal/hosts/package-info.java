/** Several database hosts behind one data source: their roles, and which of them a borrower goes to. */
@NullMarked
package dev.cistern.internal.hosts;

import org.jspecify.annotations.NullMarked;
