/** Cistern as the connection provider of Hibernate ORM 6.6 and 7. */
@NullMarked
package dev.cistern.hibernate;

import org.jspecify.annotations.NullMarked;
