/** Cistern as the data source of MyBatis. */
@NullMarked
package dev.cistern.mybatis;

import org.jspecify.annotations.NullMarked;
